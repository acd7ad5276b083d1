#pragma once

#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/process_graph.hpp>

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// The weight of the directed edges whose ends lie on different nodes.
struct PlacementCost {
  std::int64_t j_sum = 0;  ///< of all of them
  std::int64_t j_max = 0;  ///< of those that leave the busiest node

  auto operator<=>(const PlacementCost&) const = default;
};

/// Which rank takes which position of a process grid.
struct Placement {
  std::string method;        ///< the method that made it; for "best", the one that won
  std::vector<int> rank_at;  ///< by position: the machine's rank
  std::vector<int> node_of;  ///< by position
  PlacementCost cost;
  PlacementCost blocked_cost;  ///< of the method "blocked", for comparison
};

/// The names that `place` takes.
std::vector<std::string> placement_methods();

/// Fills each node exactly. The result depends on the arguments alone.
Placement place(const ProcessGraph& graph, const Machine& machine,
                std::string_view method = "best");

/// The cost of any assignment of positions to nodes 0, 1, ...
PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of);

}  // namespace cartwright
