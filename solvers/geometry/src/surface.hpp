#pragma once

#include <cartwright/solvers/space.hpp>

#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// Triangles with common corners. Once mended they enclose a volume: an even number of them meets
/// at every edge.
struct Surface {
  using Corners = std::array<std::uint32_t, 3>;

  std::vector<Point> vertices;
  std::vector<Corners> triangles;

  /// Whether all triangles face the same way as their neighbors. All solids then face the same way,
  /// out or in, and cavities the other.
  bool is_oriented = true;

  [[nodiscard]] Triangle operator[](const Corners& corners) const {
    return {vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]};
  }
  [[nodiscard]] Bounds bounds() const;

  /// How far apart the rounding of a file's numbers may have put equal coordinates.
  [[nodiscard]] double rounding() const;
};

/// Joins loose triangles at the corners that are equal.
Surface join_equal_corners(const std::vector<Triangle>& triangles);

/// Flat triangles with three distinct corners stay: they close the seam where a vertex lies on a
/// neighbor's edge.
void drop_collapsed(std::vector<Surface::Corners>& triangles);

inline void turn_over(Surface::Corners& corners) { std::swap(corners[0], corners[1]); }

}  // namespace cartwright::detail
