#include <cartwright/mapping/traffic_record.hpp>
#include <cartwright/text.hpp>

#include "map/outcome.hpp"
#include "map/svg.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cartwright::app {
namespace {

/// As --stencil or --offsets would take it.
std::string name_of_stencil(const ProcessGraph& grid) {
  const auto& offsets = grid.offsets();
  const int axes = grid.naming().dimension();
  const int reach = Stencil(offsets).radius();
  for (const std::string& name : {fmt::format("von-neumann:{}", reach),
                                  fmt::format("moore:{}", reach), std::string("D3Q19")}) {
    if (name == "D3Q19" && axes != 3) continue;
    if (std::ranges::is_permutation(Stencil::named(name, axes).neighbors(), offsets)) return name;
  }
  std::vector<std::string> list;
  list.reserve(offsets.size());
  for (const Offset& offset : offsets) list.push_back(fmt::format("{}", fmt::join(offset, ",")));
  return list.size() > 12 ? fmt::format("of {} offsets", list.size())
                          : fmt::format("'{}'", fmt::join(list, ";"));
}

std::string describe_pattern(const Outcome& outcome) {
  if (outcome.recorded.empty()) return "reductions, broadcasts and gathers are not recorded";
  if (!outcome.grid) return "no regular grid";
  const CartesianNaming& naming = outcome.grid->naming();
  std::vector<std::string> periodic;  // as --periodic takes them
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    if (naming.periods()[axis])
      periodic.push_back(axis < 3 ? std::string(1, "xyz"[axis]) : std::to_string(axis));
  }
  return fmt::format(
      "process grid {}{}, stencil {}", format_extents(naming.dims()),
      periodic.empty() ? "" : fmt::format(", periodic in {}", fmt::join(periodic, ",")),
      name_of_stencil(*outcome.grid));
}

}  // namespace

Outcome place_record(const MapRequest& request) {
  const Stopwatch watch;
  TrafficRecord record = read_traffic_record(request.traffic, request.machine.ranks());
  return {.placement = place_graph(record.edges, request.machine, request.objective),
          .seconds = watch.seconds(),
          .grid = find_grid(record.edges, record.ranks),
          .lower_bound = std::nullopt,
          .advice = std::nullopt,
          .recorded = std::move(record.edges)};
}

void print_saving(const MapRequest& request, const Outcome& outcome) {
  const Machine& machine = request.machine;
  const Placement& placement = outcome.placement;
  double bytes = 0;
  for (const GraphEdge& edge : outcome.recorded) bytes += static_cast<double>(edge.weight);
  fmt::print("{} ranks sent {}: {}; bytes between nodes\n\n{}\n{}\n{}\n\n{}\n", machine.ranks(),
             format_bytes(bytes), describe_pattern(outcome), table_head(machine),
             table_row(machine, "launch order", placement.blocked_cost),
             table_row(machine, "best", placement.cost), describe_recorded(placement));
}

std::string draw_record(const MapRequest& request, const Outcome& outcome) {
  const Placement& placement = outcome.placement;
  if (!outcome.grid) {
    return draw_traffic(outcome.recorded, placement, request.machine.node_sizes(),
                        describe_recorded(placement));
  }
  const CartesianNaming& naming = outcome.grid->naming();
  return draw_placement(
      naming, placement,
      fmt::format("{}. {}", format_extents(naming.dims()), describe_recorded(placement)));
}

}  // namespace cartwright::app
