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
    for (int& bound : level.bounds[axis]) bound = (bound + 1) / 2;
  }
}

/// Joins blocks along the axes where they are thinnest.
void drop_ranks(LevelShape& level) {
  const std::array<std::vector<int>, 3> finer = level.bounds;
  Cell dims{level.dims(0), level.dims(1), level.dims(2)};
  const auto thickness = [&](int axis) {
    return dims[axis] > 1 ? 1.0 * level.axes[axis].cells / dims[axis] : HUGE_VAL;
  };
  for (std::int64_t ranks = 0; (ranks = Box{{}, dims}.size()) > 1;) {
    const int axis = std::ranges::min({0, 1, 2}, {}, thickness);
    if (thickness(axis) >= 1 && level.domain().size() >= least_cells_per_rank * ranks) break;
    dims[axis] = (dims[axis] + 1) / 2;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int count = dims[axis];
    const std::int64_t before = std::ssize(finer[axis]) - 1;
    std::vector<int>& bounds = level.bounds[axis] = {0};
    // Each block begins where its first rank's did, unless that leaves one without a cell.
    for (int block = 1; block <= count; ++block) {
      bounds.push_back(std::clamp(finer[axis][(block * before + count - 1) / count],
                                  bounds.back() + 1, level.axes[axis].cells - (count - block)));
    }
  }
}

}  // namespace

int LevelShape::thickest(int axis) const {
  int most = 0;
  for (int block = 0; block < dims(axis); ++block)
    most = std::max(most, bounds[axis][block + 1] - bounds[axis][block]);
  return most;
}

std::vector<LevelShape> plan_levels(const Grid& grid) {
  LevelShape level{.axes = {}, .bounds = {{{0, 1}, {0, 1}, {0, 1}}}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int cells = grid.domain().end[axis];
    level.axes[axis] = {cells, 1, cells, grid.is_periodic(axis)};
    const std::vector<int>& cuts = grid.decomposition().cuts()[axis];
    level.bounds[axis] = {0, cells};
    level.bounds[axis].insert(level.bounds[axis].begin() + 1, cuts.begin(), cuts.end());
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
    spec.dims.push_back(coarse.dims(axis));
    spec.cuts.emplace_back(coarse.bounds[axis].begin() + 1, coarse.bounds[axis].end() - 1);
    // The first rank of each coarse block, so that most values stay where they are.
    takes_part =
        takes_part && std::int64_t{coords[axis]} * spec.dims[axis] % dims[axis] < spec.dims[axis];
  }
  if (spec.dims == dims) return Grid(fine.comm(), spec);
  const Communicator ranks = fine.comm().split(takes_part ? 0 : 1);
  return takes_part ? std::optional(Grid(ranks, spec)) : std::nullopt;
}

}  // namespace cartwright::detail
