#pragma once

// Cells and points that a caller asks about.

#include <cartwright/grid/derived_field.hpp>

#include <cmath>
#include <span>

namespace cartwright::detail {

/// Throws an InputError unless the cell is in `domain`, which is the grid's or a field's.
void check_inside(const Grid& grid, const Box& domain, Cell cell);

/// In cells from the lowest corner, and wrapped into the grid along periodic axes. Throws an
/// InputError if the point lies beyond a wall.
Point position_in_cells(const Grid& grid, Point point);

/// The places of one component's values around a point, with x changing fastest.
struct Corners {
  Corners(const Grid& grid, Point point, Axes staggered);

  [[nodiscard]] Cell operator[](int corner) const {
    return {ends[corner & 1].x, ends[corner >> 1 & 1].y, ends[corner >> 2].z};
  }

  /// The value at the point, from those at the corners, `stride` apart. It overwrites them.
  template <class Real>
  Real blend(Real* values, std::size_t stride) const {
    for (int axis = dimension - 1; axis >= 0; --axis) {
      const std::size_t half = stride << axis;
      for (std::size_t k = 0; k < half; k += stride)
        values[k] = std::lerp(values[k], values[k + half], static_cast<Real>(share[axis]));
    }
    return values[0];
  }

  int dimension;
  Cell ends[2];
  Point share;  // of the way from the first to the last; beyond 0 and 1 next to a wall
};

using DeviceBytes = Kokkos::View<std::uint8_t*, MemorySpace>;

/// Some components of each of `cells`, side by side; zeros where this rank does not own the cell.
DeviceBytes pick_owned(const FieldSource& field, std::span<const Cell> cells, int first_component,
                       int components);

}  // namespace cartwright::detail
