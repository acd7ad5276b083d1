#pragma once

#include <cartwright/solvers/lattice_units.hpp>

namespace cartwright::detail {

/// As `cross`, for kernels.
KOKKOS_INLINE_FUNCTION Point cross_of(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A cell's center in the units of RigidMotion.
KOKKOS_INLINE_FUNCTION Point place_of(Cell cell) {
  return {1.0 * cell.x, 1.0 * cell.y, 1.0 * cell.z};
}

/// Between those units and meters.
Point on_lattice(Point point, const Geometry& geometry);
Point in_meters(Point place, const Geometry& geometry);

/// A Motion in cells and steps, where the center of a cell lies at its index. It either shifts or
/// spins.
struct RigidMotion {
  Point pivot;  // the center of rotation, or else the origin
  Point shift;
  Point spin;

  static RigidMotion of(const std::optional<Motion>& motion, const Geometry& geometry,
                        const LatticeUnits& units);

  /// `arm` leads from the pivot to the place.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Point velocity_at(Point arm) const {
    const Point turning = cross_of(spin, arm);
    return {shift.x + turning.x, shift.y + turning.y, shift.z + turning.z};
  }

  /// To the place or, along periodic axes, to its image that is nearest to the body that spins.
  /// For any other body it is the image in the domain.
  [[nodiscard]] Point arm_to(Point place, const Grid& grid) const;

  [[nodiscard]] bool spins() const { return spin != Point{}; }
  [[nodiscard]] bool moves() const { return spins() || shift != Point{}; }

  /// A direction of the body, so many steps later.
  [[nodiscard]] Point turned(Point direction, double steps) const;

  /// The same for a place.
  [[nodiscard]] Point moved(Point place, double steps) const;
};

}  // namespace cartwright::detail
