#pragma once

#include <cartwright/grid/staggering.hpp>

#include <cstdint>

namespace cartwright {

/// Three values by name or by axis.
template <class T>
struct Triple {
  T x{};
  T y{};
  T z{};

  /// x, y or z for the axis 0, 1 or 2.
  KOKKOS_INLINE_FUNCTION constexpr T& operator[](int axis) {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  /// The same, to read.
  KOKKOS_INLINE_FUNCTION constexpr T operator[](int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  /// Whether all three are equal.
  bool operator==(const Triple&) const = default;
};

/// A cell's index in the whole grid, from 0. It is 0 along axes that the grid lacks.
using Cell = Triple<int>;

/// A position or a length in space.
using Point = Triple<double>;

/// The cells from `begin` up to, and without, `end`.
struct Box {
  Cell begin;
  Cell end;

  /// The number of cells along `axis`; 0 if `end` does not lie above `begin` there.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr int extent(int axis) const {
    return end[axis] > begin[axis] ? end[axis] - begin[axis] : 0;
  }
  /// The number of cells.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr std::int64_t size() const {
    return std::int64_t{extent(0)} * extent(1) * extent(2);
  }
  /// Whether it has no cell.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr bool empty() const { return size() == 0; }
  /// Whether `cell` is one of its cells.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr bool contains(Cell cell) const {
    return cell.x >= begin.x && cell.x < end.x && cell.y >= begin.y && cell.y < end.y &&
           cell.z >= begin.z && cell.z < end.z;
  }

  /// The cell at `index`, counting with x fastest.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Cell cell(std::int64_t index) const {
    const std::int64_t row = index / (end.x - begin.x);
    return {begin.x + static_cast<int>(index % (end.x - begin.x)),
            begin.y + static_cast<int>(row % (end.y - begin.y)),
            begin.z + static_cast<int>(row / (end.y - begin.y))};
  }

  /// The same box, running from `first` up to `last` along `axis`.
  [[nodiscard]] constexpr Box with_range(int axis, int first, int last) const {
    Box result = *this;
    result.begin[axis] = first;
    result.end[axis] = last;
    return result;
  }

  /// Whether the corners are equal. Two empty boxes may differ.
  bool operator==(const Box&) const = default;
};

/// The inverse of `Box::cell`.
KOKKOS_INLINE_FUNCTION std::int64_t index_in(const Box& box, Cell cell) {
  const std::int64_t row =
      std::int64_t{cell.z - box.begin.z} * box.extent(1) + cell.y - box.begin.y;
  return row * box.extent(0) + cell.x - box.begin.x;
}

/// The cells that both boxes hold.
constexpr Box intersection(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (b.begin[axis] > a.begin[axis]) a.begin[axis] = b.begin[axis];
    if (b.end[axis] < a.end[axis]) a.end[axis] = b.end[axis];
  }
  return a;
}

/// One of the grid's outer faces.
enum class Face { x_min, x_max, y_min, y_max, z_min, z_max };

/// The axis that the face lies across: 0 for x.
KOKKOS_INLINE_FUNCTION constexpr int axis_of(Face face) { return static_cast<int>(face) / 2; }
/// Whether it is x_max, y_max or z_max.
KOKKOS_INLINE_FUNCTION constexpr bool is_upper(Face face) {
  return static_cast<int>(face) % 2 == 1;
}
/// The lower or upper face across `axis`.
constexpr Face face_of(int axis, bool upper) {
  return static_cast<Face>(2 * axis + (upper ? 1 : 0));
}

/// "x_min" and so on.
constexpr const char* name_of(Face face) {
  constexpr const char* names[] = {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};
  return names[static_cast<int>(face)];
}

/// Where the cells lie in space. Kernels may capture it.
struct Geometry {
  Point origin;            ///< the grid's lowest corner
  Point size;              ///< the grid's lengths
  Point spacing{1, 1, 1};  ///< 1 along axes that the grid lacks
  int dimension = 3;

  /// The coordinate of the centers of the cells with `index`; 0 along axes that the grid lacks.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr double center(int axis, int index) const {
    return axis < dimension ? origin[axis] + (index + 0.5) * spacing[axis] : 0;
  }
  /// The position of a cell's center.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Point center(Cell cell) const {
    return {center(0, cell.x), center(1, cell.y), center(2, cell.z)};
  }
  /// The position of the value that a field `at` such places has for a cell.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Point position(Cell cell, At at,
                                                                int component = 0) const {
    const auto along = [&](int axis, int index) {
      const bool is_off = detail::has(detail::staggered_axes(at, component), axis);
      return axis < dimension ? origin[axis] + (index + (is_off ? 0 : 0.5)) * spacing[axis] : 0;
    };
    return {along(0, cell.x), along(1, cell.y), along(2, cell.z)};
  }
  /// Where the face lies along its axis.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr double coordinate_of(Face face) const {
    return origin[axis_of(face)] + (is_upper(face) ? size[axis_of(face)] : 0);
  }

  /// Whether `point` is inside the grid or, within rounding, on its surface.
  [[nodiscard]] constexpr bool contains(Point point) const {
    for (int axis = 0; axis < dimension; ++axis) {
      const double share = (point[axis] - origin[axis]) / size[axis];
      if (!(share >= -1e-9 && share <= 1 + 1e-9)) return false;
    }
    return true;
  }

  /// In 2-D the area, and in 1-D the length.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr double cell_volume() const {
    return spacing.x * spacing.y * spacing.z;
  }
};

}  // namespace cartwright
