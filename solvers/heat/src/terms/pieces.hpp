#pragma once

#include "medium.hpp"

#include <cartwright/detail/storing_loops.hpp>

namespace cartwright::detail {

/// Or square ones, in 2-D; and whether all solids conduct alike along all axes.
bool has_cubic_cells(const Medium& medium);

/// Pieces are multiples of so many cells, but for the last.
inline constexpr int piece_unit = line_of<double>;

/// With more of their cells in void pieces, steps keep a second buffer and pass those cells by.
inline constexpr double void_share_worth_skipping = 0.25;

/// A piece of a row. It begins where the one before ends.
struct RowPiece {
  int end;
  bool is_mixed;  // else all of its cells have these, and the same conductance at opposite faces
  std::array<double, 3> conductance = {};
  double inverse_capacity = 0;
  int material = 0;

  [[nodiscard]] bool is_void() const { return !is_mixed && inverse_capacity == 0; }

  auto operator<=>(const RowPiece&) const = default;
};

/// A rank's rows in pieces of one material, which need no coefficients from memory, and others.
/// They end on cache lines. For a CPU.
class RowPieces {
 public:
  /// Gives a cell's material, or nothing if the cell must lie in a mixed piece.
  using MaterialOf = std::function<std::optional<int>(Cell)>;

  /// Without `material_of`, the coefficients alone count. Collective.
  explicit RowPieces(const Medium& medium, const MaterialOf& material_of = {});

  /// Calls `visit(piece, from, to)` for the pieces of a row from `begin` up to `end`.
  template <class Visit>
  CARTWRIGHT_FLATTENED static void for_each(const std::vector<RowPiece>& row, int begin, int end,
                                            const Visit& visit) {
    for (const RowPiece* piece = row.data(); begin < end; ++piece) {
      if (piece->end <= begin) continue;
      const int stop = std::min(end, piece->end);
      visit(*piece, std::exchange(begin, stop), stop);
    }
  }

  /// A list that is right for any row, also of another rank.
  [[nodiscard]] const std::vector<RowPiece>& of_any_row() const { return lists_.front(); }

  /// Rows that are alike have the same list.
  [[nodiscard]] const std::vector<RowPiece>& of_row(int y, int z) const {
    if (lists_by_row_.empty()) return of_any_row();
    const std::int64_t plane = z - owned_.begin.z;
    return lists_[lists_by_row_[plane * owned_.extent(1) + y - owned_.begin.y]];
  }

  /// Of the cells, on the rank that has most.
  [[nodiscard]] double mixed_share() const { return mixed_share_; }

  /// Of all ranks' cells.
  [[nodiscard]] double void_share() const { return void_share_; }

 private:
  Box owned_;
  std::vector<std::vector<RowPiece>> lists_;
  std::vector<int> lists_by_row_;
  double mixed_share_ = 0;
  double void_share_ = 0;
};

}  // namespace cartwright::detail
