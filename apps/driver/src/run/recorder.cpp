#include "run/recorder.hpp"

#include <cartwright/files.hpp>

#include "run/result_files.hpp"

#include <fmt/format.h>

namespace cartwright::driver {
namespace {

constexpr double seconds_between_flushes = 2;

}  // namespace

Recorder::Recorder(Grid grid, RunFolder& folder, const OutputSettings& output)
    : grid_(std::move(grid)),
      folder_(folder),
      output_(output),
      history_(folder_.path() / history_name) {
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
  folder_.claim(series_name);
  series_.emplace(folder_.path()).resume(comm, step);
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

void Recorder::add_snapshot(const Simulation& simulation, bool is_steady) {
  const Moment moment = simulation.moment();
  std::vector<FieldSource> fields;
  fields.reserve(output_.fields.size());
  for (const std::string& name : output_.fields) fields.push_back(simulation.field(name));
  flush_history();
  if (!fields.empty()) {
    if (!series_) {
      folder_.claim(series_name);
      series_.emplace(folder_.path());
    }
    folder_.claim(series_->path_of(moment.step).filename());
    series_->write(fields, moment);
  }
  if (!output_.picture) return;
  PictureContent picture = simulation.picture(*output_.picture);
  picture.title = (picture.title.empty() ? output_.picture->field : picture.title) +
                  (is_steady ? ", steady" : fmt::format(", t = {:.4g} s", moment.time));
  folder_.claim(picture_name(moment.step));
  last_picture_ = folder_.path() / picture_name(moment.step);
  write_png(last_picture_, grid_, picture,
            {.normal = output_.picture->normal, .at = output_.picture->at});
}

void Recorder::add_checkpoint(const std::function<void(std::int64_t)>& write) {
  flush_history();
  folder_.claim(checkpoint_name);
  write(history_.last_step());
  has_checkpoint_ = true;
}

void Recorder::abandon(const Error& failure) {
  const bool is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
  if (!folder_.is_claimed() && (is_bad_input || folder_.held_results())) return;
  series_.reset();
  try {
    flush_history();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  if (is_bad_input && !has_checkpoint_) folder_.roll_back();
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
  if (!last_picture_.empty()) console.line("picture", last_picture_.string());
}

}  // namespace cartwright::driver
