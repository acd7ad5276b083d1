#include "blocks.hpp"

#include <algorithm>

namespace cartwright::detail {

GroupBlocks::GroupBlocks(Grid grid) : grid_(std::move(grid)) {
  for (int power = 0; (1 << power) < max_cells_per_axis; ++power) {
    for (int axis = 0; axis < 3; ++axis) {
      if ((1 << power) < grid_.domain().end[axis]) bits_.push_back({axis, 1 << power});
    }
  }
}

GroupBlocks GroupBlocks::larger() const {
  GroupBlocks next = *this;
  next.inner_bits_ = std::min(inner_bits_ + (inner_bits_ < 21 ? 6 : 3), 63);
  return next;
}

NodeId GroupBlocks::part_of_id(int axis, int index) const {
  NodeId part = 0;
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    if (bits_[i].axis == axis && (index & bits_[i].value) != 0) part |= NodeId{1} << i;
  }
  return part;
}

int GroupBlocks::holder_of(NodeId node) const {
  Cell first;
  for (std::size_t i = inner_bits_; i < bits_.size(); ++i)
    first[bits_[i].axis] += static_cast<int>(node >> i & 1) * bits_[i].value;
  return grid_.owner_of(first);
}

}  // namespace cartwright::detail
