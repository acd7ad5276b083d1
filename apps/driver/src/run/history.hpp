#pragma once

#include <cartwright/io/hdf5.hpp>

#include <cartwright/driver/report.hpp>

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace cartwright::driver {

/// `text` as a cell, in quotes if it needs them.
std::string csv_text(const std::string& text);

/// Whether `text` begins as a run's history does, and not just as any table of steps.
bool begins_a_history(std::string_view text);

/// A CSV file of measurements against time. It only ever holds whole rows.
class History {
 public:
  static constexpr std::int64_t no_step = -1;

  explicit History(std::filesystem::path path) : path_(std::move(path)) {}

  /// Takes up the file's rows up to `step`. The next `flush` drops the later ones.
  void resume(std::int64_t step);

  /// Unless the step has a row. All calls must have the same quantities. After `resume`, those that
  /// are new get columns at the end, and columns are empty wherever nothing was measured.
  void add(const Moment& moment, Measurements measurements);

  /// Writes what has changed since the last call.
  void flush();

  /// Calls `visit(time, values)` for each row in the file, with a value or NaN for each of
  /// `measurements`.
  void replay(const Measurements& measurements,
              const std::function<void(double, std::span<const double>)>& visit) const;

  [[nodiscard]] std::int64_t last_step() const { return last_step_; }

 private:
  void find_columns(const Measurements& measurements);

  std::filesystem::path path_;
  std::vector<std::string> headings_{"step", "time"};  // as the file has them
  std::vector<std::size_t> columns_;                   // of the measurements
  std::vector<std::string> earlier_rows_;              // until the first new one is written
  std::string pending_;
  bool needs_rewrite_ = false;
  std::int64_t last_step_ = no_step;
};

}  // namespace cartwright::driver
