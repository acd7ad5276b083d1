#include <cartwright/error.hpp>
#include <cartwright/solvers/conjugate_gradients.hpp>

#include <cartwright/grid/reduce.hpp>

#include <limits>
#include <utility>

namespace cartwright {
namespace {

/// Over the cells that have a term. The others are no part of the system, and get 0.
void take_out_mean(const Field<double>& residual, const Field<double>& inverse_diagonal) {
  using Sums = Kokkos::Array<double, 2>;
  const Sums sums = reduce(
      op::sum,
      KOKKOS_LAMBDA(double value, double inverse) {
        return inverse > 0 ? Sums{value, 1} : Sums{0, 0};
      },
      pointwise(residual), pointwise(inverse_diagonal));
  const double mean = sums[0] / sums[1];
  sweep(
      residual,
      KOKKOS_LAMBDA(double value, double inverse) { return inverse > 0 ? value - mean : 0; },
      pointwise(residual), pointwise(inverse_diagonal));
}

}  // namespace

double ConjugateGradients::bytes_per_rank(const Grid& grid) {
  return Multigrid::bytes_per_rank(grid) + Field<double>::bytes_per_rank(grid);
}

void ConjugateGradients::set_matrix(const GridMatrix& matrix, bool is_floating) {
  matrix_ = &matrix;
  floating_ = is_floating;
  matrix.impose_walls(search_.direction);
  multigrid_.set_matrix(matrix, is_floating);
}

double ConjugateGradients::residual_norm() const {
  // The matrix is singular then, or as good as, and rounding must not feed its null space.
  if (floating_) take_out_mean(residual(), multigrid_.finest().inverse_diagonal);
  return std::sqrt(inner_product(residual(), residual()));
}

ConjugateGradients::Result ConjugateGradients::solve(const Field<double>& x, double tolerance,
                                                     const std::function<void()>& on_iteration) {
  fill(x, 0.0);
  return improve(x, tolerance, on_iteration);
}

ConjugateGradients::Result ConjugateGradients::improve(const Field<double>& x, double tolerance,
                                                       const std::function<void()>& on_iteration) {
  constexpr double negligible = 1e-250;
  constexpr double round_off = 16 * std::numeric_limits<double>::epsilon();
  const double largest = largest_magnitude(residual());
  if (largest < negligible) return {true, 0, 0};
  // A power of two brings the residual near 1, so that its squares stay in range.
  const double unit = std::isfinite(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  combine(residual(), 1 / unit, 0, residual());
  const double first = residual_norm();
  // What is left of a uniform b, once a floating solver has taken out the mean, is rounding.
  const double target = std::max(tolerance * first, floating_ ? round_off : 0);
  double norm = first;
  int iterations = 0;
  for (begin(); norm > target && iterations < most_iterations && iterate(x, unit); ++iterations) {
    norm = residual_norm();
    if (on_iteration) on_iteration();
  }
  return {norm <= target && std::isfinite(norm), iterations, first == 0 ? 0 : norm / first};
}

bool ConjugateGradients::iterate(const Field<double>& x, double unit) {
  if (matrix_ == nullptr) throw InputError("call set_matrix before a solve");
  const Field<double>& drained = multigrid_.finest().scratch;
  const Field<double>& direction = search_.direction;
  const Field<double>& correction = precondition();
  const double previous = std::exchange(search_.energy, inner_product(residual(), correction));
  if (previous == HUGE_VAL) {
    assign(direction, correction);
  } else {
    combine(direction, search_.energy / previous, 1, correction);
  }
  matrix_->multiply(drained, direction);
  const double length = search_.energy / inner_product(direction, drained);
  if (!(length > 0 && std::isfinite(length))) return false;
  combine(x, 1, unit * length, direction);
  combine(residual(), 1, -length, drained);
  return true;
}

}  // namespace cartwright
