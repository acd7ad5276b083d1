#pragma once

#include <cartwright/io/checkpoint_values.hpp>

#include "change_solver.hpp"

namespace cartwright::detail {

/// Brings a temperature to the steady state of the formulas as they are set. Collective.
///
/// It works in passes. Each finds a change and keeps it apart from the temperature until its end,
/// so a second pass resolves flows that the rounding of the temperature would hide.
class SteadySolve {
 public:
  SteadySolve(const HeatState& state, Vector temperature);

  static double bytes_per_rank(const Grid& grid);

  /// After an exception from `on_iteration`, another call goes on from there.
  SteadyState solve(double tolerance, const std::function<void(const SteadyState&)>& on_iteration);

  /// By wall, the W that the last change carried and the temperature does not show.
  [[nodiscard]] const std::map<Face, double>& flows_below_rounding() const { return lost_flows_; }

  // For a checkpoint, beside the temperature.

  [[nodiscard]] std::vector<AnyField> fields();
  void store(CheckpointValues& values);
  void restore(const CheckpointValues& values);

 private:
  void find_yardstick();
  void begin_pass();
  void end_pass();

  /// Of the temperature with the change, from the norm of its residual. The heat balance is left
  /// out unless that is within `tolerance`.
  double measure(double norm, double tolerance);

  const HeatState& state_;
  Vector temperature_;
  Vector change_;
  ChangeSolver solver_;
  double level_ = 0;      // the best uniform temperature
  double yardstick_ = 0;  // for the norm of a residual
  std::map<Face, double> lost_flows_;

  std::int64_t iterations_ = 0;
  std::int64_t pass_began_at_ = -1;  // between passes
  double first_norm_ = 0;            // in this pass
  double norm_ = 0;
  double last_pass_ = HUGE_VAL;  // its measure
};

}  // namespace cartwright::detail
