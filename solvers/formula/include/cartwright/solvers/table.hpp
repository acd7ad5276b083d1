#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {
namespace detail {
struct TableRows;
}

/// One row of a Table.
struct TableRow {
  double argument;  ///< such as a time, a place or a temperature
  double value;     ///< there
};

/// A function of one number, given by rows. Beyond its ends it keeps the end values. Formulas call
/// it by the name that it has in their FormulaNames. Copies share the rows.
class Table {
 public:
  /// What lies between two rows.
  enum class Interpolation {
    linear,  ///< a straight line
    step,    ///< the value of the earlier one
  };

  static constexpr std::size_t most_rows = 2'000'000;  ///< of one table

  /// The arguments must rise. The setting of an InputError about a row is "rows[INDEX]".
  explicit Table(std::vector<TableRow> rows, Interpolation interpolation = Interpolation::linear);

  /// The value at `argument`, on the host.
  [[nodiscard]] double operator()(double argument) const;

  /// For the compiled form of formulas.
  [[nodiscard]] const detail::TableRows& rows() const { return *rows_; }

 private:
  std::shared_ptr<const detail::TableRows> rows_;
};

/// The rows in two columns of text, as spreadsheets save them: with titles and headings, quotes,
/// empty rows, and commas, semicolons, tabs or spaces between the numbers, which may have decimal
/// commas. Throws an InputError that begins with `origin` and the line if they make no Table, or if
/// they can be read in two ways.
std::vector<TableRow> parse_table_rows(std::string_view text, const std::string& origin);

}  // namespace cartwright
