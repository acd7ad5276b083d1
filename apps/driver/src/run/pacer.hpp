#pragma once

#include <cartwright/grid/grid.hpp>

#include <cartwright/driver/job.hpp>

namespace cartwright::driver {

/// Decides by the clock and by signals when a run pauses, writes a checkpoint and stops.
class Pacer {
 public:
  struct Decision {
    bool wants_checkpoint;
    std::optional<std::string> stopped_by;
  };

  Pacer(const Job& job, const Grid& grid, double bytes_per_rank);

  /// The step at which to ask for the next decision, which is a fraction of a second away unless
  /// `least_steps` take longer.
  [[nodiscard]] std::int64_t next_pause(std::int64_t step, std::int64_t least_steps) const;

  /// The same on all ranks. A stop may have to wait `snapshot_seconds` for a snapshot. Collective.
  Decision decide(std::int64_t step, double snapshot_seconds = 0);

  void note_steps(std::int64_t steps, double seconds);
  void note_checkpoint(double seconds);

 private:
  const Job& job_;
  Communicator comm_;
  double checkpoint_seconds_;
  double own_step_seconds_ = 0;
  double step_seconds_ = 0;  // as the ranks have agreed; 0 before the first steps
  double longest_stretch_ = 0;
  Stopwatch since_pause_;
  Stopwatch since_checkpoint_;
};

}  // namespace cartwright::driver
