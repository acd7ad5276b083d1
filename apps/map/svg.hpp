#pragma once

#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/work.hpp>

#include <string>

namespace cartwright::app {

inline constexpr int most_positions_drawn = 250'000;

/// The positions, colored by node, with the first axis to the right and the second upward. Further
/// axes make one slice each.
std::string draw_placement(const CartesianNaming& naming, const Placement& placement,
                           const std::string& caption);

/// The blocks to scale and colored by node, over the work in gray. Each layer of blocks along z
/// makes one slice.
std::string draw_blocks(const Decomposition& blocks, const WorkSums& work,
                        const Placement& placement, const std::string& caption);

/// Who sends how much to whom, in the order of the launch and in that of the placement, with a
/// frame around what stays in each node.
std::string draw_traffic(std::span<const GraphEdge> edges, const Placement& placement,
                         std::span<const int> node_sizes, const std::string& caption);

}  // namespace cartwright::app
