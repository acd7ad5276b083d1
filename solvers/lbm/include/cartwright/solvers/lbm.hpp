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
  double porosity;  ///< the share of the cells that are fluid, with bodies that sweep
  /// That of the fluid on a path between two openings, or around a periodic axis along which it is
  /// accelerated. Nothing without obstacles, or if the domain could have no such path.
  std::optional<double> connected_porosity;
};

/// The flow at a point.
struct FlowSample {
  bool is_buried;                          ///< so deep in an obstacle that no fluid is near
  double pressure;                         ///< Pa
  Point velocity = {};                     ///< m/s
  std::optional<double> temperature = {};  ///< if the flow carries heat
  bool is_in_conductor = false;            ///< so that it has a temperature even if it is buried
};

/// What the fluid does to an obstacle.
struct Load {
  Point force;   ///< N
  Point torque;  ///< N m, about its center of rotation or else the origin
};

/// The same since `FlowProblem::average_from`. All is NaN before that time.
struct MeanLoad {
  Load mean;         ///< over that time
  Point rms_force;   ///< N, about the mean
  double frequency;  ///< 1/s at which the force along y swings; 0 until it has done so four times
};

/// The flow through an opening.
struct OpeningFlow {
  double flow_rate;                        ///< m^3/s into the domain
  double mean_pressure;                    ///< Pa, over its open part
  std::optional<double> bulk_temperature;  ///< weighed by the flow, if that carries heat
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

  /// The memory of the fields on the fullest rank. `vorticity` takes one more. It estimates the
  /// fluid from a sample of the cells.
  static double bytes_per_rank(const FlowPlan& plan, bool with_vorticity = false);

  /// The work of each cell, for `balanced`. Cells without work send nothing to other ranks.
  static Field<float> work_of_cells(const Grid& grid, const FlowProblem& problem);

  /// Which cells have populations. Local.
  [[nodiscard]] Stored stored() const;

  /// The time step, the relaxation time and the other numbers of the lattice. Local.
  [[nodiscard]] const LatticeUnits& units() const { return plan_.units; }

  /// Takes `steps` steps, or as many as are left. Throws an Error that names the step and the place
  /// soon after the flow diverges, or fills with noise from cell to cell.
  void advance(std::int64_t steps);

  /// Overrides the `depth` and the `tile_bytes` of its passes over memory. The same on all ranks.
  void set_blocking(const Blocking& blocking);

  /// Whether several steps share a pass, so that `advance` is faster by the dozen. They never do on
  /// a GPU, where only the fluid is stored, or with an acceleration that changes in time.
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

  /// On each obstacle, by momentum exchange.
  [[nodiscard]] std::vector<Load> loads() const;

  /// Their forces alone.
  [[nodiscard]] std::vector<Point> forces() const;

  /// Their averages. Throws an InputError unless the problem asks for those. Local.
  [[nodiscard]] std::vector<MeanLoad> mean_loads() const;

  /// Whether that obstacle moves through the cells, and not just along its own surface. Local.
  [[nodiscard]] bool sweeps(std::size_t obstacle) const;

  /// Throws an InputError unless fluid can cross the face.
  [[nodiscard]] OpeningFlow opening(Face face) const;

  /// W into the domain through a face that is not open. Throws an InputError without a heat
  /// capacity.
  [[nodiscard]] double heat_flow(Face face) const;

  /// The same from each obstacle that has a temperature; 0 for the others.
  [[nodiscard]] std::vector<double> obstacle_heat_flows() const;

  /// The heat solver's results for each obstacle that conducts or has a temperature.
  [[nodiscard]] std::vector<MaterialResult> obstacle_materials() const;

  /// J in the fluid and in the obstacles that conduct, above the temperature 0.
  [[nodiscard]] double stored_heat() const;

  /// That heat flow over what conduction carries through the face's area, across the reference
  /// length and temperature difference. Nothing without a temperature difference.
  [[nodiscard]] std::optional<double> nusselt(Face face) const;

  // These give the present values whenever they are used, and keep the flow's memory alive. Inside
  // obstacles at rest they hold no velocity and the level of the pressure.

  [[nodiscard]] DerivedField<double> velocity() const;   ///< always three components
  [[nodiscard]] DerivedField<double> pressure() const;   ///< Pa
  [[nodiscard]] DerivedField<double> vorticity() const;  ///< 1/s, always three components

  /// In the same way. Cells wholly within obstacles that do not conduct get `unsolved`, or by
  /// default the mean initial temperature. Throws an InputError without heat.
  [[nodiscard]] DerivedField<double> temperature(std::optional<double> unsolved = {}) const;

  // These are NaN before `FlowProblem::average_from`, and throw an InputError without it.

  [[nodiscard]] DerivedField<double> average_velocity() const;  ///< m/s
  [[nodiscard]] DerivedField<double> average_pressure() const;  ///< Pa
  [[nodiscard]] DerivedField<double> rms_velocity() const;  ///< of each component, about its mean

  /// 1 in obstacles, where they are at the time of the call. Local.
  [[nodiscard]] const Field<std::uint8_t>& solid() const;

 private:
  FlowPlan plan_;
  std::shared_ptr<detail::FlowState> state_;
  double set_speed_;  // the highest that the problem sets on the way to the goal, m/s
  double first_mass_;
  Steadiness steadiness_;  // at the last test
};

}  // namespace cartwright
