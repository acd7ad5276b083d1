#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// An offset and its opposite as one, with their weights added.
struct Direction {
  Offset step;
  std::int64_t weight;
};

/// One weight an offset, for the methods that take all positions to be alike. It is the least,
/// unless that is far below the mean, as it is with uneven cuts or thinned halos.
std::vector<std::int64_t> typical_weights(const ProcessGraph& graph);

/// The directions of a graph that stay on the grid, the heaviest first and of those the shortest.
std::vector<Direction> directions_of(const ProcessGraph& graph,
                                     std::span<const std::int64_t> by_offset);

/// Takes the first linearly independent ones out of `directions`, as many as there are.
std::vector<Direction> take_independent(std::vector<Direction>& directions);

/// Linear forms that give a position's coordinates in `basis`, which has one vector an axis.
std::vector<std::vector<double>> dual_basis(std::span<const Direction> basis);

}  // namespace cartwright::detail
