#pragma once

#include <cartwright/io/hdf5.hpp>
#include <cartwright/solvers/time_steps.hpp>

#include <cartwright/driver/settings.hpp>

namespace cartwright::driver {

/// At which steps a run writes.
class OutputSchedule {
 public:
  /// Steps that choose their size are not given, and end on the multiples of `every` themselves.
  OutputSchedule(OutputSettings settings, const std::optional<TimeSteps>& steps)
      : settings_(std::move(settings)), steps_(steps) {}

  [[nodiscard]] bool wants_row(std::int64_t step) const {
    return step % settings_.history_steps == 0;
  }
  [[nodiscard]] bool wants_snapshot(const Moment& now) const;

  /// The first step after `step` that wants either.
  [[nodiscard]] std::int64_t next_after(std::int64_t step) const;

 private:
  [[nodiscard]] std::int64_t next_snapshot_after(std::int64_t step) const;

  OutputSettings settings_;
  std::optional<TimeSteps> steps_;
};

}  // namespace cartwright::driver
