#include "conjugate_gradients.hpp"

#include <cmath>
#include <utility>

namespace cartwright::detail {
namespace {

constexpr double negligible = 1e-250;  // W/m^3

/// W/K from one end of the domain to the other, the longest way and in the poorest material.
double weakest_conductance(const HeatState& state) {
  const Geometry& geometry = state.grid.geometry();
  const double volume = geometry.cell_volume() * static_cast<double>(state.grid.domain().size());
  return state.medium.conductivities().low * volume /
         std::pow(domain_of(geometry).longest_side(), 2);
}

}  // namespace

ConjugateGradients::ConjugateGradients(const HeatState& state)
    : state_(state),
      matrix_(state, 0),
      multigrid_(state.grid),
      search_{{"direction", state.grid}},
      capacity_(total_capacity(state.grid, state.medium.capacity())) {}

double ConjugateGradients::bytes_per_rank(const Grid& grid) {
  return Multigrid::bytes_per_rank(grid) + Vector::bytes_per_rank(grid);
}

void ConjugateGradients::set_matrix(double rate) {
  for (const Wall& wall : state_.walls) {
    for (const Vector& change : {search_.direction, multigrid_.finest().solution})
      wall.impose_on_change(change, state_.step());
  }
  rate_ = rate;
  leak_ = rate * capacity_ + state_.wall_conductance();
  floating_ = leak_ <= 1e-9 * weakest_conductance(state_);
  matrix_ = FineMatrix(state_, rate);
  multigrid_.set_matrix(matrix_, floating_);
}

double ConjugateGradients::residual_norm() const {
  // The matrix is singular then, or as good as, and rounding must not feed its null space.
  if (floating_) {
    add_constant(residual(),
                 -reduce(op::sum, residual()) / static_cast<double>(state_.grid.domain().size()));
  }
  return std::sqrt(inner_product(residual(), residual()));
}

double ConjugateGradients::rescale_residual() const {
  const double largest = largest_magnitude(residual());
  if (largest < negligible) return 0;
  const double unit = std::isfinite(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  combine(residual(), 1 / unit, 0, residual());
  return unit;
}

bool ConjugateGradients::iterate(const Vector& change, double unit) {
  const Vector& correction = multigrid_.finest().solution;
  const Vector& drained = multigrid_.finest().scratch;
  const Vector& direction = search_.direction;
  multigrid_.cycle();
  const double previous = std::exchange(search_.energy, inner_product(residual(), correction));
  if (previous == HUGE_VAL) {
    assign(direction, correction);
  } else {
    combine(direction, search_.energy / previous, 1, correction);
  }
  matrix_.multiply(drained, direction);
  const double length = search_.energy / inner_product(direction, drained);
  if (!(length > 0 && std::isfinite(length))) return false;
  add_scaled(change, unit * length, direction);
  add_scaled(residual(), -length, drained);
  return true;
}

}  // namespace cartwright::detail
