#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// Which of the surrounding blocks some stencils read, and how much of each.
class HaloShape {
 public:
  explicit HaloShape(const std::vector<HaloLoad>& loads);

  /// The directions to the blocks that are read; entries are -1, 0 or 1.
  [[nodiscard]] const std::vector<Offset>& directions() const { return directions_; }

  /// Of the smallest box around what each stencil reads in one direction from a block of `extents`.
  [[nodiscard]] double bytes(std::size_t direction, std::span<const int> extents) const;

 private:
  /// The cell offsets of one load that reach a direction.
  struct Readers {
    std::vector<Offset> offsets;
    int bytes_per_cell;
  };

  std::vector<Offset> directions_;
  std::vector<std::vector<Readers>> readers_;  // by direction
};

}  // namespace cartwright::detail
