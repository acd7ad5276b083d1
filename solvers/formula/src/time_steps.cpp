#include <cartwright/solvers/time_steps.hpp>

#include <cartwright/error.hpp>
#include <cartwright/solvers/until.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright {
namespace {

constexpr double most_steps = 1e15;  // every count up to here is exact in a double
constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

// 0.3 / 0.1 is three steps, whichever way it rounds.
constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();

}  // namespace

TimeSteps::TimeSteps(double size, std::optional<double> end, std::int64_t first_step,
                     double first_time)
    : size_(size), end_(end), first_step_(first_step), first_time_(first_time), count_(endless) {
  if (!(size > 0 && std::isfinite(size))) {
    throw InputError(fmt::format("a time step must be positive and finite, not {}", size), "step");
  }
  if (!end) return;
  if (!(*end >= first_time && *end / size <= most_steps)) {
    throw InputError(
        fmt::format("with steps of {:g} s the end must lie from {} to {:g} s, not at {}", size,
                    first_time, most_steps * size, *end),
        "end");
  }
  count_ = steps_to(*end);
}

TimeSteps TimeSteps::dividing(double end, double longest) {
  const std::int64_t count = TimeSteps(longest, end).count();
  return TimeSteps(count == 0 ? longest : end / static_cast<double>(count), end);
}

TimeSteps TimeSteps::resumed(std::int64_t steps, double time, std::optional<double> end) const {
  if (end && *end < time * (1 - rounding)) {
    throw InputError(
        fmt::format("the run has reached t = {} s; give that or a later end, not {}", time, *end),
        "end");
  }
  const double planned = TimeSteps(size_, {}, first_step_, first_time_).time(steps);
  if (std::abs(planned - time) <= rounding * time)
    return TimeSteps(size_, end, first_step_, first_time_);
  return TimeSteps(size_, end, steps, std::min(time, end.value_or(time)));
}

double TimeSteps::time(std::int64_t steps) const {
  if (end_ && steps >= count_) return *end_;
  return first_time_ + static_cast<double>(steps - first_step_) * size_;
}

double TimeSteps::size_after(std::int64_t steps) const {
  if (!end_ || steps + 1 != count_) return size_;
  // One that is short only by rounding stays whole, so that a run can go on from it to the same
  // bits.
  const double left = *end_ - time(steps);
  return left < size_ - rounding * *end_ ? left : size_;
}

std::int64_t TimeSteps::steps_to(double time) const {
  const double steps = std::ceil(time / size_ * (1 - rounding) - first_time_ / size_);
  if (steps > most_steps) return endless;
  return first_step_ + static_cast<std::int64_t>(std::max(steps, 0.0));
}

std::int64_t Until::last_step(const std::optional<TimeSteps>& planned) const {
  return std::min(planned ? planned->count() : endless, steps.value_or(endless));
}

void Until::check() const {
  if ((has_end() || steady) && steps.value_or(0) >= 0 && steady.value_or(1) > 0) return;
  throw InputError(
      "say when to stop: give Until::end, Until::steps from 0 on, or Until::steady above 0",
      "Until");
}

double rounded_down(double value, int digits) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - (digits - 1));
  return std::floor(value / unit + 1e-9) * unit;
}

}  // namespace cartwright
