#pragma once

#include <cstdint>
#include <optional>

namespace cartwright {

/// Equal steps. A step's time is computed, never summed, so it does not drift.
class TimeSteps {
 public:
  /// With an `end`, the last step is shortened to hit it exactly. The steps begin at `first_time`,
  /// which `first_step` others have reached.
  explicit TimeSteps(double size, std::optional<double> end = {}, std::int64_t first_step = 0,
                     double first_time = 0);

  /// The fewest equal steps of at most `longest` that hit `end`.
  static TimeSteps dividing(double end, double longest);

  /// Steps of this size to a new `end`, for a run that has reached `time` after `steps`. Unless its
  /// last step was shortened, their times stay what they were.
  [[nodiscard]] TimeSteps resumed(std::int64_t steps, double time, std::optional<double> end) const;

  /// Of all steps but a shortened last one, s.
  [[nodiscard]] double size() const { return size_; }

  /// The time at which they stop, if any.
  [[nodiscard]] std::optional<double> end() const { return end_; }

  /// How many others came before them.
  [[nodiscard]] std::int64_t first_step() const { return first_step_; }

  /// The time at which they begin.
  [[nodiscard]] double first_time() const { return first_time_; }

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
  std::optional<double> end_;
  std::int64_t first_step_;
  double first_time_;
  std::int64_t count_;
};

}  // namespace cartwright
