#pragma once

#include "conjugate_gradients.hpp"

namespace cartwright::detail {

/// TR-BDF2 (Bank et al., 1985): the trapezoidal rule over a part of the step, then a backward
/// difference over the whole. It is second order and L-stable, and both stages have one matrix.
class ImplicitSteps {
 public:
  explicit ImplicitSteps(HeatState& state);

  static double bytes_per_rank(const Grid& grid);

  /// Takes the next of `steps`.
  void take(const TimeSteps& steps);

  [[nodiscard]] std::int64_t iterations() const { return iterations_; }
  void set_iterations(std::int64_t iterations) { iterations_ = iterations; }

 private:
  /// Sets the temperature to the one at `time` whose net inflow, plus `share` of the carried one,
  /// is what its change stores at `rate`.
  void solve_stage(double time, double rate, double share);

  HeatState& state_;
  ConjugateGradients solver_;
  Vector carried_;  // net inflows from earlier in the step
  double rate_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace cartwright::detail
