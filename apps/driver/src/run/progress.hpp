#pragma once

#include <cartwright/driver/job.hpp>

#include <string>

namespace cartwright::driver {

/// "42 s", "3 min 20 s", "2 h 5 min"
std::string format_duration(double seconds);

/// A status on standard error: one line that a terminal redraws, or else plain lines, ever rarer.
class Progress {
 public:
  explicit Progress(bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `share` is how much of the work is done, from 0 to 1.
  void update(const std::string& position, double share, double cell_updates);

 private:
  bool shown_;
  bool on_terminal_;
  Stopwatch clock_;
  double next_seconds_;
};

}  // namespace cartwright::driver
