#pragma once

// Arithmetic on points, and boxes in space.

#include <cartwright/grid/box.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace cartwright::detail {

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(double factor, Point a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Point magnitudes(Point a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }
inline bool is_finite(Point a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

using Triangle = std::array<Point, 3>;

/// A box along the axes, its surface included. By default it is empty.
struct Bounds {
  Point min{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point max{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void include(Point p) {
    min = {std::min(min.x, p.x), std::min(min.y, p.y), std::min(min.z, p.z)};
    max = {std::max(max.x, p.x), std::max(max.y, p.y), std::max(max.z, p.z)};
  }
  [[nodiscard]] bool meets(const Bounds& other) const {
    return min.y <= other.max.y && max.y >= other.min.y && min.z <= other.max.z &&
           max.z >= other.min.z && min.x <= other.max.x && max.x >= other.min.x;
  }
  [[nodiscard]] Point nearest_to(Point p) const {
    return {std::clamp(p.x, min.x, max.x), std::clamp(p.y, min.y, max.y),
            std::clamp(p.z, min.z, max.z)};
  }
  [[nodiscard]] Point center() const { return min + 0.5 * (max - min); }

  /// Bit `axis` of `index` picks the upper side.
  [[nodiscard]] Point corner(unsigned index) const {
    return {((index & 1U) != 0 ? max : min).x, ((index & 2U) != 0 ? max : min).y,
            ((index & 4U) != 0 ? max : min).z};
  }
  [[nodiscard]] Bounds moved(Point shift) const { return {min + shift, max + shift}; }
  [[nodiscard]] Bounds grown(Point margin) const { return {min - margin, max + margin}; }
  [[nodiscard]] Bounds grown(double margin) const { return grown({margin, margin, margin}); }

  [[nodiscard]] int longest_axis() const {
    const Point size = max - min;
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  }
  [[nodiscard]] double longest_side() const { return (max - min)[longest_axis()]; }
};

template <class... Points>
Bounds bounds_of(Point first, Points... others) {
  Bounds bounds{first, first};
  (bounds.include(others), ...);
  return bounds;
}

/// A grid's domain, which is flat at 0 along the axes that it lacks.
inline Bounds domain_of(const Geometry& geometry) {
  Bounds domain{{}, {}};
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    domain.min[axis] = geometry.origin[axis];
    domain.max[axis] = geometry.origin[axis] + geometry.size[axis];
  }
  return domain;
}

inline Box cells_of(const Geometry& geometry) {
  Box cells{{}, {1, 1, 1}};
  for (int axis = 0; axis < geometry.dimension; ++axis)
    cells.end[axis] = static_cast<int>(std::lround(geometry.size[axis] / geometry.spacing[axis]));
  return cells;
}

}  // namespace cartwright::detail
