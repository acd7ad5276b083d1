#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/shape.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace cartwright {

/// A shape as it lies on a grid. What sticks out through a periodic face comes back in at the
/// opposite one; `where` and voxels end at the faces. All calls are local and run on the host.
/// Their results do not depend on the decomposition.
class GridShape {
 public:
  GridShape(Shape shape, const Grid& grid);

  /// Cells of the domain beyond which the shape has no point.
  [[nodiscard]] Box extent() const;

  /// Calls `visit(cell, wrapped)` once for each of `cells`, a box in the domain, whose center is in
  /// the shape. `wrapped` says that only a part that came through a periodic face covers it.
  /// Throws an InputError that names the place where a `where` formula is not a number.
  void for_each_covered(const Box& cells, const std::function<void(Cell, bool)>& visit) const;

  [[nodiscard]] bool contains(Point point) const;

  /// The share of the way, from 0 to 1, at which a segment about a cell long first meets the shape.
  /// Both ends are in the domain or on its faces, and `from` is not inside the shape.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const;

  /// Whether the shape is made of triangles, of which `entry` misses none however thin the body.
  [[nodiscard]] bool is_mesh() const;

  /// Whether a triangle may lie within `distance` of `point` along every axis.
  [[nodiscard]] bool has_triangle_near(Point point, double distance) const;

 private:
  Shape shape_;
  Grid grid_;
  std::vector<Point> shifts_;  // to the shape's periodic images; the first is zero
};

}  // namespace cartwright
