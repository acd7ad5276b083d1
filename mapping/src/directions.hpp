#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// An offset and its opposite as one, with their least weights added.
struct Direction {
  Offset step;
  std::int64_t weight;
};

/// The directions of a graph that stay on the grid, the heaviest first and of those the shortest.
std::vector<Direction> directions_of(const ProcessGraph& graph);

/// Takes the first linearly independent ones out of `directions`, as many as there are.
std::vector<Direction> take_independent(std::vector<Direction>& directions);

/// Linear forms that give a position's coordinates in `basis`, which has one vector an axis.
std::vector<std::vector<double>> dual_basis(std::span<const Direction> basis);

}  // namespace cartwright::detail
