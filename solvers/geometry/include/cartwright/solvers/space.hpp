#pragma once

// Arithmetic on points, and boxes in space.

#include <cartwright/solvers/expression.hpp>

namespace cartwright {

/// The sum, axis by axis.
inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

/// The way from `b` to `a`.
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

/// `a`, scaled.
inline Point operator*(double factor, Point a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

/// The scalar product.
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// The vector product.
inline Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The absolute value along each axis.
inline Point magnitudes(Point a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }

/// The Euclidean norm.
inline double length(Point a) { return std::sqrt(dot(a, a)); }

/// Whether no coordinate is infinite or NaN.
inline bool is_finite(Point a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// Three corners.
using Triangle = std::array<Point, 3>;

/// A box along the axes, its surface included. By default it is empty.
struct Bounds {
  Point min{HUGE_VAL, HUGE_VAL, HUGE_VAL};     ///< the lowest corner
  Point max{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};  ///< the highest

  /// Grows just enough to hold `p`.
  void include(Point p) {
    min = {std::min(min.x, p.x), std::min(min.y, p.y), std::min(min.z, p.z)};
    max = {std::max(max.x, p.x), std::max(max.y, p.y), std::max(max.z, p.z)};
  }

  /// Whether both share a point.
  [[nodiscard]] bool meets(const Bounds& other) const {
    return min.y <= other.max.y && max.y >= other.min.y && min.z <= other.max.z &&
           max.z >= other.min.z && min.x <= other.max.x && max.x >= other.min.x;
  }

  /// The point of the box that is nearest to `p`.
  [[nodiscard]] Point nearest_to(Point p) const {
    return {std::clamp(p.x, min.x, max.x), std::clamp(p.y, min.y, max.y),
            std::clamp(p.z, min.z, max.z)};
  }

  /// Halfway between the corners.
  [[nodiscard]] Point center() const { return min + 0.5 * (max - min); }

  /// Bit `axis` of `index` picks the upper side.
  [[nodiscard]] Point corner(unsigned index) const {
    return {((index & 1U) != 0 ? max : min).x, ((index & 2U) != 0 ? max : min).y,
            ((index & 4U) != 0 ? max : min).z};
  }

  /// The same box elsewhere.
  [[nodiscard]] Bounds moved(Point shift) const { return {min + shift, max + shift}; }

  /// With a margin on each side, by axis. A negative one shrinks it.
  [[nodiscard]] Bounds grown(Point margin) const { return {min - margin, max + margin}; }

  /// With one margin all around.
  [[nodiscard]] Bounds grown(double margin) const { return grown({margin, margin, margin}); }

  /// The first of the longest.
  [[nodiscard]] int longest_axis() const {
    const Point size = max - min;
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  }

  /// Its length along that axis.
  [[nodiscard]] double longest_side() const { return (max - min)[longest_axis()]; }
};

/// The least box that holds all the points.
template <class... Points>
Bounds bounds_of(Point first, Points... others) {
  Bounds bounds{first, first};
  (bounds.include(others), ...);
  return bounds;
}

/// A grid's domain, which is flat at 0 along the axes that it lacks.
inline Bounds domain_of(const Geometry& geometry) {
  const Scope domain = Scope::of(geometry);
  return {domain.min, domain.max};
}

/// All cells of a grid's domain.
inline Box cells_of(const Geometry& geometry) {
  Box cells{{}, {1, 1, 1}};
  for (int axis = 0; axis < geometry.dimension; ++axis)
    cells.end[axis] = static_cast<int>(std::lround(geometry.size[axis] / geometry.spacing[axis]));
  return cells;
}

/// Throws an InputError unless `point` is inside the domain or on its surface.
void check_inside(const Geometry& geometry, Point point);

}  // namespace cartwright
