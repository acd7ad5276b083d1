#pragma once

#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>
#include <cartwright/solvers/time_steps.hpp>

#include "common/history.hpp"
#include "common/picture.hpp"
#include "common/progress.hpp"
#include "common/report.hpp"
#include "common/run_folder.hpp"
#include "common/settings.hpp"

namespace cartwright::app {

/// At which steps a run writes.
class OutputSchedule {
 public:
  OutputSchedule(OutputSettings settings, const TimeSteps& steps)
      : settings_(std::move(settings)), steps_(steps) {}

  [[nodiscard]] bool wants_row(std::int64_t step) const {
    return step % settings_.history_steps == 0;
  }
  [[nodiscard]] bool wants_snapshot(std::int64_t step) const;

  /// The first step after `step` that wants either.
  [[nodiscard]] std::int64_t next_after(std::int64_t step) const;

 private:
  [[nodiscard]] std::int64_t next_snapshot_after(std::int64_t step) const;

  OutputSettings settings_;
  TimeSteps steps_;
};

/// Writes a run's files. All calls are collective.
class Recorder {
 public:
  Recorder(Grid grid, RunFolder folder, std::optional<SlicePlane> plane);

  void add_row(const Moment& moment, const Measurements& measurements);

  /// `fields` may be empty.
  void add_snapshot(const Moment& moment, const std::vector<FieldSource>& fields,
                    const PictureContent& picture);

  /// The summary comes last, so that it marks a finished run.
  void finish(Summary summary, const Console& console);

  /// After bad input, an earlier run's results come back. After any other failure this run's
  /// stay, unless it has written nothing yet and would replace an earlier one's.
  void abandon(const Error& failure);

 private:
  void flush_history();

  Grid grid_;
  RunFolder folder_;
  std::optional<SlicePlane> plane_;
  std::optional<SnapshotSeries> series_;
  History history_;
  Stopwatch since_flush_;
  std::filesystem::path last_picture_;
};

}  // namespace cartwright::app
