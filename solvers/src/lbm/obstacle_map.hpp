#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/flow_problem.hpp>
#include <cartwright/solvers/grid_shape.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace cartwright::detail {

/// Where a link from a fluid cell meets an obstacle.
struct LinkCut {
  int obstacle;
  double share;  // of the link, that lies in the fluid
  bool thin;     // the cell at the other end is fluid too
};

/// The obstacles on a rank's cells and one layer around them, on the host, for the time of the
/// set-up. Beyond a face that is not periodic lies the mirror image of the cell inside.
class ObstacleMap {
 public:
  /// Throws an InputError if an obstacle covers no cell, or no fluid is left. Collective.
  ObstacleMap(const Grid& grid, const std::vector<Obstacle>& obstacles);

  /// Of the whole domain.
  [[nodiscard]] std::int64_t fluid_cells() const { return fluid_cells_; }

  [[nodiscard]] bool is_solid(Cell cell) const { return label(cell) != 0; }

  /// The cell of the domain that `cell` stands for.
  [[nodiscard]] Cell inside(Cell cell) const;

  /// Calls `visit` on the owned fluid cells at a face or near an obstacle, x fastest.
  void for_each_border_cell(const std::function<void(Cell)>& visit) const;

  /// The obstacles that may cut a link of `cell`, in their order.
  [[nodiscard]] std::vector<int> around(Cell cell) const;

  /// Both ends of a link agree on whether it is cut. `nearby` comes from `around`.
  [[nodiscard]] std::optional<LinkCut> cut(Cell cell, Cell step,
                                           const std::vector<int>& nearby) const;

  void copy_to(const Field<std::uint8_t>& solid) const;

 private:
  [[nodiscard]] std::size_t index(Cell cell) const;
  [[nodiscard]] int label(Cell cell) const { return labels_[index(cell)]; }
  [[nodiscard]] bool covers_any(int obstacle, const Box& cells) const;
  [[nodiscard]] bool has_triangle_near(int obstacle, Cell cell) const;
  [[nodiscard]] Box neighborhood(Cell cell) const;
  std::int64_t paint(int obstacle, const Box& cells);
  void check_cover(const std::vector<Obstacle>& obstacles, std::vector<std::int64_t> covered);

  Grid grid_;
  Geometry geometry_;
  Box box_;
  std::int64_t fluid_cells_;
  std::vector<GridShape> shapes_;
  std::vector<int> meshes_;
  std::vector<std::uint16_t> labels_;  // 0 for fluid, else the obstacle's index plus 1
};

}  // namespace cartwright::detail
