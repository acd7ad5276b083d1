#include <cartwright/solvers/time_steps.hpp>

#include <cartwright/error.hpp>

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

TimeSteps::TimeSteps(double size, std::optional<double> end)
    : size_(size), end_(end.value_or(HUGE_VAL)), count_(endless) {
  if (!(size > 0 && std::isfinite(size))) {
    throw InputError(fmt::format("a time step must be positive and finite, not {}", size), "step");
  }
  if (!end) return;
  if (!(*end >= 0 && *end / size <= most_steps)) {
    throw InputError(
        fmt::format("with steps of {:g} s the end must lie from 0 to {:g} s, not at {}", size,
                    most_steps * size, *end),
        "end");
  }
  count_ = steps_to(*end);
}

TimeSteps TimeSteps::dividing(double end, double longest) {
  const std::int64_t count = TimeSteps(longest, end).count();
  return TimeSteps(count == 0 ? longest : end / static_cast<double>(count), end);
}

double TimeSteps::time(std::int64_t steps) const {
  return steps >= count_ ? end_ : static_cast<double>(steps) * size_;
}

double TimeSteps::size_after(std::int64_t steps) const {
  return steps + 1 == count_ ? std::min(size_, end_ - time(steps)) : size_;
}

std::int64_t TimeSteps::steps_to(double time) const {
  const double steps = std::ceil(time / size_ * (1 - rounding));
  return steps > most_steps ? endless : static_cast<std::int64_t>(steps);
}

}  // namespace cartwright
