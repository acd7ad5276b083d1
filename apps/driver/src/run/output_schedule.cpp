#include "run/output_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright::driver {
namespace {

std::int64_t next_multiple(std::int64_t step, std::int64_t of) { return (step / of + 1) * of; }

}  // namespace

std::int64_t OutputSchedule::next_snapshot_after(std::int64_t step) const {
  if (settings_.every_steps) return next_multiple(step, *settings_.every_steps);
  if (!settings_.every) return std::numeric_limits<std::int64_t>::max();
  // The first step that reaches a multiple of the interval. The steps themselves do not bend to it,
  // so that results do not depend on the output.
  const double every = *settings_.every;
  if (!steps_ || every <= steps_->size()) return step + 1;
  double multiple = std::floor(steps_->time(step) / every);
  while (steps_->steps_to(multiple * every) <= step) ++multiple;
  return steps_->steps_to(multiple * every);
}

bool OutputSchedule::wants_snapshot(const Moment& now) const {
  if (now.step == 0) return settings_.every || settings_.every_steps;
  if (!steps_ && settings_.every)
    return now.time == std::round(now.time / *settings_.every) * *settings_.every;
  return next_snapshot_after(now.step - 1) == now.step;
}

std::int64_t OutputSchedule::next_after(std::int64_t step) const {
  return std::min(next_multiple(step, settings_.history_steps), next_snapshot_after(step));
}

}  // namespace cartwright::driver
