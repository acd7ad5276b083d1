#pragma once

#include <cartwright/io/checkpoint_values.hpp>

#include "bodies.hpp"
#include "change_solver.hpp"

namespace cartwright::detail {

/// Brings a temperature to the steady state of the formulas as they are set. Collective.
///
/// It works in passes. Each finds a change and keeps it apart from the temperature until its end,
/// so a second pass resolves flows that the rounding of the temperature would hide.
///
/// If the problem is not linear, each pass is a step of Newton's method.
class SteadySolve {
 public:
  using OnIteration = std::function<void(const SteadyState&)>;

  SteadySolve(const HeatState& state, Vector temperature);

  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem);

  /// After an exception from `on_iteration`, another call goes on from there.
  SteadyState solve(double tolerance, const OnIteration& on_iteration);

  /// By surface, the W that the last change carried and the temperature does not show.
  [[nodiscard]] const std::vector<double>& flows_below_rounding() const { return lost_flows_; }

  // For a checkpoint, beside the temperature.

  [[nodiscard]] std::vector<AnyField> fields();
  void store(CheckpointValues& values);
  void restore(const CheckpointValues& values);

 private:
  void find_level();
  void find_yardstick();
  void write_residual(const Vector& out, const Vector& at) const;
  void take_out_surplus(const Vector& inflow) const;

  /// Both give the measure that they reach.
  double take_passes(double target, const OnIteration& on_iteration);
  double take_newton_passes(double target, const OnIteration& on_iteration);

  void begin_pass();
  void end_pass();

  /// Ends a pass whose change was large. False if such passes have stopped gaining.
  bool go_on_from_change();

  /// Gives each floating body the heat that it had at first.
  void restore_heat() const;

  /// The largest change over what `target` allows.
  [[nodiscard]] double size_of_change(double target) const;

  /// Of the temperature with the change, from the norm of its residual. The heat balance is left
  /// out unless that is within `tolerance`.
  double measure(double norm, double tolerance);

  const HeatState& state_;
  Vector temperature_;
  Vector change_;
  ChangeSolver solver_;
  const FloatingBodies& bodies_;
  bool is_linear_;
  std::vector<double> first_heats_;  // the bodies' mean contents
  double surplus_ = 0;               // W that the formulas' errors leave in them
  Interval bounds_;                  // which no steady temperature passes
  double level_ = 0;                 // the best uniform temperature
  double yardstick_ = 0;             // for the norm of a residual
  std::vector<double> lost_flows_;

  std::int64_t iterations_ = 0;
  std::int64_t pass_began_at_ = -1;  // between passes
  double first_norm_ = 0;            // in this pass
  double norm_ = 0;
  double last_pass_ = HUGE_VAL;  // its measure

  // Of the passes with a large change.
  double last_change_ = HUGE_VAL;
  double least_change_ = HUGE_VAL;
  std::int64_t idle_passes_ = 0;  // since that
  double damping_ = 1;
};

}  // namespace cartwright::detail
