#include <cartwright/solvers/table.hpp>

#include <cartwright/error.hpp>

#include "table_index.hpp"

#include <fmt/format.h>

namespace cartwright {

std::optional<std::string> detail::objection_to(const TableRow& row,
                                                std::span<const TableRow> earlier) {
  constexpr double largest = 1e100;  // so that integrals stay finite
  if (earlier.size() >= Table::most_rows) {
    return fmt::format("a table may have {} rows at most; keep fewer, such as every tenth",
                       Table::most_rows);
  }
  for (const double number : {row.argument, row.value}) {
    if (!(std::abs(number) <= largest))
      return fmt::format("a table's numbers lie between -{0} and {0}, and {1} does not", largest,
                         number);
  }
  if (earlier.empty() || row.argument > earlier.back().argument) return std::nullopt;
  if (row.argument < earlier.back().argument) {
    return fmt::format(
        "the table is not sorted: its first column must rise, but {} follows {}; sort the rows by "
        "that column",
        row.argument, earlier.back().argument);
  }
  return fmt::format(
      "the first column must rise, but it has {} twice; take one row out. For a jump, move one a "
      "little, or use the interpolation 'step'",
      row.argument);
}

Table::Table(std::vector<TableRow> rows, Interpolation interpolation) {
  if (rows.empty()) throw InputError("a table needs a row at least", "rows");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const auto objection = detail::objection_to(rows[i], std::span(rows).first(i)))
      throw InputError(*objection, fmt::format("rows[{}]", i));
  }
  rows_ =
      std::make_shared<detail::TableIndex>(std::move(rows), interpolation == Interpolation::step);
}

double Table::operator()(double argument) const { return detail::look_up(*rows_, argument); }

}  // namespace cartwright
