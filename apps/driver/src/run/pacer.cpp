#include "run/pacer.hpp"

#include <algorithm>
#include <utility>

namespace cartwright::driver {
namespace {

constexpr double seconds_between_pauses = 0.2;  // Open MPI kills a second after SIGTERM
constexpr double most_steps_between_pauses = 1e6;
constexpr double minutes_between_checkpoints = 30;   // unless the case says otherwise
constexpr double bytes_per_second_and_node = 100e6;  // until a checkpoint has been timed

/// For the launcher's start and the end of the job, which no rank's clock sees.
double margin_of(double limit) { return std::min({limit / 4, 1 + limit / 50, 60.0}); }

}  // namespace

Pacer::Pacer(const Job& job, const Grid& grid, double bytes_per_rank)
    : job_(job),
      comm_(grid.comm()),
      checkpoint_seconds_(std::min(
          bytes_per_rank * comm_.size() / grid.machine().nodes() / bytes_per_second_and_node,
          60 * job.options.max_minutes.value_or(0) / 8)) {}

std::int64_t Pacer::next_pause(std::int64_t step, std::int64_t least_steps) const {
  const double fitting = step_seconds_ > 0 ? std::min(seconds_between_pauses / step_seconds_,
                                                      most_steps_between_pauses)
                                           : 0;
  const std::int64_t next = step + std::max(least_steps, static_cast<std::int64_t>(fitting));
  const std::optional<std::int64_t>& every = job_.checkpoints.every_steps;
  return every ? std::min(next, (step / *every + 1) * *every) : next;
}

Pacer::Decision Pacer::decide(std::int64_t step, double snapshot_seconds) {
  longest_stretch_ = std::max(longest_stretch_, std::exchange(since_pause_, {}).seconds());
  const double earliest_end = job_.since_start.seconds() + 1.5 * longest_stretch_ +
                              2 * (snapshot_seconds + checkpoint_seconds_);
  std::vector<double> slowest{own_step_seconds_, since_checkpoint_.seconds(), earliest_end};
  comm_.allreduce(slowest, slowest, op::max);
  step_seconds_ = slowest[0];

  Decision decision{false, job_.signals->received(comm_)};
  // Some steps are always taken, so that a job that requeues itself gets on.
  if (step_seconds_ == 0) return decision;
  const std::optional<double>& minutes = job_.options.max_minutes;
  if (!decision.stopped_by && minutes && slowest[2] > 60 * *minutes - margin_of(60 * *minutes))
    decision.stopped_by = "--max-minutes";
  decision.wants_checkpoint =
      (job_.checkpoints.every_steps && step % *job_.checkpoints.every_steps == 0) ||
      slowest[1] >= 60 * job_.checkpoints.every_minutes.value_or(minutes_between_checkpoints);
  return decision;
}

void Pacer::note_steps(std::int64_t steps, double seconds) {
  own_step_seconds_ = std::max(seconds, 1e-9) / static_cast<double>(steps);
}

void Pacer::note_checkpoint(double seconds) {
  checkpoint_seconds_ = seconds;
  since_checkpoint_ = since_pause_ = {};
}

}  // namespace cartwright::driver
