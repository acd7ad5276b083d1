#include "sparse/bundles.hpp"

#include <algorithm>

namespace cartwright::detail {

std::span<const int> ranks_on(const Machine& machine, int node) {
  return std::ranges::equal_range(machine.ranks_by_location(), node, {},
                                  [&](int rank) { return machine.location(rank).node; });
}

std::vector<Bundle> bundles_by_node(const Machine& machine, const Outbox& outbox, int turn) {
  const auto node_of = [&](const Record& record) {
    return machine.location(record.destination).node;
  };
  std::vector<Bundle> bundles;
  for (std::span<const Record> rest = outbox.records(); !rest.empty();) {
    const int node = node_of(rest.front());
    const std::span<const Record> run = std::ranges::equal_range(rest, node, {}, node_of);
    rest = rest.subspan(run.size());
    if (node == machine.location(run.front().source).node) continue;
    const std::span<const int> ranks = ranks_on(machine, node);
    bundles.push_back(
        {run.size() == 1 ? run.front().destination : ranks[turn % ranks.size()], run});
  }
  return bundles;
}

double gain_from(const Network& network, std::span<const Bundle> bundles) {
  const PLogP& on_node = network.level(LinkLevel::node);
  double gain = -on_node.latency;
  for (const Bundle& bundle : bundles) {
    if (bundle.records.size() == 1) continue;
    const auto records = static_cast<double>(bundle.records.size());
    const PLogP& link = network.link(bundle.records.front().source, bundle.peer);
    // A record that is passed on is copied twice more.
    gain += (records - 1) * link.seconds_per_message() - records * on_node.seconds_per_message() -
            2 * static_cast<double>(bundle.bytes().size()) * on_node.seconds_per_byte();
  }
  return gain;
}

}  // namespace cartwright::detail
