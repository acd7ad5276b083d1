#pragma once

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

/// An axis that the grid lacks counts as 1 m.
struct FlowTotals {
  double mass;            ///< kg
  double kinetic_energy;  ///< J
  Point mean_velocity;    ///< over the whole domain, obstacles counting as at rest
  /// m^2, by Darcy's law, if a constant acceleration or two opposite pressures drive the flow.
  std::optional<double> permeability;
};

struct FlowSample {
  bool is_buried;  ///< so deep in an obstacle that no fluid is near
  double pressure;
  Point velocity = {};
  std::optional<double> temperature = {};
};

/// The lattice-Boltzmann method, second order in space. All calls are collective, and give the same
/// bits on any number of ranks.
class FlowSolver {
 public:
  /// The grid's stencil must be D2Q9, D3Q19 or D3Q27, and its cells cubes. Throws an InputError
  /// for a problem that cannot run, such as one with an inlet whose fluid has no way out.
  FlowSolver(const Grid& grid, FlowProblem problem);
  FlowSolver(FlowSolver&&) noexcept;
  FlowSolver& operator=(FlowSolver&&) noexcept;
  ~FlowSolver();

  /// The memory of the fields on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid, const FlowProblem& problem);

  [[nodiscard]] const LatticeUnits& units() const;

  /// The highest speed, m/s, that the problem sets at the start and on the faces at times up to
  /// `end`. Throws an InputError if it is too high for the lattice, or a formula is not finite.
  [[nodiscard]] double highest_set_speed(double end) const;

  /// Throws an Error that names the step and the place soon after the flow diverges, or the
  /// temperature runs away from those that the problem sets.
  void advance(std::int64_t steps);

  /// The change that is still to come: a cautious estimate of the relative L2 distance from the
  /// steady state, of the velocity or, if that is farther, of the temperature. It is 1 at most, and
  /// 0 once rounding hides all change. The solver watches the flow from the first call on, and
  /// needs 300 steps for an estimate; how often you call it makes no difference. Throws an
  /// InputError if the problem provably has no steady state.
  double measure_change();

  /// About how far rounding holds the flow from its exact steady state, by the same measure. It
  /// grows with the steps that the flow takes to settle, and matters in float.
  [[nodiscard]] double rounding_error() const;

  /// Stores the state, with the caller's `values`. The names "flow.*" are the solver's.
  void write_checkpoint(const std::filesystem::path& path, CheckpointValues values = {}) const;

  /// Goes on from a checkpoint of the same problem, and returns its values.
  CheckpointValues read_checkpoint(const std::filesystem::path& path);

  [[nodiscard]] std::int64_t steps_taken() const;
  [[nodiscard]] double time() const;

  /// Throws as `advance` does, so results that follow it are finite.
  [[nodiscard]] FlowTotals totals() const;

  /// The highest speed of any cell, m/s.
  [[nodiscard]] double highest_speed() const;

  /// Interpolates to second order, up to faces and the surfaces of obstacles.
  [[nodiscard]] FlowSample sample(Point point) const;

  /// N on each obstacle, by momentum exchange.
  [[nodiscard]] std::vector<Point> forces() const;

  /// W into the fluid through a face that is not open, and from each obstacle. They throw an
  /// InputError without a heat capacity.
  [[nodiscard]] double heat_flow(Face face) const;
  [[nodiscard]] std::vector<double> obstacle_heat_flows() const;

  /// That heat flow over what conduction carries through the face's area, across the reference
  /// length and temperature difference. Nothing without a temperature difference.
  [[nodiscard]] std::optional<double> nusselt(Face face) const;

  // These give the present values whenever they are used, and keep the flow's memory alive. Inside
  // obstacles they hold no velocity, the level of the pressure and the mean initial temperature.

  [[nodiscard]] DerivedField<double> velocity() const;  ///< always three components
  [[nodiscard]] DerivedField<double> pressure() const;
  [[nodiscard]] DerivedField<double> temperature() const;
  [[nodiscard]] const Field<std::uint8_t>& solid() const;  ///< 1 in obstacles

 private:
  std::shared_ptr<detail::FlowState> state_;
};

}  // namespace cartwright
