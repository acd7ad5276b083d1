#pragma once

#include <cartwright/grid/grid.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace cartwright::detail {

/// One axis of a multigrid level. Lengths are in cells of the finest grid, and the last cell is as
/// long as what is left, which suits any count.
struct LevelAxis {
  int cells = 1;
  std::int64_t width = 1;
  std::int64_t length = 1;
  bool periodic = false;

  /// Zero beyond a wall.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double width_of(int cell) const {
    if (cell < 0 && !periodic) return 0;
    return static_cast<double>(cell < 0 || cell == cells - 1 ? length - (cells - 1) * width
                                                             : width);
  }

  /// Between the centers on both sides of a cell's lower face.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double across_face(int cell) const {
    return (width_of(cell - 1) + width_of(cell)) / 2;
  }
};

struct LevelShape {
  LevelAxis axes[3];
  std::array<std::vector<int>, 3> bounds;  // of the ranks' blocks, from 0 to the count of cells

  /// Of its process grid.
  [[nodiscard]] int dims(int axis) const { return static_cast<int>(bounds[axis].size()) - 1; }

  /// The most cells that a block has along an axis.
  [[nodiscard]] int thickest(int axis) const;

  [[nodiscard]] Box domain() const { return {{}, {axes[0].cells, axes[1].cells, axes[2].cells}}; }
};

/// From `grid` down to a single cell. The cells do not depend on the ranks, and the cuts follow
/// those of `grid`, so that most values stay where they are. Local.
std::vector<LevelShape> plan_levels(const Grid& grid);

/// The grid of the level below `fine`, on those of its ranks that take part. Collective.
std::optional<Grid> make_coarse_grid(const Grid& fine, const LevelShape& coarse);

}  // namespace cartwright::detail
