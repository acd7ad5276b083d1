#pragma once

#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>

#include <cartwright/driver/report.hpp>
#include <cartwright/driver/settings.hpp>
#include "report/curve.hpp"
#include "report/page.hpp"
#include "run/history.hpp"
#include "run/lines.hpp"
#include "run/progress.hpp"
#include "run/run_folder.hpp"
#include "run/transcript.hpp"

namespace cartwright::driver {

/// Writes a run's files. All calls are collective.
class Recorder {
 public:
  /// All lines that were printed before make the plan. The solver needs `solver_bytes` on each
  /// rank.
  Recorder(const Job& job, Grid grid, RunFolder& folder, double solver_bytes);

  /// Takes up what the folder holds up to `step`, and deletes what is later. Returns the step of
  /// the history's last row.
  std::int64_t resume(std::int64_t step);

  void add_row(const Moment& moment, const Measurements& measurements);

  /// The fields and the picture that the case asks for. Unless the snapshot `is_last`, it may still
  /// be under way when this returns.
  void add_snapshot(const Simulation& simulation, const Summary& summary, bool is_last);

  /// Takes a snapshot that is under way further, without waiting for it.
  void tend_snapshot();

  /// How long a stop may have to wait for such a snapshot. Local.
  [[nodiscard]] double snapshot_seconds() const { return snapshot_seconds_; }

  /// The files of the case's lines.
  void add_lines(const Simulation& simulation);

  /// Of an iteration of a steady solve. Local.
  void add_residual(std::int64_t iteration, double residual);

  /// Calls `write` with the step of the history's last row, once all before is on the disk.
  void add_checkpoint(const std::function<void(std::int64_t)>& write);
  [[nodiscard]] bool has_checkpoint() const { return has_checkpoint_; }

  /// The summary comes last, so that it marks an orderly end.
  void finish(Summary summary, const Console& console);

  /// After bad input, an earlier run's results come back, unless this run has a checkpoint. After
  /// any other failure this run's stay, unless it has written nothing yet and would replace others.
  void abandon(const Error& failure, const Summary& summary);

  /// Writes the report again if there have been warnings since the end, or if the program
  /// `has_failed` since. Local.
  void revise_report(bool has_failed) const;

 private:
  SnapshotSeries& series();
  void write_fields(const std::vector<FieldSource>& fields, const Summary& summary, bool is_last);
  bool has_room_for_copy(const std::vector<FieldSource>& fields, bool has_stepped);
  void flush_history();
  void write_report(const Summary& summary, const std::string& failure);

  const Job& job_;
  Grid grid_;
  RunFolder& folder_;
  double solver_bytes_;
  std::optional<SnapshotSeries> series_;
  std::optional<bool> has_room_for_copy_;  // once that is settled
  bool must_time_a_snapshot_;
  double snapshot_seconds_ = 0;
  History history_;
  bool has_checkpoint_ = false;
  Stopwatch since_flush_;
  std::filesystem::path last_picture_;
  std::vector<PlanLine> plan_;
  std::vector<LineValues> lines_;
  Curve residuals_{""};
  std::optional<ReportPage> report_;  // on the first rank, after an orderly end
  std::size_t reported_warnings_ = 0;
};

}  // namespace cartwright::driver
