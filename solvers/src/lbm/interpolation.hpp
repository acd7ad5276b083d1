#pragma once

#include <cartwright/grid/field.hpp>

#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// The value at a point, as a weighted sum over fluid cells. There are none deep in an obstacle.
struct Interpolation {
  std::vector<Cell> cells;
  std::vector<double> weights;
};

/// Linear along each axis between the cells around the point. Where some are solid or beyond a
/// face, a parabola is fitted to the fluid cells nearby instead. Collective.
Interpolation interpolation_at(const Field<std::uint8_t>& solid, Point point);

}  // namespace cartwright::detail
