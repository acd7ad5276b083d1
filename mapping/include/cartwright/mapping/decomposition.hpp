#pragma once

#include <cartwright/naming.hpp>

#include <cstdint>
#include <vector>

namespace cartwright {

/// The most cells along one axis: indices stay inside an int, ghost cells included.
inline constexpr int max_cells_per_axis = 1 << 30;

/// For each axis, the first cell of every block but the first, in rising order. An empty list
/// leaves its axis to be cut evenly.
using Cuts = std::vector<std::vector<int>>;

/// A grid of cells cut into one block for each position of a process grid. Each cut runs through
/// the whole grid. Even cuts give blocks that differ by at most one cell, the larger ones first.
class Decomposition {
 public:
  /// Cuts `cells` into `naming.dims()` blocks along each axis, by default evenly. `decompose`
  /// chooses those for you.
  Decomposition(std::vector<int> cells, CartesianNaming naming, Cuts cuts = {});

  /// The cells of the whole grid along each axis.
  [[nodiscard]] const std::vector<int>& cells() const { return cells_; }

  /// The process grid.
  [[nodiscard]] const CartesianNaming& naming() const { return naming_; }

  /// Where the blocks meet, with a list for every axis.
  [[nodiscard]] const Cuts& cuts() const { return cuts_; }

  /// Whether those are the cuts that it has by default.
  [[nodiscard]] bool is_even() const;

  /// The number of cells in the whole grid.
  [[nodiscard]] std::int64_t cell_count() const;

  /// The first cell of block `coord`. Coordinates beyond the grid continue it periodically.
  [[nodiscard]] std::int64_t block_begin(int axis, int coord) const;

  /// The number of cells that block `coord` has along `axis`.
  [[nodiscard]] int block_extent(int axis, int coord) const;

  /// The coordinate of the block that has the cell, which lies in the grid.
  [[nodiscard]] int block_holding(int axis, int cell) const;

  /// The extent of the thinnest block along `axis`.
  [[nodiscard]] int thinnest(int axis) const;

  /// That of the thickest.
  [[nodiscard]] int thickest(int axis) const;

  /// Whether the cells, the process grid and the cuts are the same.
  bool operator==(const Decomposition&) const = default;

 private:
  std::vector<int> cells_;
  CartesianNaming naming_;
  Cuts cuts_;
};

}  // namespace cartwright
