#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "map/request.hpp"
#include "map/svg.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdio>

namespace cartwright::app {
namespace {

using Clock = std::chrono::steady_clock;

// Beyond this METIS takes longer than all other methods together, so the table leaves it out.
constexpr std::int64_t most_edges_for_all_methods = 2'000'000;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Outcome {
  ProcessGraph graph;
  Placement placement;
  double seconds;
  std::int64_t lower_bound;
  std::optional<FewerRanks> advice;
};

Outcome solve(const MapRequest& request) {
  const auto start = Clock::now();
  std::optional<Decomposition> blocks;
  if (!request.cells.empty()) {
    blocks = decompose(request.cells, request.stencil, request.machine, request.periodic,
                       request.dims, request.objective);
  }
  const ProcessGraph graph =
      blocks ? ProcessGraph(*blocks, request.stencil, request.bytes_per_cell)
             : ProcessGraph(CartesianNaming(request.dims, request.periodic), request.stencil);
  Placement placement = place(graph, request.machine,
                              request.method.empty() ? "best" : request.method, request.objective);
  const bool is_free = blocks && request.dims.empty();
  return {graph, std::move(placement), seconds_since(start),
          j_sum_lower_bound(graph, request.machine.node_sizes()),
          is_free ? advise_fewer_ranks(*blocks, request.stencil, request.machine) : std::nullopt};
}

void print_json(const Outcome& outcome) {
  using Json = nlohmann::ordered_json;
  const Placement& placement = outcome.placement;
  Json fewer;
  if (const auto& advice = outcome.advice)
    fewer = {{"ranks", advice->ranks}, {"dims", advice->dims}, {"speedup", advice->speedup}};
  const Json root{{"dims", outcome.graph.naming().dims()},
                  {"method", placement.method},
                  {"j_sum", placement.cost.j_sum},
                  {"j_max", placement.cost.j_max},
                  {"j_site", placement.cost.j_site},
                  {"lower_bound", outcome.lower_bound},
                  {"seconds", outcome.seconds},
                  {"fewer_ranks", fewer},
                  {"node_of", placement.node_of}};
  fmt::print("{}\n", root.dump());
}

void print_table(const MapRequest& request, const Outcome& outcome) {
  const Machine& machine = request.machine;
  const ProcessGraph& graph = outcome.graph;
  const bool in_bytes = !request.cells.empty();
  fmt::print("process grid {}, stencil {}; {} between nodes\n\n",
             format_extents(graph.naming().dims()), request.stencil.name(),
             in_bytes ? "bytes" : "edges");
  const auto row = [&](const auto& name, const auto& sum, const auto& max, const auto& site,
                       const std::string& seconds) {
    fmt::print("{:<12}{:>14}{:>12}{}{:>9}\n", name, sum, max,
               machine.sites() > 1 ? fmt::format("{:>14}", site) : "", seconds);
    std::fflush(stdout);
  };
  const auto cost_row = [&](const std::string& name, const PlacementCost& cost, double seconds) {
    row(name, cost.j_sum, cost.j_max, cost.j_site, fmt::format("{:.3f}", seconds));
  };
  row("method", "J_sum", "J_max", "J_site", "seconds");
  const std::string chosen = request.method.empty() ? "best" : lowercase(trim(request.method));
  for (const std::string& method : placement_methods()) {
    if (method == chosen || (!request.method.empty() && method != "blocked")) continue;
    std::string why = why_not_applicable(graph, machine, method);
    if (method == "metis" &&
        graph.size() * std::ssize(graph.offsets()) > most_edges_for_all_methods) {
      why = "slow at this size; ask for it with --method";
    }
    const auto start = Clock::now();
    if (!why.empty()) {
      fmt::print("{:<12}  ({})\n", method, why);
    } else if (method == "anneal") {  // "best" has just run it
      cost_row(method, outcome.placement.cost, outcome.seconds);
    } else {
      const PlacementCost cost = place(graph, machine, method, request.objective).cost;
      cost_row(method, cost, seconds_since(start));
    }
  }
  cost_row(chosen, outcome.placement.cost, outcome.seconds);
  fmt::print("{:<12}{:>14}\n\n{}\n", "lower bound", outcome.lower_bound,
             describe(outcome.placement, in_bytes));
  if (outcome.advice) fmt::print("{}\n", describe(*outcome.advice));
}

void write_picture(const MapRequest& request, const Outcome& outcome) {
  const CartesianNaming& naming = outcome.graph.naming();
  const std::string caption =
      fmt::format("{}, {}. {}", format_extents(naming.dims()), request.stencil.name(),
                  describe(outcome.placement, !request.cells.empty()));
  try {
    replace_file(request.picture, draw_placement(naming, outcome.placement, caption));
  } catch (const Error& error) {
    throw InputError(fmt::format("--picture: {}", error.what()));
  }
}

void run(const MapRequest& request) {
  const bool draws = !request.picture.empty();
  if (draws && (request.machine.ranks() > most_positions_drawn ||
                !lowercase(request.picture).ends_with(".svg"))) {
    throw InputError(
        fmt::format("--picture {}: it takes a name that ends in .svg, and at most {} ranks",
                    request.picture, most_positions_drawn));
  }
  const Outcome outcome = solve(request);
  const std::string exported =
      request.launcher
          ? launcher_file(*request.launcher, outcome.placement, request.machine, request.hosts)
          : "";
  if (draws) write_picture(request, outcome);
  if (request.launcher) {
    fmt::print("{}", exported);
  } else if (request.json) {
    print_json(outcome);
  } else {
    print_table(request, outcome);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error("cannot write to standard output");
}

}  // namespace
}  // namespace cartwright::app

int main(int argc, char** argv) {
  try {
    if (const auto request = cartwright::app::parse_request(argc, argv))
      cartwright::app::run(*request);
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "cartwright-map: error: {}\n", failure.what());
    return dynamic_cast<const cartwright::InputError*>(&failure) != nullptr ? 2 : 1;
  }
}
