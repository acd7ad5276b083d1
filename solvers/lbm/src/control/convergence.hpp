#pragma once

#include <cartwright/solvers/expression.hpp>

#include "creeping/extrapolation.hpp"
#include "settling.hpp"
#include "trend.hpp"

#include <optional>

namespace cartwright::detail {

/// Follows a flow on its way to the steady state. It looks at steps of its own choice, about forty
/// times while the run grows e times longer, so nothing depends on when it is asked.
class Convergence {
 public:
  // In units of the precision's epsilon. A field that is as steady as it gets jitters by up to 3.
  // Each step drops a part of its change, which left fields 0.02 to 0.5 times their time constant
  // short.
  static constexpr double jitter = 8;
  static constexpr double dropped_in_a_step = 0.15;

  /// Throws an InputError if the problem provably has no steady state. Collective.
  explicit Convergence(FlowState& state);

  /// Goes on from a checkpoint, if that holds one.
  static std::optional<Convergence> restored(FlowState& state, const CheckpointValues& values);
  void store(CheckpointValues& values) const;

  [[nodiscard]] const Settling& settling() const { return settling_; }
  [[nodiscard]] std::int64_t next_step() const { return next_step_; }

  /// After jumps, which it has watched at their own steps.
  void catch_up(std::int64_t step);

  /// Takes the velocity before and after the step to `next_step`. Their mean is free of the
  /// lattice's mode that alternates from step to step, which nothing damps. Collective.
  void observe(FlowState& state, const Sketch& before, const Sketch& after);

  /// In place of that, for a flow that jumps. Local.
  void observe(const Extrapolation::Progress& progress);

  /// The two distances of `FlowSolver::test_steady`.
  [[nodiscard]] double change_to_come() const { return change_to_come_; }
  [[nodiscard]] double rounding_error() const { return rounding_error_; }

 private:
  struct Scale;

  [[nodiscard]] Scale scale_of_flow(double speed, double noise, double kelvins) const;
  void judge(const FlowState& state, const Trend& trend, const Sketch& sketch, const Scale& scale,
             double slowest);

  Settling settling_;
  Trend flow_;
  Trend heat_;
  std::int64_t next_step_;
  std::int64_t driven_until_ = 0;  // the last step at which formulas had much change before them
  double highest_speed_ = 0;
  Interval temperatures_;  // all that were seen
  double change_to_come_;
  double rounding_error_ = 0;
};

}  // namespace cartwright::detail
