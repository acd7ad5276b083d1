#pragma once

#include <cartwright/comm/network_profile.hpp>

#include "support/random.hpp"

namespace cartwright::testing {

/// Without overheads.
inline PLogP straight_line(double latency, double empty_gap, double seconds_per_byte) {
  return {latency, {{0, 0, 0, empty_gap}, {1000, 0, 0, empty_gap + 1000 * seconds_per_byte}}};
}

/// Sites and nodes of any sizes that hold any ranks, with odd links. Messages cost so little beside
/// their bytes that even short blocks go in segments.
inline NetworkProfile random_profile(Random& random, int ranks) {
  const int nodes = random.between(1, ranks);
  const std::vector<int> sites = random.list(nodes, 0, random.between(0, 5));
  std::vector<int> node_of = random.list(ranks, 0, nodes - 1);
  if (random.coin()) std::ranges::sort(node_of);
  std::vector<Location> labelled(ranks);
  for (int rank = 0; rank < ranks; ++rank) labelled[rank] = {sites[node_of[rank]], node_of[rank]};
  const Machine machine(labelled);
  NetworkProfile profile;
  for (int rank = 0; rank < ranks; ++rank) profile.locations.push_back(machine.location(rank));
  double per_byte = 1e-8;
  for (auto& level : profile.measured) {
    level = straight_line(per_byte * random.one_of({0, 10, 10'000}), per_byte, per_byte);
    per_byte *= 5;
  }
  profile.shared_uplinks = random.coin();
  for (int site = 1; site < machine.sites(); ++site) {
    if (random.between(0, 2) == 0)
      profile.links.push_back({random.between(0, site - 1), site, 0, 1e5});
  }
  return profile;
}

}  // namespace cartwright::testing
