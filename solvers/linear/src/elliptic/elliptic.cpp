#include <cartwright/solvers/elliptic.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/conjugate_gradients.hpp>

#include "elliptic_matrix.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

void check_operand(const Coefficient& operand, const char* name, const Grid& grid,
                   bool may_lie_on_faces = false) {
  const auto* field = std::get_if<Field<double>>(&operand);
  if (field == nullptr) return;
  if (field->grid() != grid) {
    throw InputError(
        fmt::format("the field '{}' is on another grid than the one to solve for", field->name()));
  }
  if (field->at() == At::centers
          ? field->components() == 1
          : may_lie_on_faces && field->at() == At::faces && field->components() == grid.dimension())
    return;
  throw InputError(
      fmt::format("the {} of an elliptic equation has one component at the centers{}, and the "
                  "field '{}' has {} "
                  "at the {}",
                  name, may_lie_on_faces ? " or one for each axis at the faces" : "", field->name(),
                  field->components(), name_of(field->at())));
}

/// The 2-norm, whose squares stay in range.
double norm_of(const Field<double>& field) {
  const double largest = largest_magnitude(field);
  if (largest == 0 || !std::isfinite(largest)) return largest;
  const double unit = std::ldexp(1.0, -std::max(std::ilogb(largest), -1000));
  return std::sqrt(reduce(
             op::sum, KOKKOS_LAMBDA(double x) { return (unit * x) * (unit * x); },
             pointwise(field))) /
         unit;
}

/// Rounding errors, as in the divergence of a field that has none, add up to anything. They are
/// many, rough, and as often positive as negative.
bool is_noise(const Field<double>& f, double norm, double sum, double magnitudes) {
  const double roughness = reduce(
      op::sum,
      KOKKOS_LAMBDA(Near<double> n) { return (n(1) - n()) / norm * ((n(1) - n()) / norm); }, f);
  return roughness > 1 && magnitudes > 4 * norm && std::abs(sum) < 4 * norm;
}

/// Takes out the mean, and returns its share.
double balance(const Field<double>& f, double norm, double most, const Field<double>& u) {
  const auto sums = reduce(
      op::sum, KOKKOS_LAMBDA(double x) { return Kokkos::Array<double, 2>{x, std::fabs(x)}; },
      pointwise(f));
  const double share = std::abs(sums[0]) / sums[1];
  if (share > most && !is_noise(f, norm, sums[0], sums[1])) {
    throw InputError(fmt::format(
        "the elliptic equation for '{}' has no solution: nothing fixes its level, so the source "
        "and "
        "the walls' fluxes must cancel, and they add up to {:.3g}, or {:.3g}% of their size; fix a "
        "value on a wall, give an a above 0, or raise most_imbalance to have the mean taken out",
        u.name(), sums[0] * f.grid().geometry().cell_volume(), 100 * share));
  }
  add_constant(f, -sums[0] / static_cast<double>(f.grid().domain().size()));
  return share;
}

}  // namespace

struct EllipticSolver::State {
  State(const Field<double>& unknown, const EllipticSpec& given)
      : u(unknown),
        spec(given),
        matrix(unknown, given),
        solver(matrix.grid()),
        x("solution", matrix.grid()) {}

  Field<double> u;
  EllipticSpec spec;
  detail::EllipticMatrix matrix;
  ConjugateGradients solver;
  Field<double> x;
};

EllipticSolver::EllipticSolver(const Field<double>& u, const EllipticSpec& spec) {
  check_operand(u, "unknown", u.grid());
  check_operand(spec.a, "coefficient a", u.grid());
  check_operand(spec.b, "coefficient b", u.grid(), /*may_lie_on_faces=*/true);
  if (!(spec.tolerance > 0 && spec.tolerance < 1)) {
    throw InputError(fmt::format("an elliptic solver's tolerance lies between 0 and 1, not at {}",
                                 spec.tolerance));
  }
  state_ = std::make_shared<State>(u, spec);
}

EllipticSolver::Result EllipticSolver::solve(const Coefficient& f,
                                             const std::function<void()>& on_iteration) const {
  auto& [u, spec, matrix, solver, x] = *state_;
  check_operand(f, "right side", u.grid());
  if (matrix.update()) solver.set_matrix(matrix, matrix.is_floating());
  const Field<double>& residual = solver.residual();
  const auto set_right_side = [&] {
    matrix.bring(residual, f);
    matrix.add_wall_terms(residual);
  };
  set_right_side();
  const double norm = norm_of(residual);
  if (!std::isfinite(norm)) {
    throw InputError(fmt::format("the right side of the elliptic equation for '{}' is {} somewhere",
                                 u.name(), norm));
  }
  if (norm == 0) {
    fill(u, 0.0);
    return {0, 0, 0};
  }
  Result result{0, 0, matrix.is_floating() ? balance(residual, norm, spec.most_imbalance, u) : 0};

  matrix.bring(x, u);
  matrix.subtract(solver.spare(), residual, x);
  double first = norm_of(solver.spare());
  if (first < norm) {
    assign(residual, solver.spare());
  } else {  // the start is no better than none
    fill(x, 0.0);
    first = norm;
  }
  // A small change on a large level must not drown in the tolerance. Nor must the weak flows that
  // decide the levels of good conductors between poor ones.
  const double target = std::min(spec.tolerance * norm, std::max(spec.tolerance, 1e-6) * first) /
                        std::max(1.0, matrix.contrast() / 1000);
  // Rounding takes the iterated residual away from the true one, so a long way is gone in two
  // parts.
  const double midway = 1e-13 * first;
  for (const double goal : {std::max(target, midway), target}) {
    const ConjugateGradients::Result part =
        solver.improve(x, first > 0 ? goal / first : 1, on_iteration);
    result.iterations += part.iterations;
    result.residual = part.residual * first / norm;
    if (!part.converged) {
      throw Error(
          fmt::format("the elliptic solver took the residual for '{}' to {:.2g} in {} iterations, "
                      "and needs {:.2g}; loosen the "
                      "tolerance, or lessen the contrast of the coefficients",
                      u.name(), result.residual, result.iterations, target / norm));
    }
    if (goal == target) break;
    set_right_side();
    if (matrix.is_floating()) balance(residual, norm, spec.most_imbalance, u);
    matrix.subtract(residual, residual, x);
    first = norm_of(residual);
  }
  if (matrix.is_floating())
    add_constant(x, -reduce(op::sum, x) / static_cast<double>(x.grid().domain().size()));
  matrix.hand_back(u, x);
  return result;
}

}  // namespace cartwright
