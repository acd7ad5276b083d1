#pragma once

#include <cartwright/solvers/expression.hpp>

#include <optional>
#include <span>

namespace cartwright::detail {

/// Which rows of a table count as switches. The jumps of a table of steps are all sharp.
enum class Kinks {
  all,
  sharp,  // leaves out those of a smooth curve that has many rows, and those of noise
  none,
};

/// Why `row` cannot be the next in a table, if it cannot.
std::optional<std::string> objection_to(const TableRow& row, std::span<const TableRow> earlier);

/// A table on the host. It tells what holds between two arguments in logarithmic time.
class TableIndex : public TableRows {
 public:
  TableIndex(std::vector<TableRow> own, bool steps);
  TableIndex(const TableIndex&) = delete;
  TableIndex& operator=(const TableIndex&) = delete;
  ~TableIndex() = default;

  /// Whether it has too many kinks to follow each.
  [[nodiscard]] bool is_dense() const { return is_dense_; }

  [[nodiscard]] Interval range(Interval arguments) const;
  [[nodiscard]] double mean(Interval arguments) const;

  /// What the kinks that are not sharp add up to. See `roughness_of`.
  [[nodiscard]] double roughness(Interval arguments) const;

  [[nodiscard]] bool switches_in(Interval arguments, Kinks kinks) const;

  /// The number of switches up to and with `argument`.
  [[nodiscard]] double branch_at(double argument, Kinks kinks) const;

 private:
  /// Of consecutive rows.
  struct Totals {
    Interval values = no_values;
    double integral = 0;  // up to the row after them
    double gentle_bends = 0;

    void add(const Totals& other);
  };

  [[nodiscard]] double bend_at(std::int64_t row) const;
  [[nodiscard]] double miss_at(std::int64_t row) const;
  [[nodiscard]] double common_miss() const;
  [[nodiscard]] bool is_sharp(std::int64_t row) const { return miss_at(row) > least_sharp_miss_; }
  [[nodiscard]] double mean_between_rows(Interval arguments) const;
  [[nodiscard]] Totals totals_at(std::size_t level, std::int64_t index) const;
  [[nodiscard]] Totals totals_of(std::int64_t begin, std::int64_t end) const;
  [[nodiscard]] std::span<const double> switches(Kinks kinks) const;

  std::vector<TableRow> own_;
  double spread_ = 0;  // of all values
  double least_sharp_miss_ = 0;
  bool is_dense_ = false;
  std::vector<double> all_switches_;
  std::vector<double> sharp_switches_;
  std::vector<std::vector<Totals>> levels_;  // each entry sums up some of the level below
};

/// On the host, all rows belong to an index.
inline const TableIndex& index_of(const Instruction& lookup) {
  return static_cast<const TableIndex&>(*lookup.rows);
}

}  // namespace cartwright::detail
