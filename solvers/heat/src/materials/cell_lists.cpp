#include "cell_lists.hpp"

#include <cartwright/solvers/cells.hpp>

#include <tuple>

namespace cartwright::detail {

bool comes_before(Cell a, Cell b) { return std::tie(a.z, a.y, a.x) < std::tie(b.z, b.y, b.x); }

void sort_uniquely(std::vector<Cell>& cells) {
  std::ranges::sort(cells, comes_before);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
}

std::optional<Cell> neighbor_of(Cell cell, int axis, int step, const Grid& grid) {
  cell[axis] += step;
  if (grid.domain().contains(cell)) return cell;
  if (!grid.is_periodic(axis)) return std::nullopt;
  return wrapped(cell, grid);
}

std::vector<Cell> cells_near_surfaces(const Arrangement& arrangement, const Grid& grid,
                                      std::initializer_list<int> sides) {
  const Box owned = grid.owned();
  std::vector<Cell> near = arrangement.cells_near_surfaces(owned);
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    for (const int side : sides) {
      const Cell outermost = side < 0 ? owned.begin : owned.cell(owned.size() - 1);
      const std::optional<Cell> beyond = neighbor_of(outermost, axis, side, grid);
      if (!beyond) continue;
      const std::vector<Cell> more = arrangement.cells_near_surfaces(
          owned.with_range(axis, (*beyond)[axis], (*beyond)[axis] + 1));
      near.insert(near.end(), more.begin(), more.end());
    }
  }
  sort_uniquely(near);
  return near;
}

}  // namespace cartwright::detail
