#include <cartwright/mapping/decomposition.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::vector<int> even_cuts(int cells, int blocks) {
  std::vector<int> cuts;
  cuts.reserve(blocks - 1);
  for (int block = 1; block < blocks; ++block)
    cuts.push_back(block * (cells / blocks) + std::min(block, cells % blocks));
  return cuts;
}

void check_cuts(const std::vector<int>& cuts, int axis, int cells, int blocks) {
  if (std::ssize(cuts) == blocks - 1 && cuts.front() > 0 && cuts.back() < cells &&
      std::ranges::adjacent_find(cuts, std::greater_equal{}) == cuts.end()) {
    return;
  }
  throw InputError(
      fmt::format("the cuts [{}] do not fit {}, which has {} cells in {} block{}; give {}",
                  fmt::join(cuts, ", "),
                  axis < 3 ? std::string(1, "xyz"[axis]) : fmt::format("axis {}", axis), cells,
                  blocks, blocks == 1 ? "" : "s",
                  blocks == 1
                      ? "none"
                      : fmt::format("{} in rising order, from 1 to {}", blocks - 1, cells - 1)),
      "cuts");
}

}  // namespace

Decomposition::Decomposition(std::vector<int> cells, CartesianNaming naming, Cuts cuts)
    : cells_(std::move(cells)), naming_(std::move(naming)), cuts_(std::move(cuts)) {
  check_cells(cells_);
  if (!std::ranges::equal(cells_, naming_.dims(), std::greater_equal{})) {
    throw InputError(fmt::format("the process grid {} does not fit {} cells; it needs as many axes "
                                 "and at least one cell a rank",
                                 format_extents(naming_.dims()), format_extents(cells_)),
                     "dims");
  }
  if (cuts_.empty()) cuts_.resize(cells_.size());
  if (cuts_.size() != cells_.size()) {
    throw InputError(fmt::format("there are {} lists of cuts for {} axes; give one list an axis",
                                 cuts_.size(), cells_.size()),
                     "cuts");
  }
  for (int axis = 0; axis < naming_.dimension(); ++axis) {
    if (cuts_[axis].empty()) {
      cuts_[axis] = even_cuts(cells_[axis], naming_.dims()[axis]);
    } else {
      check_cuts(cuts_[axis], axis, cells_[axis], naming_.dims()[axis]);
    }
  }
}

bool Decomposition::is_even() const { return *this == Decomposition(cells_, naming_); }

std::int64_t Decomposition::cell_count() const {
  return std::accumulate(cells_.begin(), cells_.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Decomposition::block_begin(int axis, int coord) const {
  const int blocks = naming_.dims().at(axis);
  const int wrapped = (coord % blocks + blocks) % blocks;
  const std::int64_t laps = (coord - wrapped) / blocks;
  return laps * cells_[axis] + (wrapped == 0 ? 0 : cuts_[axis][wrapped - 1]);
}

int Decomposition::block_holding(int axis, int cell) const {
  return static_cast<int>(std::ranges::upper_bound(cuts_.at(axis), cell) - cuts_[axis].begin());
}

int Decomposition::thinnest(int axis) const {
  int least = cells_.at(axis);
  for (int coord = 0; coord < naming_.dims()[axis]; ++coord)
    least = std::min(least, block_extent(axis, coord));
  return least;
}

int Decomposition::thickest(int axis) const {
  int most = 0;
  for (int coord = 0; coord < naming_.dims().at(axis); ++coord)
    most = std::max(most, block_extent(axis, coord));
  return most;
}

int Decomposition::block_extent(int axis, int coord) const {
  return static_cast<int>(block_begin(axis, coord + 1) - block_begin(axis, coord));
}

}  // namespace cartwright
