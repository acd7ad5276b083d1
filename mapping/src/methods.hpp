#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include <span>
#include <vector>

namespace cartwright::detail {

/// All positions in some order. The nodes, in turn, take consecutive runs of it.
using PositionList = std::vector<int>;

/// Recursive bisection across the axis that the stencil uses least (von Kirchbach, Lehr, Hunold,
/// Schulz and Traeff, CLUSTER 2020).
PositionList list_hyperplane(const ProcessGraph& graph, std::span<const int> node_sizes);

}  // namespace cartwright::detail
