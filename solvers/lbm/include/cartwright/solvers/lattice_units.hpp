#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/io/checkpoint_values.hpp>
#include <cartwright/solvers/flow_problem.hpp>
#include <cartwright/solvers/until.hpp>

#include <optional>
#include <string>
#include <vector>

namespace cartwright {

/// How a flow problem maps onto the lattice, where a cell, a step and the density are 1.
struct LatticeUnits {
  static constexpr double sound_speed = 0.57735026918962576;  ///< in cells a step
  static constexpr double highest_velocity = 0.4;             ///< above it the method fails
  static constexpr double default_velocity = 0.05;            ///< of `LatticeModel::velocity`

  /// Throws an InputError, with a setting that would work, unless the lattice can take the problem.
  /// Local.
  LatticeUnits(const Grid& grid, const FlowProblem& problem);

  double spacing;                            ///< m
  double time_step;                          ///< s
  double tau;                                ///< the relaxation time, in steps
  std::optional<double> reference_velocity;  ///< in cells a step
  std::optional<double> reynolds;            ///< of the reference velocity and length
  double ramp = 0;                           ///< s; 0 if it acts on nothing
  /// The share of the way to its pressure that a quiet outlet goes in a step; 0 if none is quiet.
  double outlet_rate = 0;
  /// Whether the obstacles' walls begin with the initial flow's velocity, and lose it in the ramp.
  bool softens_obstacles = false;
  /// Whether bodies that are towed through fluid at rest take hold of it only in the ramp.
  bool softens_towing = false;

  double velocity;  ///< m/s of one cell a step
  double pressure;  ///< Pa of one unit of density

  /// Advice such as "set LatticeModel::velocity to 0.05", with the velocity or the tau that
  /// multiplies the time step by about `factor`.
  [[nodiscard]] std::string setting_for(double factor) const;

  /// The same for a time step at which `speed`, in m/s, is safely slow.
  [[nodiscard]] std::string setting_for_speed(double speed) const;

  /// Throws an InputError at `setting` if `speed`, in m/s, is above the highest lattice velocity.
  void check_speed(double speed, const std::string& setting) const;

 private:
  bool follows_tau_;
};

/// A flow problem with its goal and the time step that they call for. It holds no field, so a case
/// too large for this machine can be planned too. All calls are local.
struct FlowPlan {
  /// The lattice's fluid is slightly compressible, and the less so the shorter the step. Unless the
  /// problem sets a lattice velocity or a tau, the plan takes a step short enough to keep that from
  /// showing on the way to `goal`. Without a goal it takes the default lattice velocity. The steady
  /// flow through a porous sample needs no reference velocity either. A run that
  /// goes on from a checkpoint passes its values as `restarted`, and keeps its step and its
  /// methods. Unless the problem names a collision, the plan takes one that is stable at its
  /// speeds.
  FlowPlan(const Grid& on, FlowProblem given, const Until& goal,
           const CheckpointValues& restarted = {});

  /// What is doubtful about the run, if the highest speed that the problem sets is `speed`, m/s.
  [[nodiscard]] std::vector<Warning> warnings(double speed) const;

  /// Whether obstacles that conduct take their steady temperatures at once. They do on the way to
  /// a steady state that owes nothing to the heat that they store.
  [[nodiscard]] bool hurries_solids() const;

  Grid grid;    ///< as given
  Until until;  ///< as given
  /// The share of the fluid's density that `problem` keeps, with the same forces and dynamic
  /// viscosity. It is 1 but for the steady flow through a sample that has no reference velocity or
  /// tau, which is thus made to creep however hard it is driven.
  double inertia;
  FlowProblem problem;     ///< with the lattice velocity and the collision that were chosen
  LatticeUnits units;      ///< of that problem
  std::int64_t last_step;  ///< the first that reaches the goal's end, or the largest integer

  /// Whether the flow takes short cuts to its steady state, so that the steps on the way are not
  /// its course in time. It does if the goal has no `end`, there are obstacles, the Reynolds number
  /// is at most 1 or not given, and the problem has no heat, moving body, averages or formula in t.
  bool hurries;
};

}  // namespace cartwright
