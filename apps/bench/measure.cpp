// Which pairs of ranks a profile is measured on.

#include "bench/measure.hpp"

#include <cartwright/comm/blocking_section.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "bench/estimates.hpp"
#include "bench/sites.hpp"
#include "bench/stopwatch.hpp"

#include <algorithm>

namespace cartwright::bench {
namespace {

constexpr int probe_bytes = 1 << 17;

// A link is odd if it differs from the median by more than noise would make it.
constexpr double odd_rate_factor = 1.5;
constexpr double odd_latency_factor = 3;

/// The first rank of each node or site.
std::vector<int> first_ranks(const Machine& machine, int Location::* part, int count) {
  std::vector<int> first(count);
  for (int rank = machine.ranks() - 1; rank >= 0; --rank)
    first[machine.location(rank).*part] = rank;
  return first;
}

std::vector<Location> locate_ranks(MPI_Comm comm) {
  const Machine machine = detect_machine(comm);
  std::vector<int> found;
  if (!has_declared_sites(comm)) {
    const std::vector<int> heads = first_ranks(machine, &Location::node, machine.nodes());
    found = find_sites(machine.nodes(), [&](int first, int second) {
      return time_round_trip(comm, heads[first], {heads[second]}, probe_bytes);
    });
  }
  std::vector<Location> locations;
  for (int rank = 0; rank < machine.ranks(); ++rank) {
    const Location& known = machine.location(rank);
    locations.push_back({found.empty() ? known.site : found[known.node], known.node});
  }
  return locations;
}

std::optional<PLogP> measure_level(MPI_Comm comm, const Machine& machine, LinkLevel level) {
  const std::span<const int> ranks = machine.ranks_by_location();
  const auto pair = std::ranges::adjacent_find(ranks, [&](int a, int b) {
    return level_between(machine.location(a), machine.location(b)) == level;
  });
  if (pair == ranks.end()) return std::nullopt;
  return time_link(comm, pair[0], pair[1]);
}

bool differ(double a, double b, double factor) { return std::max(a, b) > factor * std::min(a, b); }

void measure_sites(MPI_Comm comm, const Machine& machine, NetworkProfile& profile) {
  const std::vector<int> heads = first_ranks(machine, &Location::site, machine.sites());
  std::vector<SiteLink> links;
  for (int first = 0; first < machine.sites(); ++first) {
    for (int second = first + 1; second < machine.sites(); ++second) {
      const auto timed = [&](int bytes) {
        return SizeTimings{static_cast<double>(bytes),
                           time_round_trip(comm, heads[first], {heads[second]}, bytes)};
      };
      std::array timings{timed(0), timed(2 * probe_bytes)};
      reconcile(timings);
      const auto& [empty, full] = timings;
      const double on_the_wire =
          std::max(full.round_trip - empty.round_trip, full.round_trip / 100);
      links.push_back({first, second, empty.round_trip / 2, full.bytes / on_the_wire});
    }
  }
  std::ranges::stable_sort(links, {}, &SiteLink::bytes_per_second);
  const SiteLink usual = links[links.size() / 2];
  const PLogP& level =
      profile.measured.back().emplace(time_link(comm, heads[usual.first], heads[usual.second]));
  for (SiteLink link : links) {
    if (!differ(link.bytes_per_second, usual.bytes_per_second, odd_rate_factor) &&
        !differ(link.latency, usual.latency, odd_latency_factor))
      continue;
    link.bytes_per_second /= usual.bytes_per_second * level.seconds_per_byte();
    profile.links.push_back(link);
  }

  // On links of their own, two messages take no longer than one. A slow link would hide that.
  for (int third = 0; third < machine.sites(); ++third) {
    if (third == usual.first || third == usual.second) continue;
    const auto trip = [&](const std::vector<int>& targets) {
      return time_round_trip(comm, heads[usual.first], targets, 2 * probe_bytes);
    };
    const double one = trip({heads[usual.second]});
    const double other = trip({heads[third]});
    if (differ(one, other, odd_rate_factor)) continue;
    profile.shared_uplinks =
        trip({heads[usual.second], heads[third]}) > std::max(one, other) + std::min(one, other) / 2;
    return;
  }
}

}  // namespace

NetworkProfile measure_network(const Communicator& world) {
  const BlockingSection section(world);
  MPI_Comm comm = world.handle();
  NetworkProfile profile{.locations = locate_ranks(comm)};
  const Machine machine(profile.locations);
  for (const LinkLevel level : {LinkLevel::node, LinkLevel::site})
    profile.measured.at(static_cast<std::size_t>(level)) = measure_level(comm, machine, level);
  if (machine.sites() > 1) measure_sites(comm, machine, profile);
  return profile;
}

}  // namespace cartwright::bench
