#include <cartwright/mapping/decomposition.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace cartwright {
namespace {

// Keeps a field's bytes inside 64 bits.
constexpr double most_cells = 0x1p50;

void check_cells(const std::vector<int>& cells) {
  const bool in_range = std::ranges::all_of(
      cells, [](int extent) { return extent >= 1 && extent <= max_cells_per_axis; });
  if (cells.empty() || !in_range ||
      std::accumulate(cells.begin(), cells.end(), 1.0, std::multiplies{}) > most_cells) {
    throw InputError(fmt::format("a grid of {} cells is out of range; an axis takes 1 to {} cells "
                                 "and the grid {:.3g}",
                                 format_extents(cells), max_cells_per_axis, most_cells),
                     "cells");
  }
}

}  // namespace

Decomposition::Decomposition(std::vector<int> cells, CartesianNaming naming)
    : cells_(std::move(cells)), naming_(std::move(naming)) {
  check_cells(cells_);
  if (!std::ranges::equal(cells_, naming_.dims(), std::greater_equal{})) {
    throw InputError(fmt::format("the process grid {} does not fit {} cells; it needs as many axes "
                                 "and at least one cell a rank",
                                 format_extents(naming_.dims()), format_extents(cells_)),
                     "dims");
  }
}

std::int64_t Decomposition::cell_count() const {
  return std::accumulate(cells_.begin(), cells_.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Decomposition::block_begin(int axis, int coord) const {
  const int blocks = naming_.dims().at(axis);
  const int wrapped = (coord % blocks + blocks) % blocks;
  const std::int64_t laps = (coord - wrapped) / blocks;
  return laps * cells_[axis] + std::int64_t{wrapped} * thinnest(axis) +
         std::min(wrapped, cells_[axis] % blocks);
}

int Decomposition::block_holding(int axis, int cell) const {
  const int thin = thinnest(axis);
  const int thick_blocks = cells_[axis] % naming_.dims()[axis];
  return cell < thick_blocks * (thin + 1) ? cell / (thin + 1) : (cell - thick_blocks) / thin;
}

int Decomposition::block_extent(int axis, int coord) const {
  return static_cast<int>(block_begin(axis, coord + 1) - block_begin(axis, coord));
}

}  // namespace cartwright
