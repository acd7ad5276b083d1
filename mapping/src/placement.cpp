#include <cartwright/mapping/placement.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "methods.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace cartwright {
namespace {

detail::PositionList list_blocked(const ProcessGraph& graph, std::span<const int> /*node_sizes*/) {
  detail::PositionList positions(graph.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

struct Method {
  std::string_view name;
  detail::PositionList (*list)(const ProcessGraph&, std::span<const int>);
};

// Of equally cheap methods, "best" keeps the first.
constexpr std::array methods{Method{"blocked", list_blocked},
                             Method{"hyperplane", detail::list_hyperplane}};

Placement run(const Method& method, const ProcessGraph& graph, const Machine& machine) {
  const detail::PositionList positions = method.list(graph, machine.node_sizes());
  Placement placement;
  placement.method = method.name;
  placement.rank_at.resize(positions.size());
  placement.node_of.resize(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const int rank = machine.ranks_by_location()[i];
    placement.rank_at[positions[i]] = rank;
    placement.node_of[positions[i]] = machine.location(rank).node;
  }
  placement.cost = placement_cost(graph, placement.node_of);
  return placement;
}

}  // namespace

std::vector<std::string> placement_methods() {
  std::vector<std::string> names{"best"};
  for (const Method& method : methods) names.emplace_back(method.name);
  return names;
}

Placement place(const ProcessGraph& graph, const Machine& machine, std::string_view method) {
  const std::string name = detail::lowercase(detail::trim(method));
  const auto names = placement_methods();
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(fmt::format("unknown mapping method '{}'; the methods are {}", method,
                                 fmt::join(names, ", ")),
                     "mapping");
  }
  if (graph.size() != machine.ranks()) {
    throw InputError(
        fmt::format("the process grid {} has {} positions, but the nodes hold {} ranks",
                    detail::format_extents(graph.naming().dims()), graph.size(), machine.ranks()),
        "nodes");
  }
  Placement chosen = run(methods.front(), graph, machine);
  const PlacementCost blocked_cost = chosen.cost;
  for (const Method& other : std::span(methods).subspan(1)) {
    if (name != "best" && name != other.name) continue;
    Placement candidate = run(other, graph, machine);
    if (name != "best" || candidate.cost < chosen.cost) chosen = std::move(candidate);
  }
  chosen.blocked_cost = blocked_cost;
  return chosen;
}

PlacementCost placement_cost(const ProcessGraph& graph, std::span<const int> node_of) {
  if (std::ssize(node_of) != graph.size() || std::ranges::min(node_of) < 0) {
    throw InputError(fmt::format("a placement needs a node of 0 or more for each of {} positions",
                                 graph.size()));
  }
  std::vector<std::int64_t> leaving(std::ranges::max(node_of) + 1);
  graph.for_each_edge([&](int from, int to, std::int64_t weight) {
    if (node_of[from] != node_of[to]) leaving[node_of[from]] += weight;
  });
  return {.j_sum = std::accumulate(leaving.begin(), leaving.end(), std::int64_t{0}),
          .j_max = std::ranges::max(leaving)};
}

}  // namespace cartwright
