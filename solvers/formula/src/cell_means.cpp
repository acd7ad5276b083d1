#include "cell_means.hpp"

#include <cartwright/solvers/cells.hpp>

#include "quadrature.hpp"

namespace cartwright::detail {
namespace {

constexpr std::int64_t most_cells_in_a_block = 32;

/// Halves the whole table, whichever part is wanted, so that all ranks decide alike.
class CellMeans {
 public:
  CellMeans(const Program& formula, const TableCells& table, const Box& wanted, double* means)
      : program_(formula), formula_(formula), table_(table), wanted_(wanted), means_(means) {}

  void write() && {
    if (table_.all.size() > 1)
      least_mean_ = least_mean_magnitude(formula_, table_.cover(table_.all));
    sort_out(table_.all);
    using Host = Kokkos::DefaultHostExecutionSpace;
    const auto tasks = std::min<std::int64_t>(std::ssize(blocks_), 8L * Host().concurrency());
    if (tasks == 1) return integrate(formula_, 0, 1);
    Kokkos::parallel_for("cartwright::expression::means",
                         Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>>(0, tasks),
                         [&](std::int64_t task) {
                           Enclosure own(program_);
                           integrate(own, task, tasks);
                         });
    Host().fence();
  }

 private:
  /// Sets the cells where the formula is constant or next to nothing, and lists the others.
  void sort_out(const Box& block) {
    const Box cells = intersection(block, wanted_);
    if (cells.empty()) return;
    const ValueRange range = formula_.enclose(table_.cover(block));
    const bool is_nothing = !range.may_be_nan && range.magnitude() < 1e-14 * least_mean_;
    if (range.is_constant() || is_nothing) {
      for (std::int64_t row = 0; row < cells.size(); row += cells.extent(0))
        std::fill_n(&mean_of(cells.cell(row)), cells.extent(0), is_nothing ? 0 : range.low);
    } else if (block.size() <= most_cells_in_a_block) {
      blocks_.push_back(cells);
    } else {
      for (const Box& half : halves_of(block)) sort_out(half);
    }
  }

  void integrate(Enclosure& formula, std::int64_t first, std::int64_t stride) const {
    const double background = least_mean_ * static_cast<double>(table_.all.size());
    for (std::int64_t block = first; block < std::ssize(blocks_); block += stride) {
      for (std::int64_t i = 0; i < blocks_[block].size(); ++i) {
        const Cell cell = blocks_[block].cell(i);
        mean_of(cell) = mean_over(formula, table_.cover(box_of(cell)), background);
      }
    }
  }

  [[nodiscard]] double& mean_of(Cell cell) const { return means_[index_in(wanted_, cell)]; }

  const Program& program_;
  Enclosure formula_;
  const TableCells& table_;
  Box wanted_;
  double* means_;
  double least_mean_ = 0;
  std::vector<Box> blocks_;
};

}  // namespace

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
  CellMeans(formula, table, wanted, means).write();
}

}  // namespace cartwright::detail
