#pragma once

#include <cartwright/comm/network_profile.hpp>

#include <map>

namespace cartwright::detail {

/// The sites and nodes of a communicator's ranks, and what messages between them cost.
class Network {
 public:
  /// The profile's links are between the machine's sites; its locations do not count.
  Network(Machine machine, NetworkProfile profile);

  /// Of some of the ranks, in the given order.
  [[nodiscard]] Network part(const std::vector<int>& ranks) const;

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const PLogP& level(LinkLevel which) const { return profile_.level(which); }
  [[nodiscard]] const PLogP& link(int first_rank, int second_rank) const {
    return level(level_between(machine_.location(first_rank), machine_.location(second_rank)));
  }
  [[nodiscard]] bool is_measured(LinkLevel which) const {
    return profile_.measured.at(static_cast<std::size_t>(which)).has_value();
  }
  [[nodiscard]] bool shares_uplinks() const { return profile_.shared_uplinks; }

  struct Crossing {
    double latency;
    double gap;
  };
  [[nodiscard]] Crossing between_sites(int first, int second, double bytes) const;

  /// Whether all links between sites are alike.
  [[nodiscard]] bool is_regular() const { return links_.empty(); }

 private:
  Machine machine_;
  NetworkProfile profile_;
  std::map<std::pair<int, int>, SiteLink> links_;
};

}  // namespace cartwright::detail
