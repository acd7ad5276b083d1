#include "cell_means.hpp"

#include <cartwright/solvers/cells.hpp>

#include "quadrature.hpp"

namespace cartwright::detail {

Cover TableCells::cover(const Box& cells) const {
  Cover result = cover_of(whole);
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    if (all.extent(axis) == 1) continue;
    const auto face = [&](int index) {
      return std::min(geometry.origin[axis] + index * geometry.spacing[axis], whole.max[axis]);
    };
    result[axis] = {face(cells.begin[axis]), face(cells.end[axis])};
  }
  return result;
}

void write_cell_means(const Program& formula, const TableCells& table, const Box& wanted,
                      double* means) {
  constexpr std::int64_t most_cells_in_a_block = 32;
  Enclosure enclosure(formula);
  const double least_mean =
      table.all.size() > 1 ? least_mean_magnitude(enclosure, table.cover(table.all)) : 0;

  // Sets the cells where the formula is constant or next to nothing, and lists the others. It
  // halves the whole table, whichever part is wanted, so that all ranks decide alike.
  std::vector<Box> blocks;
  const auto sort_out = [&](const auto& self, const Box& block) -> void {
    const Box cells = intersection(block, wanted);
    if (cells.empty()) return;
    const ValueRange range = enclosure.enclose(table.cover(block));
    const bool is_nothing = !range.may_be_nan && range.magnitude() < 1e-14 * least_mean;
    if (range.is_constant() || is_nothing) {
      for (std::int64_t row = 0; row < cells.size(); row += cells.extent(0))
        std::fill_n(means + index_in(wanted, cells.cell(row)), cells.extent(0),
                    is_nothing ? 0 : range.low);
    } else if (block.size() <= most_cells_in_a_block) {
      blocks.push_back(cells);
    } else {
      for (const Box& half : halves_of(block)) self(self, half);
    }
  };
  sort_out(sort_out, table.all);

  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto tasks = std::min<std::int64_t>(std::ssize(blocks), 8L * Host().concurrency());
  const double background = least_mean * static_cast<double>(table.all.size());
  const auto integrate = [&](Enclosure own, std::int64_t task) {
    for (std::int64_t block = task; block < std::ssize(blocks); block += tasks) {
      for (std::int64_t i = 0; i < blocks[block].size(); ++i) {
        const Cell cell = blocks[block].cell(i);
        means[index_in(wanted, cell)] = mean_over(own, table.cover(box_of(cell)), background);
      }
    }
  };
  if (tasks == 1) return integrate(std::move(enclosure), 0);
  Kokkos::parallel_for("cartwright::expression::means",
                       Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>>(0, tasks),
                       [&](std::int64_t task) { integrate(Enclosure(formula), task); });
  Host().fence();
}

}  // namespace cartwright::detail
