#pragma once

#include <cartwright/mapping/placement.hpp>

namespace cartwright::detail {

/// The cost of the best placement that takes little more time than scoring it, to compare process
/// grids by.
PlacementCost quick_cost(const ProcessGraph& graph, const Machine& machine, Objective objective);

}  // namespace cartwright::detail
