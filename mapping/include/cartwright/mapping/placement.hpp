#pragma once

#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/process_graph.hpp>

#include <compare>
#include <cstdint>
#include <optional>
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
  std::int64_t j_link =
      0;  ///< of those that leave the busiest site, or take a torus's busiest link
  std::int64_t j_detour = 0;  ///< on a torus, of each once for every link after its first

  /// Orders by `j_sum`, then by the others in turn.
  auto operator<=>(const PlacementCost&) const = default;
};

/// What a placement minimizes.
enum class Objective {
  sum,   ///< all traffic between nodes
  max,   ///< the busiest node's
  time,  ///< both, and that of the busiest link: an exchange lasts until the last byte is through
};

/// The objective called "time", "sum" or "max", in any letter case.
Objective objective_named(std::string_view name);

/// The name that `objective_named` takes.
std::string_view name_of(Objective objective);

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
                Objective objective = Objective::time);

/// A directed edge of any graph of ranks.
struct GraphEdge {
  int from;
  int to;
  std::int64_t weight = 1;
};

/// The process grid and stencil that carry most of the weight of `edges`, if there are such and the
/// ranks are numbered along the grid's axes. Each offset has the mean weight of its edges.
std::optional<ProcessGraph> find_grid(std::span<const GraphEdge> edges, int ranks);

/// Places any graph; its vertices are the positions. If it is a grid, the methods for grids compete
/// too. It keeps each vertex on its rank's node, as the method "unchanged", unless it finds a
/// placement that is better and sends no more between nodes.
Placement place_graph(std::span<const GraphEdge> edges, const Machine& machine,
                      Objective objective = Objective::sum);

/// The cost of any assignment of positions to nodes 0, 1, ..., at one site.
PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of);

/// No placement on nodes of these sizes has a smaller J_sum.
std::int64_t j_sum_lower_bound(const ProcessGraph& graph, std::span<const int> node_sizes);

/// One line for users: the method, the traffic and the saving over "blocked".
std::string describe(const Placement& placement, bool in_bytes);

/// The same for the placement of a TrafficRecord, whose bytes are those of a whole run.
std::string describe_recorded(const Placement& placement);

}  // namespace cartwright
