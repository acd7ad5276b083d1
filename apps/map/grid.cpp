#include <cartwright/text.hpp>

#include "map/outcome.hpp"
#include "map/svg.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace cartwright::app {
namespace {

// Beyond this METIS takes longer than all other methods together, so the table leaves it out.
constexpr std::int64_t most_edges_for_all_methods = 2'000'000;

}  // namespace

void print_methods(const MapRequest& request, const Outcome& outcome) {
  const Machine& machine = request.machine;
  const GridRequest& grid = *request.grid;
  const ProcessGraph& graph = *outcome.grid;
  const bool in_bytes = !grid.cells.empty();
  fmt::print("process grid {}, stencil {}; {} between nodes\n\n{}  seconds\n",
             format_extents(graph.naming().dims()), grid.stencil.name(),
             in_bytes ? "bytes" : "edges", table_head(machine));
  const auto row = [&](const std::string& name, const PlacementCost& cost, double seconds) {
    fmt::print("{}{:>9.3f}\n", table_row(machine, name, cost), seconds);
    std::fflush(stdout);
  };
  const std::string chosen = grid.method.empty() ? "best" : lowercase(trim(grid.method));
  for (const std::string& method : placement_methods()) {
    if (method == chosen || (!grid.method.empty() && method != "blocked")) continue;
    std::string why = why_not_applicable(graph, machine, method);
    if (method == "metis" &&
        graph.size() * std::ssize(graph.offsets()) > most_edges_for_all_methods) {
      why = "slow at this size; ask for it with --method";
    }
    const Stopwatch watch;
    if (!why.empty()) {
      fmt::print("{:<12}  ({})\n", method, why);
    } else if (method == "anneal") {  // "best" has just run it
      row(method, outcome.placement.cost, outcome.seconds);
    } else {
      const PlacementCost cost = place(graph, machine, method, request.objective).cost;
      row(method, cost, watch.seconds());
    }
  }
  row(chosen, outcome.placement.cost, outcome.seconds);
  fmt::print("{:<12}{:>16}\n\n{}\n", "lower bound", *outcome.lower_bound,
             describe(outcome.placement, in_bytes));
  if (grid.work)
    fmt::print("cuts: {}\n", describe_cuts(outcome.balance->blocks, outcome.balance->imbalance));
  if (outcome.advice) fmt::print("{}\n", describe(*outcome.advice));
}

std::string draw_grid(const MapRequest& request, const Outcome& outcome) {
  const CartesianNaming& naming = outcome.grid->naming();
  if (const WorkSums& work = request.grid->work) {
    const Balance& cut = *outcome.balance;
    return draw_blocks(
        cut.blocks, work, outcome.placement,
        fmt::format("{} blocks on {} cells; the busiest has {:.2f} times the mean work",
                    format_extents(naming.dims()), format_extents(cut.blocks.cells()),
                    cut.imbalance));
  }
  return draw_placement(
      naming, outcome.placement,
      fmt::format("{}, {}. {}", format_extents(naming.dims()), request.grid->stencil.name(),
                  describe(outcome.placement, !request.grid->cells.empty())));
}

Outcome place_grid(const MapRequest& request) {
  const Stopwatch watch;
  const GridRequest& grid = *request.grid;
  std::optional<Balance> cut;
  if (!grid.cells.empty()) {
    const CutRequest wanted{.cells = grid.cells,
                            .stencil = grid.stencil,
                            .periodic = grid.periodic,
                            .dims = grid.dims,
                            .objective = request.objective,
                            .halos = grid.halos};
    cut =
        grid.work ? balance(wanted, request.machine, grid.work) : balance(wanted, request.machine);
  }
  ProcessGraph graph = cut ? ProcessGraph(cut->blocks, grid.stencil, grid.bytes_per_cell)
                           : ProcessGraph(CartesianNaming(grid.dims, grid.periodic), grid.stencil);
  if (cut && !cut->shares.empty()) graph = graph.thinned(cut->shares);
  const bool is_free = cut && grid.dims.empty() && !grid.work;
  return {.placement = place(graph, request.machine, grid.method.empty() ? "best" : grid.method,
                             request.objective),
          .seconds = watch.seconds(),
          .grid = graph,
          .lower_bound = j_sum_lower_bound(graph, request.machine.node_sizes()),
          .advice = is_free ? advise_fewer_ranks(cut->blocks, grid.stencil, request.machine)
                            : std::nullopt,
          .recorded = {},
          .balance = cut};
}

}  // namespace cartwright::app
