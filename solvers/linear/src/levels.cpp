#include "levels.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

// Smoothing works only along the axes with the shortest cells, so the others wait for them.
constexpr double most_elongation = 1.42;

// With fewer, a level's time goes into messages.
constexpr std::int64_t least_cells_per_rank = 2048;

void halve_cells(LevelShape& level, Point spacing) {
  const auto length = [&](int axis) {
    const LevelAxis& along = level.axes[axis];
    return along.cells > 1 ? spacing[axis] * static_cast<double>(along.width) : HUGE_VAL;
  };
  const double longest = most_elongation * std::min({length(0), length(1), length(2)});
  for (int axis = 0; axis < 3; ++axis) {
    LevelAxis& along = level.axes[axis];
    if (along.cells == 1 || length(axis) > longest) continue;
    along.cells = (along.cells + 1) / 2;
    along.width *= 2;
  }
}

/// Joins blocks along the axes where they are thinnest.
void drop_ranks(LevelShape& level) {
  const auto thickness = [&](int axis) {
    return level.dims[axis] > 1 ? 1.0 * level.axes[axis].cells / level.dims[axis] : HUGE_VAL;
  };
  for (std::int64_t ranks = 0; (ranks = Box{{}, level.dims}.size()) > 1;) {
    const int axis = std::ranges::min({0, 1, 2}, {}, thickness);
    if (thickness(axis) >= 1 && level.domain().size() >= least_cells_per_rank * ranks) return;
    level.dims[axis] = (level.dims[axis] + 1) / 2;
  }
}

}  // namespace

std::vector<LevelShape> plan_levels(const Grid& grid) {
  LevelShape level{.axes = {}, .dims = {1, 1, 1}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int cells = grid.domain().end[axis];
    level.axes[axis] = {cells, 1, cells, grid.is_periodic(axis)};
    level.dims[axis] = grid.decomposition().naming().dims()[axis];
  }
  std::vector<LevelShape> levels{level};
  while (level.domain().size() > 1) {
    halve_cells(level, grid.geometry().spacing);
    drop_ranks(level);
    levels.push_back(level);
  }
  return levels;
}

std::optional<Grid> make_coarse_grid(const Grid& fine, const LevelShape& coarse) {
  GridSpec spec{.cells = {}, .stencil = fine.stencil(), .mapping = "none"};
  const std::vector<int>& dims = fine.decomposition().naming().dims();
  const Coords coords = fine.comm().coords();
  bool takes_part = true;
  for (int axis = 0; axis < fine.dimension(); ++axis) {
    spec.cells.push_back(coarse.axes[axis].cells);
    spec.periodic.push_back(coarse.axes[axis].periodic);
    spec.dims.push_back(coarse.dims[axis]);
    // The first rank of each coarse block, so that most values stay where they are.
    takes_part =
        takes_part && std::int64_t{coords[axis]} * spec.dims[axis] % dims[axis] < spec.dims[axis];
  }
  if (spec.dims == dims) return Grid(fine.comm(), spec);
  const Communicator ranks = fine.comm().split(takes_part ? 0 : 1);
  return takes_part ? std::optional(Grid(ranks, spec)) : std::nullopt;
}

}  // namespace cartwright::detail
