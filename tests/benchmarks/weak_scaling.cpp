// A model of how a step's time grows with the machine, if each rank keeps a cube of cells.
// Usage: weak_scaling STENCIL BYTES_A_CELL_SENT SIDE RANKS_A_NODE MLUPS_A_RANK
#include <cartwright/comm/network_profile.hpp>
#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/process_grid.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <string>

using namespace cartwright;

int main(int argc, char** argv) {
  if (argc != 6) return 2;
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
  for (const int nodes : {8, 64, 512, 4096, 16384}) {
    const Machine machine = Machine::parse(fmt::format("{}x{}", nodes, per_node));
    const std::vector<int> dims = weighted_dims({1, 1, 1}, std::vector{nodes, per_node});
    const Decomposition blocks({side * dims[0], side * dims[1], side * dims[2]},
                               CartesianNaming(dims));
    const Placement placed =
        place(ProcessGraph(blocks, stencil, bytes), machine, "best", Objective::max);
    fmt::print("| {} | {} | {:.1f} | {:.2f} | {:.2f} |\n", stencil.name(), machine.ranks(),
               1e-6 * static_cast<double>(placed.cost.j_max), efficiency(placed.cost),
               efficiency(placed.blocked_cost));
  }
}
