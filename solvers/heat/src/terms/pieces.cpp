#include "pieces.hpp"

namespace cartwright::detail {
namespace {

constexpr int endless = 1 << 30;

RowPiece piece_over(const FieldView<double>& coefficients, int dimension, bool is_cubic,
                    const RowPieces::MaterialOf& material_of, Cell cell, int end) {
  RowPiece even{end,
                false,
                {},
                coefficients(cell, dimension),
                material_of ? material_of(cell).value_or(0) : 0};
  const int axes = even.is_void() ? 0 : dimension;  // whose conductances count
  for (int axis = 0; axis < axes; ++axis) even.conductance[axis] = coefficients(cell, axis);
  for (int axis = 1; is_cubic && axis < axes; ++axis) {
    if (even.conductance[axis] != even.conductance[0]) return {end, true};
  }
  for (; cell.x < end; ++cell.x) {
    bool is_alike = coefficients(cell, dimension) == even.inverse_capacity &&
                    (!material_of || material_of(cell) == even.material);
    for (int axis = 0; axis < axes; ++axis) {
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

bool has_cubic_cells(const Medium& medium) {
  const int last = medium.grid().dimension() - 1;
  const auto is_even = [&](Point by_axis) {
    return by_axis.x == by_axis.y && by_axis.x == by_axis[last];
  };
  return last > 0 && is_even(medium.grid().geometry().spacing) &&
         std::ranges::all_of(medium.substances().typical, is_even, &Substance::conductivity);
}

RowPieces::RowPieces(const Medium& medium, const MaterialOf& material_of)
    : owned_(medium.grid().owned()) {
  const Grid& grid = medium.grid();
  if (!medium.coefficients()) {
    const auto [x, y, z] = medium.conductance();
    // All cells are alike but those along the walls, whose links there are plain.
    const bool is_mixed =
        material_of && (!material_of(owned_.begin) || !material_of(owned_.cell(owned_.size() - 1)));
    lists_ = {{{endless, is_mixed, {x, y, z}, 1 / medium.capacity().uniform}}};
    return;
  }
  lists_ = {{{endless, true}}};
  const FieldView<double> coefficients = medium.coefficients()->view();
  std::map<std::vector<RowPiece>, int> known;
  const bool is_cubic = has_cubic_cells(medium);
  std::int64_t mixed = 0;
  std::int64_t in_voids = 0;
  std::vector<RowPiece> row;
  for (std::int64_t first = 0; first < owned_.size(); first += owned_.extent(0)) {
    row.clear();
    for (Cell cell = owned_.cell(first); cell.x < owned_.end.x; cell.x = row.back().end) {
      const int end = owned_.end.x - cell.x < 2 * piece_unit ? owned_.end.x : cell.x + piece_unit;
      append(row, piece_over(coefficients, grid.dimension(), is_cubic, material_of, cell, end));
      if (row.back().is_mixed) mixed += end - cell.x;
      if (row.back().is_void()) in_voids += end - cell.x;
    }
    const auto [entry, is_new] = known.try_emplace(row, lists_.size());
    if (is_new) lists_.push_back(row);
    lists_by_row_.push_back(entry->second);
  }
  mixed_share_ = grid.comm().allreduce(
      static_cast<double>(mixed) / static_cast<double>(owned_.size()), op::max);
  void_share_ = static_cast<double>(grid.comm().allreduce(in_voids, op::sum)) /
                static_cast<double>(grid.domain().size());
}

}  // namespace cartwright::detail
