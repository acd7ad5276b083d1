#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/shape.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace cartwright {

/// A shape as it lies on a grid. What sticks out through a periodic face comes back in at the
/// opposite one; `where`, voxels and combined shapes end at the faces. All calls are local and run
/// on the host. Their results do not depend on the decomposition.
class GridShape {
 public:
  /// Finds the images of `shape` across the periodic faces of `grid`.
  GridShape(const Shape& shape, const Grid& grid);

  /// Cells of the domain beyond which the shape has no point.
  [[nodiscard]] Box extent() const;

  /// Calls `visit(cell, wrapped)` once for each of `cells`, a box in the domain, whose center is in
  /// the shape. `wrapped` says that only a part that came through a periodic face covers it.
  /// Throws an InputError that names the place where a `where` formula is not a number.
  void for_each_covered(const Box& cells, const std::function<void(Cell, bool)>& visit) const;

  /// Whether the shape or one of its images holds `point`.
  [[nodiscard]] bool contains(Point point) const;

  /// The share of the way, from 0 to 1, at which a segment first meets the shape, however thin.
  /// Both ends are in the domain or on its faces, and `from` is not inside the shape.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const;

  /// Adds all shares of the way at which a segment may cross the surface, in no order.
  void add_crossings(Point from, Point to, std::vector<double>& shares) const;

  /// False if the box from `min` to `max` is sure to lie wholly inside or wholly outside.
  [[nodiscard]] bool may_cut(Point min, Point max) const;

  /// Adds how the surface runs through the box from `min` to `max`.
  void add_surface(Point min, Point max, SurfaceParts& parts) const;

  /// Whether its surface is known to lie on the faces of the cells, as that of an image does.
  [[nodiscard]] bool follows_cells() const;

  /// How far the rounding of a file's numbers may have moved the surface.
  [[nodiscard]] double rounding() const;

 private:
  std::shared_ptr<const detail::Region> region_;  // with its periodic images
  Grid grid_;
};

/// Sets all components to `value` in the cells whose centers lie in `shape`, and leaves the other
/// cells. Throws an InputError if there is no such cell. Collective.
void fill(const Field<double>& field, const Shape& shape, double value);

/// The same in single precision.
void fill(const Field<float>& field, const Shape& shape, float value);

}  // namespace cartwright
