#pragma once

#include <cartwright/error.hpp>
#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/io/checkpoint_values.hpp>
#include <cartwright/solvers/flow_problem.hpp>
#include <cartwright/solvers/lattice_units.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace cartwright {
namespace detail {
struct FlowState;
}

/// Sums over the whole flow. An axis that the grid lacks counts as 1 m.
struct FlowTotals {
  double mass;            ///< kg
  double kinetic_energy;  ///< J
  Point mean_velocity;    ///< over the whole domain, obstacles counting as at rest
  /// m^2, by Darcy's law, if a constant acceleration or two opposite pressures drive the flow.
  std::optional<double> permeability;
};

/// The flow at a point.
struct FlowSample {
  bool is_buried;                          ///< so deep in an obstacle that no fluid is near
  double pressure;                         ///< Pa
  Point velocity = {};                     ///< m/s
  std::optional<double> temperature = {};  ///< if the flow carries heat
};

/// The lattice-Boltzmann method, second order in space. All calls are collective, and give the same
/// bits on any number of ranks.
class FlowSolver {
 public:
  /// The grid's stencil must be D2Q9, D3Q19 or D3Q27, and its cells cubes. Throws an InputError
  /// for a problem that cannot run, such as one with an inlet whose fluid has no way out.
  /// With a goal, it chooses the time step as FlowPlan does, and refuses a steady state that
  /// provably does not exist.
  FlowSolver(const Grid& grid, FlowProblem problem, const Until& until = {});

  /// The same from a plan.
  explicit FlowSolver(FlowPlan plan);
  FlowSolver(FlowSolver&&) noexcept;             ///< A solver can be moved, but not copied.
  FlowSolver& operator=(FlowSolver&&) noexcept;  ///< Takes over the other solver.
  ~FlowSolver();                                 ///< Frees the fields that nothing else holds.

  /// Goes to the goal, and returns `result_warnings()`.
  std::vector<Warning> run();

  /// What is doubtful before the run, such as a flow too fast or too coarse to be stable. Local.
  [[nodiscard]] std::vector<Warning> warnings() const { return plan_.warnings(set_speed_); }

  /// What is doubtful after it: a flow that grew too fast, lost mass or did not become steady.
  [[nodiscard]] std::vector<Warning> result_warnings() const;

  /// Compares the goal's tolerance with `measure_change`, and with how far rounding holds the flow
  /// from its steady state. The latter grows with the steps that it takes, and matters in float.
  Steadiness test_steady();

  /// `run` makes that test at the multiples of this count, and at the last step.
  static constexpr std::int64_t steps_between_tests() { return 100; }

  /// Whether the goal's end or its count of steps is reached. Local.
  [[nodiscard]] bool has_ended() const { return steps_taken() >= plan_.last_step; }

  /// The memory of the fields on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid, const FlowProblem& problem);

  /// The time step, the relaxation time and the other numbers of the lattice. Local.
  [[nodiscard]] const LatticeUnits& units() const { return plan_.units; }

  /// Takes `steps` steps, or as many as are left. Throws an Error that names the step and the place
  /// soon after the flow diverges, or the temperature runs away from those that the problem sets.
  void advance(std::int64_t steps);

  /// Overrides the `depth` and the `tile_bytes` of its passes over memory. The same on all ranks.
  void set_blocking(const Blocking& blocking);

  /// Whether several steps share a pass, so that `advance` is faster by the dozen. They never do on
  /// a GPU, with heat, or with an acceleration that changes in time.
  [[nodiscard]] bool shares_passes() const;

  /// The change that is still to come: a cautious estimate of the relative L2 distance from the
  /// steady state, of the velocity or, if that is farther, of the temperature. It is 1 at most, and
  /// 0 once rounding hides all change. The solver watches the flow from the first call on, and
  /// needs 300 steps for an estimate; how often you call it makes no difference. Throws an
  /// InputError if the problem provably has no steady state.
  double measure_change();

  /// Stores the state, with the caller's `values`. The names "flow.*" are the solver's.
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values = {}) const;

  /// Goes on from a checkpoint of the same problem and time step, and returns its values.
  CheckpointValues read_checkpoint(const std::filesystem::path& path);

  /// Since the time 0, also before a checkpoint. Local.
  [[nodiscard]] std::int64_t steps_taken() const;

  /// The present time, s. Local.
  [[nodiscard]] double time() const;

  /// The sums over the flow. Throws as `advance` does, so results that follow it are finite.
  [[nodiscard]] FlowTotals totals() const;

  /// The highest speed of any cell, m/s.
  [[nodiscard]] double highest_speed() const;

  /// Interpolates to second order, up to faces and the surfaces of obstacles.
  [[nodiscard]] FlowSample sample(Point point) const;

  /// N on each obstacle, by momentum exchange.
  [[nodiscard]] std::vector<Point> forces() const;

  /// W into the fluid through a face that is not open. Throws an InputError without a heat
  /// capacity.
  [[nodiscard]] double heat_flow(Face face) const;

  /// The same from each obstacle.
  [[nodiscard]] std::vector<double> obstacle_heat_flows() const;

  /// That heat flow over what conduction carries through the face's area, across the reference
  /// length and temperature difference. Nothing without a temperature difference.
  [[nodiscard]] std::optional<double> nusselt(Face face) const;

  // These give the present values whenever they are used, and keep the flow's memory alive. Inside
  // obstacles they hold no velocity, the level of the pressure and the mean initial temperature.

  [[nodiscard]] DerivedField<double> velocity() const;     ///< always three components
  [[nodiscard]] DerivedField<double> pressure() const;     ///< Pa
  [[nodiscard]] DerivedField<double> temperature() const;  ///< throws an InputError without heat
  [[nodiscard]] const Field<std::uint8_t>& solid() const;  ///< 1 in obstacles

 private:
  FlowPlan plan_;
  std::shared_ptr<detail::FlowState> state_;
  double set_speed_;  // the highest that the problem sets on the way to the goal, m/s
  double first_mass_;
  Steadiness steadiness_;  // at the last test
};

}  // namespace cartwright
