#pragma once

#include <cartwright/grid/grid.hpp>

#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// A node's name, which is the place of its first cell on Morton's curve. It does not depend on the
/// ranks, and the nodes of a block follow each other.
using NodeId = std::int64_t;
inline constexpr NodeId no_node = -1;

/// A grid in blocks, each of the cells whose ids differ only in their lowest bits. Only nodes of
/// one block are joined, and the rank that has its first cell holds them. Local.
class GroupBlocks {
 public:
  /// Those of the first level of nodes: in 3-D, cubes of 8 cells a side.
  explicit GroupBlocks(Grid grid);

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Those of the next level. At first they grow faster than the nodes do, so that ever fewer
  /// conductors lie on their borders.
  [[nodiscard]] GroupBlocks larger() const;

  /// A cell's id is the sum of these over the axes.
  [[nodiscard]] NodeId part_of_id(int axis, int index) const;

  [[nodiscard]] NodeId block_of(NodeId node) const { return node >> inner_bits_; }

  /// A rank of the grid's communicator.
  [[nodiscard]] int holder_of(NodeId node) const;

 private:
  struct Bit {
    int axis;
    int value;  // in the index along that axis
  };

  Grid grid_;
  std::vector<Bit> bits_;  // of an id, from the lowest on
  int inner_bits_ = 9;
};

}  // namespace cartwright::detail
