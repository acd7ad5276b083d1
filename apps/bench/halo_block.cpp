#include "bench/halo_block.hpp"

#include <algorithm>

namespace cartwright::bench {
namespace {

constexpr double spoiled = -1;

}  // namespace

HaloBlock::HaloBlock(RankGrid grid, const Coords& coords, int cells) : grid_(std::move(grid)) {
  for (int axis = 0; axis < grid_.naming.dimension(); ++axis) {
    const int begin = coords[axis] * cells;
    const int depth = grid_.stencil.radius(axis);
    owned_ = owned_.with_range(axis, begin, begin + cells);
    whole_ = whole_.with_range(axis, begin - depth, begin + cells + depth);
  }
  values_.resize(whole_.size());
}

double* HaloBlock::at(Cell cell) {
  std::int64_t index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    index = index * whole_.extent(axis) + cell[axis] - whole_.begin[axis];
  }
  return &values_[index];
}

std::optional<double> HaloBlock::label(Cell cell, int stamp) const {
  double value = stamp;
  for (int axis = 0; axis < grid_.naming.dimension(); ++axis) {
    const int extent = grid_.naming.dims()[axis] * owned_.extent(axis);
    int index = cell[axis];
    if (index < 0 || index >= extent) {
      if (!grid_.naming.periods()[axis]) return std::nullopt;
      index += index < 0 ? extent : -extent;
    }
    value = value * extent + index;
  }
  return value;
}

bool HaloBlock::is_read(Cell cell) const {
  const auto is_read_at = [&](const Offset& offset) {
    Cell reader = cell;
    for (int axis = 0; axis < std::ssize(offset); ++axis) reader[axis] -= offset[axis];
    return owned_.contains(reader);
  };
  return std::ranges::any_of(grid_.stencil.offsets(), is_read_at);
}

void HaloBlock::prepare(int stamp) {
  for (std::int64_t i = 0; i < whole_.size(); ++i)
    values_[i] = owned_.contains(whole_.cell(i)) ? *label(whole_.cell(i), stamp) : spoiled;
}

bool HaloBlock::is_right(int stamp) const {
  for (std::int64_t i = 0; i < whole_.size(); ++i) {
    const Cell cell = whole_.cell(i);
    const bool differs = values_[i] != label(cell, stamp).value_or(values_[i]);
    if (differs && (owned_.contains(cell) || is_read(cell))) return false;
  }
  return true;
}

}  // namespace cartwright::bench
