#include "run/recorder.hpp"

#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "report/sections.hpp"
#include "run/result_files.hpp"

#include <fmt/format.h>

namespace cartwright::driver {
namespace {

constexpr double seconds_between_flushes = 2;

}  // namespace

Recorder::Recorder(const Job& job, Grid grid, RunFolder& folder, double solver_bytes)
    : job_(job),
      grid_(std::move(grid)),
      folder_(folder),
      solver_bytes_(solver_bytes),
      must_time_a_snapshot_(job.options.max_minutes.has_value()),
      history_(folder_.path() / history_name),
      plan_(transcript().lines) {
  for (const std::string& assignment : job.options.overrides)
    plan_.push_back({"--set", assignment});
  folder_.prepare();
}

std::int64_t Recorder::resume(std::int64_t step) {
  const Communicator& comm = grid_.comm();
  comm.fail_together([&] {
    if (comm.rank() == 0) history_.resume(step);
  });
  has_checkpoint_ = true;
  folder_.resume(step);
  flush_history();
  series().resume(comm, step);
  return comm.allreduce(history_.last_step(), op::max);
}

void Recorder::add_row(const Moment& moment, const Measurements& measurements) {
  if (grid_.comm().rank() == 0) history_.add(moment, measurements);
  bool due = since_flush_.seconds() > seconds_between_flushes;
  grid_.comm().bcast(due);
  if (due) flush_history();
}

void Recorder::flush_history() {
  folder_.claim(history_name);
  grid_.comm().fail_together([&] { history_.flush(); });
  since_flush_ = {};
}

SnapshotSeries& Recorder::series() {
  if (series_) return *series_;
  folder_.claim(series_name);
  return series_.emplace(folder_.path(), std::filesystem::path(series_name).stem(),
                         job_.output.snapshots);
}

bool Recorder::has_room_for_copy(const std::vector<FieldSource>& fields, bool has_stepped) {
  if (has_room_for_copy_) return *has_room_for_copy_;
  const double copy = series().bytes_per_rank(fields);
  try {
    // The copy leaves as much again free. Before its first step, a solver may not have taken all
    // of its own memory.
    grid_.require_memory(2 * copy + (has_stepped ? 0 : solver_bytes_), "a copy of a snapshot");
    has_room_for_copy_ = true;
  } catch (const InputError&) {
    if (!has_stepped) return false;
    has_room_for_copy_ = false;
    Console(grid_.comm().rank() == 0, job_.options.quiet)
        .warn(
            fmt::format("the steps wait for each snapshot, as a node cannot spare {} a rank for a "
                        "copy; use more nodes, or set output.background to false",
                        format_bytes(copy)));
  }
  return *has_room_for_copy_;
}

void Recorder::write_fields(const std::vector<FieldSource>& fields, const Summary& summary,
                            bool is_last) {
  const Moment& moment = summary.moment;
  folder_.claim(series().path_of(moment.step).filename());
  if (is_last || !job_.output.in_background ||
      !has_room_for_copy(fields, moment.step > summary.first_step)) {
    series().write(fields, moment);
    return;
  }
  const Stopwatch clock;
  series().start(fields, moment);
  if (!std::exchange(must_time_a_snapshot_, false)) return;
  series().wait();
  snapshot_seconds_ = clock.seconds();
}

void Recorder::tend_snapshot() {
  if (series_) series_->test();
}

void Recorder::add_snapshot(const Simulation& simulation, const Summary& summary, bool is_last) {
  const Moment moment = simulation.moment();
  std::vector<FieldSource> fields;
  fields.reserve(job_.output.fields.size());
  for (const std::string& name : job_.output.fields) fields.push_back(simulation.field(name));
  flush_history();
  if (!fields.empty()) write_fields(fields, summary, is_last);
  if (!job_.output.picture) return;
  PictureContent picture = simulation.picture(*job_.output.picture);
  picture.title =
      (picture.title.empty() ? job_.output.picture->field : picture.title) +
      (summary.counts_iterations ? ", steady" : fmt::format(", t = {:.4g} s", moment.time));
  folder_.claim(picture_name(moment.step));
  last_picture_ = folder_.path() / picture_name(moment.step);
  write_png(last_picture_, grid_, picture,
            {.normal = job_.output.picture->normal, .at = job_.output.picture->at});
}

void Recorder::add_lines(const Simulation& simulation) {
  for (const Line& line : job_.lines) {
    LineValues values(simulation, line, grid_.dimension());
    folder_.claim(line_file_name(line.name));
    grid_.comm().fail_together([&] {
      if (grid_.comm().rank() != 0) return;
      replace_file(folder_.path() / line_file_name(line.name), values.csv());
      lines_.push_back(std::move(values));
    });
  }
}

void Recorder::add_residual(std::int64_t iteration, double residual) {
  residuals_.add(static_cast<double>(iteration), std::log10(residual));
}

void Recorder::write_report(const Summary& summary, const std::string& failure) {
  folder_.claim(report_name);
  grid_.comm().fail_together([&] {
    if (grid_.comm().rank() != 0) return;
    // After a failure, the last results and pictures may be long past.
    const std::string results = failure.empty() ? results_section(summary.measurements) : "";
    ReportPage page(job_, summary, grid_,
                    results + pictures_section(folder_.path(), summary.moment.step) +
                        history_section(history_, summary.measurements, residuals_) +
                        lines_section(lines_) + section("Plan", listing(plan_)) +
                        time_section(summary, grid_) + placement_section(grid_));
    replace_file(folder_.path() / report_name, page.html(failure));
    reported_warnings_ = transcript().warnings.size();
    if (failure.empty()) report_ = std::move(page);
  });
}

void Recorder::revise_report(bool has_failed) const {
  if (!report_ || (!has_failed && transcript().warnings.size() == reported_warnings_)) return;
  try {
    replace_file(
        folder_.path() / report_name,
        report_->html(
            has_failed ? "The program printed an error after it had written these results." : ""));
  } catch (const Error& error) {
    print_warning(error.what());
  }
}

void Recorder::add_checkpoint(const std::function<void(std::int64_t)>& write) {
  if (series_) series_->wait();  // a restart from here would not write that snapshot again
  flush_history();
  folder_.claim(checkpoint_name);
  write(history_.last_step());
  has_checkpoint_ = true;
}

void Recorder::abandon(const Error& failure, const Summary& summary) {
  const bool is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
  if (!folder_.is_claimed() && (is_bad_input || folder_.held_results())) return;
  try {
    if (series_) series_->wait();  // it holds a sound state from before the failure
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  series_.reset();
  const bool rolls_back = is_bad_input && !has_checkpoint_;
  try {
    flush_history();
    if (!rolls_back) write_report(summary, job_.in_keys(failure.what()));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  if (rolls_back) folder_.roll_back();
}

void Recorder::finish(Summary summary, const Console& console) {
  for (double* seconds : {&summary.setup_seconds, &summary.solve_seconds}) {
    *seconds = grid_.comm().allreduce(*seconds, op::max);
  }
  console.line(summary.stopped_by ? "stopped" : "done",
               fmt::format("{} {} in {}, {:.0f} MLUP/s", summary.steps(),
                           summary.counts_iterations ? "iterations" : "steps",
                           format_duration(summary.solve_seconds), summary.mlups(grid_)));
  flush_history();
  write_report(summary, "");
  folder_.claim(summary_name);
  grid_.comm().fail_together([&] {
    if (series_) series_->flush();
    if (grid_.comm().rank() == 0) replace_file(folder_.path() / summary_name, summary.json(grid_));
  });
  if (!summary.stopped_by) folder_.commit();
  for (const Measurement& each : summary.measurements) {
    console.line("result", fmt::format("{} = {:.6g}{}{}", each.label(), each.value,
                                       each.unit.empty() ? "" : " ", each.unit));
  }
  console.line("output", folder_.path().string());
  console.line("report", (folder_.path() / report_name).string());
  if (!last_picture_.empty()) console.line("picture", last_picture_.string());
}

}  // namespace cartwright::driver
