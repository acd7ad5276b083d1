#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/flow_problem.hpp>
#include <cartwright/solvers/grid_shape.hpp>

#include "bodies/moving_bodies.hpp"
#include "populations.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace cartwright::detail {

/// The step out of the domain through `face`.
inline Cell outward_of(Face face) {
  Cell step;
  step[axis_of(face)] = is_upper(face) ? 1 : -1;
  return step;
}

/// Where a link from a fluid cell first meets an obstacle.
struct LinkCut {
  int obstacle;
  double share;  // of the link, that lies in the fluid
  bool thin;     // the cell at the other end is fluid too
};

/// The obstacles on a rank's cells and one layer around them, on the host, for the time of the
/// set-up. Beyond a face that is not periodic lies the mirror image of the cell inside.
class ObstacleMap {
 public:
  /// Throws an InputError if an obstacle neither covers a cell nor stands between two, or no fluid
  /// is left. Bodies that sweep are left out. Collective.
  ObstacleMap(const Grid& grid, const std::vector<Obstacle>& obstacles, const MovingBodies& bodies);

  /// Of the whole domain.
  [[nodiscard]] std::int64_t fluid_cells() const { return fluid_cells_; }

  /// Along the lattice's links.
  [[nodiscard]] const std::vector<Cell>& steps() const { return steps_; }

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

  /// Whether the link from a fluid cell is not cut. The cell may be a ghost.
  [[nodiscard]] bool is_open(Cell cell, Cell step) const {
    return !is_solid(moved(cell, step)) && !thin_body_on(cell, step);
  }

  /// The owned fluid cells at a face that nothing shields from it.
  [[nodiscard]] std::vector<Cell> cells_open_to(Face face) const;

  /// Throws the InputError for an opening that has none. Collective.
  [[noreturn]] void refuse_closed(Face closed) const;

  void copy_to(const Field<std::uint8_t>& solid) const;

 private:
  /// A fluid cell through which an obstacle's surface may pass.
  struct Grazed {
    std::size_t index;
    int obstacle;

    auto operator<=>(const Grazed&) const = default;
  };

  struct Hit {
    int obstacle;
    double share;
  };

  static constexpr std::uint16_t grazed_label = 1U << 15U;

  [[nodiscard]] std::size_t index(Cell cell) const { return index_in(box_, cell); }
  [[nodiscard]] int label(Cell cell) const { return labels_[index(cell)] & (grazed_label - 1); }
  [[nodiscard]] std::span<const Grazed> grazing(Cell cell) const;

  /// Along the half of a link that lies in `cell`.
  [[nodiscard]] std::array<Point, 2> half_link(Cell cell, Cell step) const;
  [[nodiscard]] Point clearance(Cell cell, Cell step, int obstacle) const;
  [[nodiscard]] std::optional<Hit> hit_within(Cell cell, Cell step) const;

  [[nodiscard]] bool has_detour(Cell cell, Cell step, bool minds_thin_bodies) const;
  [[nodiscard]] std::optional<int> pinching(Cell cell, Cell step) const;
  [[nodiscard]] std::optional<int> thin_body_on(Cell cell, Cell step) const;
  [[nodiscard]] bool is_wall_between_cells(int obstacle) const;

  std::int64_t paint(int obstacle, const Box& cells);
  void find_grazed(int obstacle, const Box& cells);
  void check_cover(const std::vector<Obstacle>& obstacles, const MovingBodies& bodies);

  Grid grid_;
  Geometry geometry_;
  Box box_;
  std::int64_t fluid_cells_;
  std::vector<GridShape> shapes_;
  bool follows_cells_ = false;  // all shapes do, so no cell is grazed and all walls lie halfway
  std::vector<std::int64_t> covered_;  // cells, by obstacle
  std::vector<Cell> steps_;
  std::vector<std::uint16_t> labels_;  // the obstacle's index plus 1; or 0, or grazed_label
  std::vector<Grazed> grazed_;         // sorted
};

}  // namespace cartwright::detail
