#pragma once

#include <cartwright/solvers/conjugate_gradients.hpp>

#include "kernels/heat_matrix.hpp"
#include "tangent.hpp"

namespace cartwright::detail {

/// Finds the change of temperature that drains the heat in `residual()`. Collective.
class ChangeSolver : public ConjugateGradients {
 public:
  explicit ChangeSolver(const HeatState& state);

  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem);

  /// With the arguments of HeatMatrix.
  void set_up(double rate, const Vector& at, const Vector* uptake = nullptr);

  /// As `solve`, which is right only if the conductivities are constant.
  Result find(const Vector& change, double tolerance, const std::function<void()>& on_iteration);

  /// Adds the change that drains `watts` and hardly moves heat between the cells.
  void add_level(const Vector& change, double watts) const;

  /// Takes out of a change what warms a floating body as a whole.
  void keep_heat(const Vector& change, const FloatingBodies& bodies) const;

  [[nodiscard]] const HeatMatrix& terms() const { return heat_matrix_; }
  [[nodiscard]] const GridMatrix& matrix() const;

  /// W/K that the surfaces and the storage take if all cells get warmer.
  [[nodiscard]] double leak() const { return leak_; }

 private:
  const HeatState& state_;
  HeatMatrix heat_matrix_;
  std::optional<StoredMatrix> stored_;  // its terms, where it cannot multiply
  std::optional<Tangent> tangent_;
  double leak_ = 0;
};

}  // namespace cartwright::detail
