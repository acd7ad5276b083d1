#pragma once

#include "space.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::detail {

/// Triangles that enclose a volume: an even number of them meets at every edge.
struct Surface {
  using Corners = std::array<std::uint32_t, 3>;

  std::vector<Point> vertices;
  std::vector<Corners> triangles;

  /// Whether all triangles face the same way as their neighbors, out or in.
  bool is_oriented = true;

  [[nodiscard]] Triangle operator[](const Corners& corners) const {
    return {vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]};
  }
  [[nodiscard]] Bounds bounds() const;

  /// How far apart the rounding of a file's numbers may have put equal coordinates.
  [[nodiscard]] double rounding() const;
};

/// Joins loose triangles at the corners that they share up to rounding. If gaps remain, it throws
/// an InputError that begins with `name`.
Surface weld(const std::vector<Triangle>& triangles, const std::string& name);

}  // namespace cartwright::detail
