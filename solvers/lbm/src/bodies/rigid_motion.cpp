#include "rigid_motion.hpp"

#include <cartwright/solvers/space.hpp>

namespace cartwright::detail {

Point on_lattice(Point point, const Geometry& geometry) {
  Point place;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    place[axis] = (point[axis] - geometry.origin[axis]) / geometry.spacing[axis] - 0.5;
  return place;
}

Point in_meters(Point place, const Geometry& geometry) {
  Point point;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    point[axis] = geometry.origin[axis] + (place[axis] + 0.5) * geometry.spacing[axis];
  return point;
}

RigidMotion RigidMotion::of(const std::optional<Motion>& motion, const Geometry& geometry,
                            const LatticeUnits& units) {
  RigidMotion result{on_lattice({}, geometry), {}, {}};
  if (!motion) return result;
  if (const auto* rotation = std::get_if<Rotation>(&*motion)) {
    result.pivot = on_lattice(rotation->center, geometry);
    result.spin = rotation->rate * units.time_step / length(rotation->axis) * rotation->axis;
  } else {
    result.shift = 1 / units.velocity * std::get<Translation>(*motion).velocity;
  }
  return result;
}

Point RigidMotion::arm_to(Point place, const Grid& grid) const {
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (!grid.is_periodic(axis)) continue;
    const double period = grid.domain().end[axis];
    const double middle = spins() && spin[axis] == 0 ? pivot[axis] : (period - 1) / 2;
    place[axis] -= period * std::floor((place[axis] - middle) / period + 0.5);
  }
  return place - pivot;
}

// Rodrigues's formula.
Point RigidMotion::turned(Point direction, double steps) const {
  if (!spins()) return direction;
  const double angle = length(spin) * steps;
  const Point axis = 1 / length(spin) * spin;
  const Point along = cartwright::dot(axis, direction) * axis;
  return along + std::cos(angle) * (direction - along) + std::sin(angle) * cross(axis, direction);
}

Point RigidMotion::moved(Point place, double steps) const {
  return spins() ? pivot + turned(place - pivot, steps) : place + steps * shift;
}

}  // namespace cartwright::detail
