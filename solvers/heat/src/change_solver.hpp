#pragma once

#include <cartwright/solvers/conjugate_gradients.hpp>

#include "kernels/heat_matrix.hpp"

namespace cartwright::detail {

/// Finds the change of temperature that drains the heat in `residual()`. Collective.
class ChangeSolver : public ConjugateGradients {
 public:
  explicit ChangeSolver(const HeatState& state)
      : ConjugateGradients(state.grid),
        state_(state),
        heat_matrix_(state, /*rate=*/-1),
        capacity_(state.medium.total_capacity()) {}

  /// Takes the walls as they are at the present step. `rate` is that of HeatMatrix.
  void set_rate(double rate) {
    const Geometry& geometry = state_.grid.geometry();
    const double volume = geometry.cell_volume() * static_cast<double>(state_.grid.domain().size());
    // W/K from one end of the domain to the other, the longest way and in the poorest material.
    const double weakest = state_.medium.conductivities().low * volume /
                           std::pow(domain_of(geometry).longest_side(), 2);
    leak_ = rate * capacity_ + state_.wall_conductance();
    heat_matrix_ = HeatMatrix(state_, rate);
    set_matrix(heat_matrix_, leak_ <= 1e-9 * weakest);
  }

  [[nodiscard]] const HeatMatrix& matrix() const { return heat_matrix_; }

  /// W/K that the walls and the storage take if all cells get warmer.
  [[nodiscard]] double leak() const { return leak_; }

 private:
  const HeatState& state_;
  HeatMatrix heat_matrix_;
  double capacity_;  // J/K, of all cells
  double leak_ = 0;
};

}  // namespace cartwright::detail
