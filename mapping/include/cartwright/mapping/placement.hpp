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
  std::int64_t j_sum = 0;   ///< of all of them
  std::int64_t j_max = 0;   ///< of those that leave the busiest node
  std::int64_t j_site = 0;  ///< of those that also lie at different sites

  /// Orders by `j_sum`, then `j_max`, then `j_site`.
  auto operator<=>(const PlacementCost&) const = default;
};

/// What a placement minimizes first; the other breaks ties.
enum class Objective { sum, max };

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

/// Why `method` cannot place this graph on this machine, or nothing if it can.
std::string why_not_applicable(const ProcessGraph& graph, const Machine& machine,
                               std::string_view method);

/// Gives each position of `graph` a rank of `machine`, by one of `placement_methods()`. "best"
/// tries them and keeps the winner. It fills each node exactly. The result depends on the arguments
/// alone: effort is counted in work, never by the clock.
Placement place(const ProcessGraph& graph, const Machine& machine, std::string_view method = "best",
                Objective objective = Objective::sum);

/// A directed edge of any graph of ranks.
struct GraphEdge {
  int from;
  int to;
  std::int64_t weight = 1;
};

/// Places a graph that is no stencil; its vertices are the positions. It starts from METIS and
/// keeps each vertex on its rank's node, as the method "unchanged", unless it finds better.
Placement place_graph(std::span<const GraphEdge> edges, const Machine& machine,
                      Objective objective = Objective::sum);

/// The cost of any assignment of positions to nodes 0, 1, ..., at one site.
PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of);

/// No placement on nodes of these sizes has a smaller J_sum.
std::int64_t j_sum_lower_bound(const ProcessGraph& graph, std::span<const int> node_sizes);

/// One line for users: the method, the traffic and the saving over "blocked".
std::string describe(const Placement& placement, bool in_bytes);

}  // namespace cartwright
