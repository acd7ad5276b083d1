#pragma once

#include <cartwright/stencil.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// Which of the surrounding blocks a stencil reads, and how many cells of each.
class HaloShape {
 public:
  explicit HaloShape(const Stencil& stencil);

  /// The directions to the blocks that are read; entries are -1, 0 or 1.
  [[nodiscard]] const std::vector<Offset>& directions() const { return directions_; }

  /// The cells in the smallest box around what a block of `extents` reads in one direction.
  [[nodiscard]] std::int64_t cells(std::size_t direction, std::span<const int> extents) const;

 private:
  std::vector<Offset> directions_;
  std::vector<std::vector<Offset>> readers_;  // by direction: the cell offsets that reach it
};

}  // namespace cartwright::detail
