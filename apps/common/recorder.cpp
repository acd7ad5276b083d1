#include "common/recorder.hpp"

#include <cartwright/detail/files.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright::app {
namespace {

constexpr double seconds_between_flushes = 2;

std::int64_t next_multiple(std::int64_t step, std::int64_t of) { return (step / of + 1) * of; }

}  // namespace

std::int64_t OutputSchedule::next_snapshot_after(std::int64_t step) const {
  if (settings_.every_steps) return next_multiple(step, *settings_.every_steps);
  if (!settings_.every) return std::numeric_limits<std::int64_t>::max();
  // The first step that reaches a multiple of the interval. The steps themselves do not bend to it,
  // so that results do not depend on the output.
  const double every = *settings_.every;
  if (every <= steps_.size()) return step + 1;
  double multiple = std::floor(steps_.time(step) / every);
  while (steps_.steps_to(multiple * every) <= step) ++multiple;
  return steps_.steps_to(multiple * every);
}

bool OutputSchedule::wants_snapshot(std::int64_t step) const {
  if (step == 0) return settings_.every || settings_.every_steps;
  return next_snapshot_after(step - 1) == step;
}

std::int64_t OutputSchedule::next_after(std::int64_t step) const {
  return std::min(next_multiple(step, settings_.history_steps), next_snapshot_after(step));
}

Recorder::Recorder(Grid grid, RunFolder folder, std::optional<SlicePlane> plane)
    : grid_(std::move(grid)),
      folder_(std::move(folder)),
      plane_(std::move(plane)),
      history_(folder_.path() / "history.csv") {
  folder_.prepare();
}

void Recorder::add_row(const Moment& moment, const Measurements& measurements) {
  if (grid_.comm().rank() == 0) history_.add(moment, measurements);
  bool due = since_flush_.seconds() > seconds_between_flushes;
  grid_.comm().bcast(due);
  if (due) flush_history();
}

void Recorder::flush_history() {
  folder_.claim();
  grid_.comm().fail_together([&] { history_.flush(); });
  since_flush_ = {};
}

void Recorder::add_snapshot(const Moment& moment, const std::vector<FieldSource>& fields,
                            const PictureContent& picture) {
  flush_history();
  if (!fields.empty()) {
    if (!series_) series_.emplace(folder_.path());
    series_->write(fields, moment);
  }
  if (!plane_) return;
  last_picture_ = folder_.path() / fmt::format("fields_{:08}.png", moment.step);
  write_picture(last_picture_, grid_, picture, *plane_);
}

void Recorder::abandon(const Error& failure) {
  const bool is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
  if (!folder_.is_claimed() && (is_bad_input || folder_.held_results())) return;
  series_.reset();
  try {
    flush_history();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  if (is_bad_input) folder_.roll_back();
}

void Recorder::finish(Summary summary, const Console& console) {
  for (double* seconds : {&summary.setup_seconds, &summary.solve_seconds}) {
    *seconds = grid_.comm().allreduce(*seconds, op::max);
  }
  console.line("done",
               fmt::format("{} {} in {}, {:.0f} MLUP/s",
                           summary.counts_iterations ? summary.iterations : summary.moment.step,
                           summary.counts_iterations ? "iterations" : "steps",
                           format_duration(summary.solve_seconds), summary.mlups(grid_)));
  flush_history();
  grid_.comm().fail_together([&] {
    if (series_) series_->flush();
    if (grid_.comm().rank() == 0)
      detail::replace_file(folder_.path() / "summary.json", summary.json(grid_));
  });
  folder_.commit();
  for (const Measurement& each : summary.measurements) {
    console.line("result", fmt::format("{} = {:.6g}{}{}", each.label(), each.value,
                                       each.unit.empty() ? "" : " ", each.unit));
  }
  console.line("output", folder_.path().string());
  if (!last_picture_.empty()) console.line("picture", last_picture_.string());
}

}  // namespace cartwright::app
