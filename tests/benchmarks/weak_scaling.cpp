// A model of how a step's time grows with the machine, if each rank keeps a cube of cells.
// Usage: weak_scaling STENCIL BYTES_A_CELL_SENT SIDE RANKS_A_NODE MLUPS_A_RANK NODES...
// For each count of nodes it prints the parallel efficiency with placement and without.
#include <cartwright/comm/network_profile.hpp>
#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/process_grid.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <string>

using namespace cartwright;

int main(int argc, char** argv) {
  if (argc < 7) return 2;
  const Stencil stencil = Stencil::named(argv[1]);
  const int bytes = std::stoi(argv[2]);
  const int side = std::stoi(argv[3]);
  const int per_node = std::stoi(argv[4]);
  const double compute = std::pow(side, 3) / (1e6 * std::stod(argv[5]));
  const char* path = std::getenv("CARTWRIGHT_PROFILE");
  const NetworkProfile profile =
      path == nullptr ? NetworkProfile{} : parse_profile(read_profile_text(path), path);
  const PLogP& link = profile.level(LinkLevel::site);

  // All that leaves a node takes one link, and nothing is hidden behind the work.
  const auto efficiency = [&](const PlacementCost& cost) {
    return compute / (compute + link.latency + link.at(static_cast<double>(cost.j_max)).gap);
  };
  for (int i = 6; i < argc; ++i) {
    const int nodes = std::stoi(argv[i]);
    const Machine machine = Machine::parse(fmt::format("{}x{}", nodes, per_node));
    const std::vector<int> dims = weighted_dims({1, 1, 1}, std::vector{nodes, per_node});
    const Decomposition blocks({side * dims[0], side * dims[1], side * dims[2]},
                               CartesianNaming(dims));
    const Placement placed =
        place(ProcessGraph(blocks, stencil, bytes), machine, "best", Objective::max);
    fmt::print("{:.2f} {:.2f}\n", efficiency(placed.cost), efficiency(placed.blocked_cost));
  }
}
