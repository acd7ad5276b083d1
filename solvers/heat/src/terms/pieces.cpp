#include "pieces.hpp"

#include <cartwright/detail/storing_loops.hpp>

namespace cartwright::detail {
namespace {

constexpr int piece_unit = line_of<double>;
constexpr int endless = 1 << 30;

RowPiece piece_over(const FieldView<double>& coefficients, int dimension, bool is_cubic, Cell cell,
                    int end) {
  RowPiece even{end, false, {}, coefficients(cell, dimension)};
  for (int axis = 0; axis < dimension; ++axis) even.conductance[axis] = coefficients(cell, axis);
  for (int axis = 1; is_cubic && axis < dimension; ++axis) {
    if (even.conductance[axis] != even.conductance[0]) return {end, true};
  }
  for (; cell.x < end; ++cell.x) {
    bool is_alike = coefficients(cell, dimension) == even.inverse_capacity;
    for (int axis = 0; axis < dimension; ++axis) {
      Cell above = cell;
      ++above[axis];
      is_alike = is_alike && coefficients(cell, axis) == even.conductance[axis] &&
                 coefficients(above, axis) == even.conductance[axis];
    }
    if (!is_alike) return {end, true};
  }
  return even;
}

/// Mixed pieces that are close are joined, as a short loop between them would gain nothing.
void append(std::vector<RowPiece>& row, const RowPiece& next) {
  const std::size_t count = row.size();
  if (next.is_mixed && count > 1 && row[count - 2].is_mixed &&
      row.back().end - row[count - 2].end <= piece_unit)
    row.pop_back();
  if (!row.empty()) {
    RowPiece longer = row.back();
    longer.end = next.end;
    if (longer == next) row.pop_back();
  }
  row.push_back(next);
}

}  // namespace

RowPieces::RowPieces(const Grid& grid, const Medium& medium) : owned_(grid.owned()) {
  if (!medium.coefficients()) {
    const auto [x, y, z] = medium.conductance();
    lists_ = {{{endless, false, {x, y, z}, 1 / medium.capacity().uniform}}};
    return;
  }
  lists_ = {{{endless, true}}};
  const FieldView<double> coefficients = medium.coefficients()->view();
  std::map<std::vector<RowPiece>, int> known;
  std::int64_t mixed = 0;
  std::vector<RowPiece> row;
  for (std::int64_t first = 0; first < owned_.size(); first += owned_.extent(0)) {
    row.clear();
    for (Cell cell = owned_.cell(first); cell.x < owned_.end.x; cell.x = row.back().end) {
      const int end = owned_.end.x - cell.x < 2 * piece_unit ? owned_.end.x : cell.x + piece_unit;
      append(row, piece_over(coefficients, grid.dimension(), has_cubic_cells(grid), cell, end));
      if (row.back().is_mixed) mixed += end - cell.x;
    }
    const auto [entry, is_new] = known.try_emplace(row, lists_.size());
    if (is_new) lists_.push_back(row);
    lists_by_row_.push_back(entry->second);
  }
  mixed_share_ = grid.comm().allreduce(
      static_cast<double>(mixed) / static_cast<double>(owned_.size()), op::max);
}

}  // namespace cartwright::detail
