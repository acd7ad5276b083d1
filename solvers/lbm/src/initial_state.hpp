#pragma once

// A run starts from the equilibrium plus the stress that the velocity's gradient causes; without
// that stress a flow at low viscosity flickers for hundreds of steps. One streaming of the
// equilibrium measures it, across ranks and at boundaries alike.

#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/lattice_units.hpp>

#include "kernels/kernels.hpp"

#include <vector>

namespace cartwright::detail {

/// All calls are collective.
class InitialState {
 public:
  /// Throws an InputError where a formula is not finite.
  InitialState(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units);

  /// The pressure that the populations hold as 0, and the mean temperature.
  [[nodiscard]] double pressure_level() const { return pressure_level_; }
  [[nodiscard]] double temperature_level() const { return temperature_level_; }

  /// Of the fluid cells, in m/s.
  [[nodiscard]] double highest_speed(const FieldView<std::uint8_t>& solid) const;

  /// For a fluid without a velocity, in lattice units. It then emits what a fluid at rest does
  /// under the force, and has no stress. Local.
  void rest_at(std::optional<Field<double>> density) { resting_density_ = std::move(density); }

  /// As a collision at even parity would leave it.
  void emit_equilibrium(const LatticeFields& fields) const;

  /// After that has streamed, and with the force.
  void settle_flow(const LatticeFields& fields) const;

  struct Kernel;

 private:
  [[nodiscard]] Kernel kernel() const;
  [[nodiscard]] double mean(const GridExpression& formula) const;

  Grid grid_;
  LatticeUnits units_;
  std::vector<GridExpression> formulas_;  // the velocity and the pressure
  std::optional<Field<double>> resting_density_;
  double pressure_level_ = 0;
  double temperature_level_ = 0;
};

}  // namespace cartwright::detail
