#pragma once

#include <cartwright/solvers/grid_shape.hpp>

#include <vector>

namespace cartwright::detail {

/// The stretches in which a line along `axis` through `place` lies in the shape, in order and in
/// the units of RigidMotion. One that reaches a wall has no end there; along a periodic axis they
/// go on for a period either way. Local.
std::vector<Interval> chords_of(const GridShape& shape, const Grid& grid, Point place, int axis);

}  // namespace cartwright::detail
