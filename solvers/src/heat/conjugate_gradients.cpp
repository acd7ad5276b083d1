#include "conjugate_gradients.hpp"

#include <cmath>
#include <utility>

namespace cartwright::detail {
namespace {

// One material takes about ten, and a random mix of very different ones some hundreds.
constexpr int most_iterations = 2000;

constexpr double negligible = 1e-250;  // W/m^3

void scale(const Vector& a, double factor) {
  sweep(a, KOKKOS_LAMBDA(double x) { return factor * x; }, pointwise(a));
}

double dot(const Vector& a, const Vector& b) {
  return reduce(
      op::sum, KOKKOS_LAMBDA(double x, double y) { return x * y; }, pointwise(a), pointwise(b));
}

void turn_direction(const Vector& direction, double keep, const Vector& towards) {
  sweep(
      direction, KOKKOS_LAMBDA(double p, double z) { return z + keep * p; }, pointwise(direction),
      pointwise(towards));
}

}  // namespace

double largest_magnitude(const Vector& a) {
  return reduce(op::max, KOKKOS_LAMBDA(double x) { return std::fabs(x); }, pointwise(a));
}

void add_scaled(const Vector& to, double factor, const Vector& from) {
  sweep(
      to, KOKKOS_LAMBDA(double a, double b) { return a + factor * b; }, pointwise(to),
      pointwise(from));
}

void add_constant(const Vector& to, double constant) {
  sweep(to, KOKKOS_LAMBDA(double a) { return a + constant; }, pointwise(to));
}

ConjugateGradients::ConjugateGradients(const HeatState& state)
    : state_(state),
      matrix_(state, 0),
      multigrid_(state.grid),
      direction_("direction", state.grid) {}

double ConjugateGradients::bytes_per_rank(const Grid& grid) {
  return Multigrid::bytes_per_rank(grid) + Vector::bytes_per_rank(grid);
}

void ConjugateGradients::set_matrix(double rate) {
  for (const Wall& wall : state_.walls) {
    for (const Vector& change : {direction_, multigrid_.finest().solution})
      wall.impose_on_change(change, state_.temperature.step());
  }
  floating_ = rate == 0 && !state_.has_level();
  matrix_ = FineMatrix(state_, rate);
  multigrid_.set_matrix(matrix_);
}

double ConjugateGradients::residual_norm() const {
  // The matrix is singular then, and rounding must not feed its null space.
  if (floating_) {
    add_constant(residual(),
                 -reduce(op::sum, residual()) / static_cast<double>(state_.grid.domain().size()));
  }
  return std::sqrt(dot(residual(), residual()));
}

double ConjugateGradients::rescale_residual() const {
  const double largest = largest_magnitude(residual());
  if (largest < negligible) return 0;
  const double unit = std::isfinite(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  scale(residual(), 1 / unit);
  return unit;
}

void ConjugateGradients::solve(const Vector& temperature, double target,
                               const std::function<void(double norm)>& on_iteration,
                               double unit) const {
  const Vector& correction = multigrid_.finest().solution;
  const Vector& drained = multigrid_.finest().scratch;
  double energy = HUGE_VAL;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    multigrid_.cycle();
    const double previous = std::exchange(energy, dot(residual(), correction));
    turn_direction(direction_, energy / previous, correction);
    matrix_.multiply(drained, direction_);
    const double length = energy / dot(direction_, drained);
    if (!(length > 0 && std::isfinite(length))) return;
    add_scaled(temperature, unit * length, direction_);
    add_scaled(residual(), -length, drained);
    const double norm = residual_norm();
    on_iteration(norm);
    if (norm <= target) return;
  }
}

}  // namespace cartwright::detail
