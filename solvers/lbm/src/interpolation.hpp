#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/grid_shape.hpp>

#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// The value at a point, as a weighted sum over fluid cells. There are none deep in an obstacle.
struct Interpolation {
  std::vector<Cell> cells;
  std::vector<double> weights;
};

/// Linear along each axis between the cells around the point. Where some are solid, or beyond a
/// face or a thin wall, a parabola is fitted to the fluid cells nearby instead. Collective.
Interpolation interpolation_at(const Field<std::uint8_t>& solid,
                               const std::vector<GridShape>& obstacles, Point point);

}  // namespace cartwright::detail
