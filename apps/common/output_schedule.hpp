#pragma once

#include <cartwright/solvers/time_steps.hpp>

#include "common/settings.hpp"

namespace cartwright::app {

/// At which steps a run writes.
class OutputSchedule {
 public:
  OutputSchedule(OutputSettings settings, const TimeSteps& steps)
      : settings_(std::move(settings)), steps_(steps) {}

  [[nodiscard]] bool wants_row(std::int64_t step) const {
    return step % settings_.history_steps == 0;
  }
  [[nodiscard]] bool wants_snapshot(std::int64_t step) const;

  /// The first step after `step` that wants either.
  [[nodiscard]] std::int64_t next_after(std::int64_t step) const;

 private:
  [[nodiscard]] std::int64_t next_snapshot_after(std::int64_t step) const;

  OutputSettings settings_;
  TimeSteps steps_;
};

}  // namespace cartwright::app
