#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/flow_problem.hpp>

#include <optional>
#include <string>
#include <vector>

namespace cartwright {

/// How a flow problem maps onto the lattice, where a cell, a step and the density are 1.
struct LatticeUnits {
  static constexpr double sound_speed = 0.57735026918962576;
  static constexpr double highest_velocity = 0.4;

  /// Throws an InputError, with a setting that would work, unless the lattice can take the problem.
  /// Local.
  LatticeUnits(const Grid& grid, const FlowProblem& problem);

  double spacing;    ///< m
  double time_step;  ///< s
  double tau;
  std::optional<double> reference_velocity;  ///< in cells a step
  std::optional<double> reynolds;
  std::optional<double> thermal_tau;
  double ramp = 0;  ///< s; 0 if it acts on no opening

  double velocity;  ///< m/s of one cell a step
  double pressure;  ///< Pa of one unit of density

  /// "set lattice.velocity to 0.05", or the tau, that multiplies the time step by about `factor`.
  [[nodiscard]] std::string setting_for(double factor) const;

  /// Throws an InputError at `setting` if `speed`, in m/s, is above the highest lattice velocity.
  void check_speed(double speed, const std::string& setting) const;

 private:
  bool follows_tau_;
};

/// A reason to keep the time step short, beside the speed of the flow.
struct StepBound {
  double advised;     ///< s
  double tolerated;   ///< s; with a longer step the results are likely to be wrong
  std::string cause;  ///< such as "the viscosity"
};

/// The lattice's fluid is slightly compressible, and the less so the shorter the step. These bounds
/// keep it from showing. `duration` is the time in which the flow's course matters, and 0 if only
/// its steady state does. Local.
std::vector<StepBound> step_bounds(const Grid& grid, const FlowProblem& problem, double duration);

/// The problem's lattice velocity, or a lower one if those bounds advise it. Local.
double advised_lattice_velocity(const Grid& grid, const FlowProblem& problem, double duration);

}  // namespace cartwright
