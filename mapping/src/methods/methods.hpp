#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include "search/adjacency.hpp"

#include <span>
#include <vector>

namespace cartwright::detail {

/// All positions in some order. The nodes, in turn, take consecutive runs of it.
using PositionList = std::vector<int>;

// These three are from von Kirchbach, Lehr, Hunold, Schulz and Traeff, CLUSTER 2020.

/// Recursive bisection across the axis that the stencil uses least.
PositionList list_hyperplane(const ProcessGraph& graph, std::span<const int> node_sizes);

/// Recursive halving down to single positions, whatever the nodes' sizes.
PositionList list_kd_tree(const ProcessGraph& graph, std::span<const int> node_sizes);

/// Strips with the stencil's proportions, walked back and forth.
PositionList list_strips(const ProcessGraph& graph, std::span<const int> node_sizes);

/// One box a node, from the prime factors of its size (Gropp, EuroMPI 2018). Equal nodes only.
PositionList list_nodecart(const ProcessGraph& graph, std::span<const int> node_sizes);

/// The best way to cut the grid, straight through each time, into one box a node. The boxes may
/// differ in shape. Equal nodes only.
PositionList list_tiles(const ProcessGraph& graph, std::span<const int> node_sizes);

/// METIS's recursive bisection, repaired to exact sizes.
Parts partition_with_metis(const Adjacency& graph, std::span<const int> sizes);

/// Appends the positions of the box at `corner`, with the first of `axes` slowest. An axis whose
/// extent is negative runs downward from the corner.
void list_box(PositionList& positions, const CartesianNaming& naming, int corner,
              std::span<const int> extents, std::span<const int> axes);

}  // namespace cartwright::detail
