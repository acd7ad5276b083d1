#pragma once

// The test job's ranks on made-up machines. All ranks must draw the same numbers.

#include "support/random.hpp"
#include "support/scoped.hpp"
#include "support/world.hpp"

namespace cartwright::testing {

/// Nodes of 1 to 4 ranks, in sites if wanted.
inline std::string random_layout(Random& random, bool has_sites = false) {
  std::string layout;
  for (int left = world().size(); left > 0;) {
    const int ranks = random.between(1, std::min(left, 4));
    if (!layout.empty()) layout += has_sites && random.coin() ? "/" : "+";
    layout += "1x" + std::to_string(ranks);
    left -= ranks;
  }
  return layout;
}

inline Communicator adopted_on(const std::string& layout) {
  const DeclaredNodes nodes(layout);
  return Communicator(MPI_COMM_WORLD);
}

/// The same in a random order, so that a node holds any ranks.
inline Communicator scattered_over(const std::string& layout, Random& random) {
  return adopted_on(layout).split(0, random.list(world().size(), 0, 1000)[world().rank()]);
}

/// All ranks but the last, unless it is alone. Collective.
inline std::optional<Communicator> fewer_ranks() {
  const bool is_left_out = is_last() && world().size() > 1;
  const Communicator part = world().split(is_left_out ? 1 : 0);
  return is_left_out ? std::nullopt : std::optional(part);
}

}  // namespace cartwright::testing
