#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "map/outcome.hpp"
#include "map/svg.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstdio>

namespace cartwright::app {
namespace {

void print_json(const Outcome& outcome) {
  using Json = nlohmann::ordered_json;
  const Placement& placement = outcome.placement;
  const auto& grid = outcome.grid;
  Json fewer;
  if (const auto& advice = outcome.advice)
    fewer = {{"ranks", advice->ranks}, {"dims", advice->dims}, {"speedup", advice->speedup}};
  const Json root{{"dims", grid ? Json(grid->naming().dims()) : Json()},
                  {"cuts", outcome.balance ? Json(outcome.balance->blocks.cuts()) : Json()},
                  {"imbalance", outcome.balance ? Json(outcome.balance->imbalance) : Json()},
                  {"periodic", grid ? Json(grid->naming().periods()) : Json()},
                  {"offsets", grid ? Json(grid->offsets()) : Json()},
                  {"method", placement.method},
                  {"j_sum", placement.cost.j_sum},
                  {"j_max", placement.cost.j_max},
                  {"j_site", placement.cost.j_site},
                  {"j_link", placement.cost.j_link},
                  {"blocked_j_sum", placement.blocked_cost.j_sum},
                  {"lower_bound", outcome.lower_bound ? Json(*outcome.lower_bound) : Json()},
                  {"seconds", outcome.seconds},
                  {"fewer_ranks", fewer},
                  {"node_of", placement.node_of}};
  fmt::print("{}\n", root.dump());
}

void write_picture(const MapRequest& request, const Outcome& outcome) {
  try {
    replace_file(request.picture, (request.grid ? draw_grid : draw_record)(request, outcome));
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
  const Outcome outcome = request.grid ? place_grid(request) : place_record(request);
  const std::string exported =
      request.launcher ? launcher_file(*request.launcher, outcome.placement, request.machine,
                                       request.hosts, request.cores_per_rank)
                       : "";
  if (draws) write_picture(request, outcome);
  if (request.launcher) {
    fmt::print("{}", exported);
  } else if (request.json) {
    print_json(outcome);
  } else {
    (request.grid ? print_methods : print_saving)(request, outcome);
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
