#pragma once

#include <cartwright/io/checkpoint_values.hpp>

#include "kernels/sketch.hpp"

#include <cstdint>
#include <deque>
#include <string>

namespace cartwright::detail {

/// The last few states of a field, and where they are heading. Sizes are root mean squares.
class Trend {
 public:
  using State = std::array<double, sketch_sums>;

  void add(std::int64_t step, const State& state);

  [[nodiscard]] bool is_known() const { return samples_.size() >= 3; }
  [[nodiscard]] double size() const;

  /// The later half of the samples begins here.
  [[nodiscard]] std::int64_t recent_step() const { return middle().step; }

  /// The farthest that the field has been from its present state since then.
  [[nodiscard]] double recent_change() const;

  /// The change that is still to come. A slow mode can hide under a fast one, so all of the recent
  /// change is taken to die away with a time constant of `slowest` steps, unless it is seen to be
  /// slower yet.
  [[nodiscard]] double change_to_come(double slowest) const;

  void store(CheckpointValues& values, const std::string& name) const;
  void restore(const CheckpointValues& values, const std::string& name);

 private:
  struct Sample {
    std::int64_t step;
    State state;
  };

  [[nodiscard]] const Sample& middle() const { return samples_[samples_.size() / 2]; }
  [[nodiscard]] double observed_time_constant() const;

  std::deque<Sample> samples_;
};

}  // namespace cartwright::detail
