#pragma once

#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>

#include <cartwright/driver/report.hpp>
#include <cartwright/driver/settings.hpp>
#include "run/history.hpp"
#include "run/progress.hpp"
#include "run/run_folder.hpp"

namespace cartwright::driver {

/// Writes a run's files. All calls are collective.
class Recorder {
 public:
  Recorder(Grid grid, RunFolder& folder, const OutputSettings& output);

  /// Takes up what the folder holds up to `step`, and deletes what is later. Returns the step of
  /// the history's last row.
  std::int64_t resume(std::int64_t step);

  void add_row(const Moment& moment, const Measurements& measurements);

  /// The fields and the picture that the case asks for.
  void add_snapshot(const Simulation& simulation, bool is_steady);

  /// Calls `write` with the step of the history's last row, once all before is on the disk.
  void add_checkpoint(const std::function<void(std::int64_t)>& write);
  [[nodiscard]] bool has_checkpoint() const { return has_checkpoint_; }

  /// The summary comes last, so that it marks an orderly end.
  void finish(Summary summary, const Console& console);

  /// After bad input, an earlier run's results come back, unless this run has a checkpoint. After
  /// any other failure this run's stay, unless it has written nothing yet and would replace others.
  void abandon(const Error& failure);

 private:
  void flush_history();

  Grid grid_;
  RunFolder& folder_;
  const OutputSettings& output_;
  std::optional<SnapshotSeries> series_;
  History history_;
  bool has_checkpoint_ = false;
  Stopwatch since_flush_;
  std::filesystem::path last_picture_;
};

}  // namespace cartwright::driver
