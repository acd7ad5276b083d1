#pragma once

// The model of a step by which process grids are compared. Its unit is the update of a cell.

#include <cartwright/mapping/placement.hpp>

#include "quick_placement.hpp"

#include <cmath>

namespace cartwright::detail {

/// Across x a halo is strided: each cell takes a cache line of its own to pack, to unpack and to
/// update.
inline double halo_cell_cost(bool is_across_x) { return is_across_x ? 6 : 2; }

/// What the cells that leave the nodes add, as all ranks there share one link.
inline double network_cost(const ProcessGraph& graph, double bytes_per_cell, const Machine& machine,
                           Objective objective) {
  constexpr double network_cell_cost = 4;
  const PlacementCost bytes = quick_cost(graph, machine, objective);
  const double share_of_busiest = objective == Objective::time ? 0.5 : objective == Objective::max;
  return network_cell_cost / bytes_per_cell *
         std::lerp(static_cast<double>(bytes.j_sum) / machine.nodes(),
                   static_cast<double>(bytes.j_max), share_of_busiest);
}

}  // namespace cartwright::detail
