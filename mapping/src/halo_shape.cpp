#include "halo_shape.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace cartwright::detail {
namespace {

/// For each direction, the offsets that reach it.
std::map<Offset, std::vector<Offset>> readers_of(const Stencil& stencil) {
  std::map<Offset, std::vector<Offset>> readers;
  for (const Offset& offset : stencil.offsets()) {
    // An offset crosses the block's border along any subset of the axes that it moves on.
    std::vector<Offset> reached{Offset(offset.size(), 0)};
    for (std::size_t axis = 0; axis < offset.size(); ++axis) {
      if (offset[axis] == 0) continue;
      for (std::size_t i = 0, count = reached.size(); i < count; ++i) {
        reached.push_back(reached[i]);
        reached.back()[axis] = offset[axis] > 0 ? 1 : -1;
      }
    }
    for (std::size_t i = 1; i < reached.size(); ++i) readers[reached[i]].push_back(offset);
  }
  return readers;
}

std::int64_t cells_read(const Offset& towards, const std::vector<Offset>& readers,
                        std::span<const int> extents) {
  std::vector<int> low(extents.begin(), extents.end());
  std::vector<int> high(extents.size(), 0);
  for (const Offset& offset : readers) {
    bool reads = true;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      if (towards[axis] == 0 && std::abs(offset[axis]) >= extents[axis]) reads = false;
    }
    for (std::size_t axis = 0; reads && axis < extents.size(); ++axis) {
      const int step = offset[axis];
      const bool crosses = towards[axis] != 0;
      low[axis] = std::min(low[axis], crosses ? 0 : std::max(step, 0));
      high[axis] = std::max(high[axis], crosses ? std::min(std::abs(step), extents[axis])
                                                : extents[axis] + std::min(step, 0));
    }
  }
  std::int64_t volume = 1;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    volume *= std::max(0, high[axis] - low[axis]);
  }
  return volume;
}

}  // namespace

HaloShape::HaloShape(const std::vector<HaloLoad>& loads) {
  std::map<Offset, std::vector<Readers>> all;
  for (const auto& [stencil, bytes_per_cell] : loads) {
    for (auto& [direction, offsets] : readers_of(stencil))
      all[direction].push_back({std::move(offsets), bytes_per_cell});
  }
  for (auto& [direction, readers] : all) {
    directions_.push_back(direction);
    readers_.push_back(std::move(readers));
  }
}

double HaloShape::bytes(std::size_t direction, std::span<const int> extents) const {
  double sum = 0;
  for (const auto& [offsets, bytes_per_cell] : readers_[direction])
    sum +=
        static_cast<double>(cells_read(directions_[direction], offsets, extents)) * bytes_per_cell;
  return sum;
}

}  // namespace cartwright::detail
