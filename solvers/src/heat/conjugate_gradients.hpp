#pragma once

#include "multigrid.hpp"

#include <functional>

namespace cartwright::detail {

double largest_magnitude(const Vector& a);

/// to += factor * from.
void add_scaled(const Vector& to, double factor, const Vector& from);
void add_constant(const Vector& to, double constant);

/// Finds the change of temperature that drains the heat in `residual()`, with multigrid as the
/// preconditioner. Collective.
class ConjugateGradients {
 public:
  explicit ConjugateGradients(const HeatState& state);

  static double bytes_per_rank(const Grid& grid);

  /// Takes the walls as they are at the present step. `rate` is that of FineMatrix.
  void set_matrix(double rate);

  [[nodiscard]] const Vector& residual() const { return multigrid_.finest().right_side; }
  [[nodiscard]] const Vector& inverse_diagonal() const {
    return multigrid_.finest().inverse_diagonal;
  }

  /// A field for any use, and with any walls, between `set_matrix` and `solve`.
  [[nodiscard]] const Vector& spare() const { return multigrid_.finest().scratch; }

  /// Whether the matrix leaves the temperature's level open.
  [[nodiscard]] bool is_floating() const { return floating_; }

  /// The 2-norm of the residual, after taking out what no change can drain.
  [[nodiscard]] double residual_norm() const;

  /// Divides the residual by a power of two that brings it near 1, so that its squares stay in
  /// range, and returns that unit. It is 0 if nothing is left to drain.
  [[nodiscard]] double rescale_residual() const;

  /// Changes `temperature` until that norm is at most `target`, or no longer falls. Each iteration
  /// reports it.
  void solve(const Vector& temperature, double target,
             const std::function<void(double norm)>& on_iteration, double unit = 1) const;

 private:
  const HeatState& state_;
  FineMatrix matrix_;
  Multigrid multigrid_;
  Vector direction_;
  bool floating_ = false;
};

}  // namespace cartwright::detail
