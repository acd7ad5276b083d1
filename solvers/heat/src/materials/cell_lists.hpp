#pragma once

// Work on the few cells that surfaces come near.

#include "mixed_cell.hpp"

#include <Kokkos_Core.hpp>

#include <optional>
#include <vector>

namespace cartwright::detail {

bool comes_before(Cell a, Cell b);
void sort_uniquely(std::vector<Cell>& cells);

/// Nothing beyond a wall.
std::optional<Cell> neighbor_of(Cell cell, int axis, int step, const Grid& grid);

/// Those that may hold several materials, among a rank's cells and their neighbors on `sides`,
/// which are -1 or 1. They are sorted.
std::vector<Cell> cells_near_surfaces(const Arrangement& arrangement, const Grid& grid,
                                      std::initializer_list<int> sides);

/// `work(cell)` for each of the cells.
template <class Work>
auto on_host_threads(const std::vector<Cell>& cells, const Work& work) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  std::vector<std::invoke_result_t<Work, Cell>> results(cells.size());
  Kokkos::parallel_for(
      "cartwright::heat::cut_cells",
      Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>>(0, std::ssize(cells)),
      [&](std::int64_t i) { results[i] = work(cells[i]); });
  Host().fence();
  return results;
}

}  // namespace cartwright::detail
