#pragma once

#include <cstdint>
#include <optional>

namespace cartwright {

/// Equal steps from time 0. A step's time is computed, never summed, so it does not drift.
class TimeSteps {
 public:
  /// With an `end`, the last step is shortened to hit it exactly.
  explicit TimeSteps(double size, std::optional<double> end = {});

  /// The fewest equal steps of at most `longest` that hit `end`.
  static TimeSteps dividing(double end, double longest);

  [[nodiscard]] double size() const { return size_; }

  /// The number of steps up to the end; without one, the largest integer.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// The time after `steps` steps.
  [[nodiscard]] double time(std::int64_t steps) const;

  /// The size of the step that follows `steps` steps.
  [[nodiscard]] double size_after(std::int64_t steps) const;

  /// The fewest steps that reach `time`, within rounding.
  [[nodiscard]] std::int64_t steps_to(double time) const;

 private:
  double size_;
  double end_;
  std::int64_t count_;
};

}  // namespace cartwright
