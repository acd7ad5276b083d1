#include <cartwright/solvers/heat.hpp>

#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

namespace cartwright {
namespace {

using detail::HeatState;
using detail::WallRole;
using Vector = Field<double>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

// One material takes a few iterations for each cell across the grid; this leaves room for
// contrasts.
constexpr std::int64_t iterations_per_cell_across = 500;

template <class Kernel>
struct Magnitude {
  Kernel kernel;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Inputs... inputs) const {
    return std::fabs(kernel(inputs...));
  }
};

template <class Conduction>
struct InverseDiagonal {
  Conduction conduction;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> share, Coefficients... c) const {
    const double diagonal = conduction.inflow(share, 0, c...);
    return diagonal > 0 ? 1 / diagonal : 0;
  }
};

double dot(const Vector& a, const Vector& b) {
  return reduce(
      op::sum, KOKKOS_LAMBDA(double x, double y) { return x * y; }, pointwise(a), pointwise(b));
}

double weighted_square(const Vector& a, const Vector& weights) {
  return reduce(
      op::sum, KOKKOS_LAMBDA(double x, double w) { return w * x * x; }, pointwise(a),
      pointwise(weights));
}

double sum_of_magnitudes(const Vector& a) {
  return reduce(op::sum, KOKKOS_LAMBDA(double x) { return std::fabs(x); }, pointwise(a));
}

void add_scaled(const Vector& to, double factor, const Vector& from) {
  sweep(
      to, KOKKOS_LAMBDA(double a, double b) { return a + factor * b; }, pointwise(to),
      pointwise(from));
}

void add_constant(const Vector& to, double constant) {
  sweep(to, KOKKOS_LAMBDA(double a) { return a + constant; }, pointwise(to));
}

void turn_direction(const Vector& direction, double keep, const Vector& residual,
                    const Vector& weights) {
  sweep(
      direction, KOKKOS_LAMBDA(double p, double r, double w) { return w * r + keep * p; },
      pointwise(direction), pointwise(residual), pointwise(weights));
}

/// The temperature that all cells would have if they shared their heat.
double mixed_temperature(const HeatState& state) {
  const detail::CellMaterial material = state.medium.cell_material();
  const auto field = pointwise(state.temperature);
  const double heat = reduce(
      op::sum, KOKKOS_LAMBDA(Near<double> u) { return material(u.cell()).capacity * u(); }, field);
  return heat /
         reduce(
             op::sum, KOKKOS_LAMBDA(Near<double> u) { return material(u.cell()).capacity; }, field);
}

/// The residual that rounding the temperatures once leaves.
double rounding_floor(const Vector& temperature, const Vector& inverse_diagonal) {
  const auto square = KOKKOS_LAMBDA(double u, double w) { return w > 0 ? u / w * (u / w) : 0.0; };
  return epsilon *
         std::sqrt(reduce(op::sum, square, pointwise(temperature), pointwise(inverse_diagonal)));
}

/// The share of all heat that enters or leaves by which the sums over the cells may miss a true
/// balance: rounding, and for formulas the error of taking them at the centers.
double balance_tolerance(const HeatState& state) {
  const bool exact = state.source_formula.expression().is_constant() &&
                     std::ranges::all_of(state.walls, &detail::Wall::is_constant);
  double tolerance = 1e-9;
  for (int axis = 0; axis < 3 && !exact; ++axis) {
    const double cells = state.grid.domain().end[axis];
    if (cells > 1) tolerance = std::max(tolerance, std::min(0.01, 1 / (cells * cells)));
  }
  return tolerance;
}

bool has_level(const HeatState& state) {
  return std::ranges::any_of(state.walls, &detail::Wall::sets_level);
}

class ConjugateGradients {
 public:
  explicit ConjugateGradients(const HeatState& state)
      : state_(state),
        floating_(!has_level(state)),
        residual_("residual", state.grid),
        direction_("direction", state.grid),
        response_("response", state.grid),
        inverse_diagonal_("inverse diagonal", state.grid) {
    fill(direction_, 1.0);
    impose(direction_, WallRole::diagonal);
    state_.medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
      sweep(inverse_diagonal_, InverseDiagonal<Conduction>{conduction}, direction_, c...);
    });
    impose(direction_, WallRole::correction);
    scale_ = residual_of_best_uniform();
    if (scale_ == 0) scale_ = compute_residual(state_.temperature);
    if (scale_ == 0) scale_ = 1;
  }

  /// The iteration's own residual drifts from the true one, so it starts anew while that helps.
  SteadyState solve(double tolerance, const std::function<void(const SteadyState&)>& on_iteration) {
    const double level = floating_ ? mixed_temperature(state_) : 0;
    SteadyState result{.converged = false, .iterations = 0, .residual = HUGE_VAL};
    while (true) {
      const double before = result.residual;
      result.residual = compute_residual(state_.temperature) / scale_;
      result.converged = result.residual <= tolerance;
      if (result.converged || !(result.residual < before / 2)) break;
      // No iteration gains more digits than a double has.
      iterate_to(std::max(tolerance, 1e-15 * result.residual), result, on_iteration);
    }
    if (!result.converged && tolerance >= 4 * epsilon) {
      // Each iteration rounds them again.
      const double roundings = std::sqrt(16.0 + static_cast<double>(result.iterations));
      result.converged = result.residual * scale_ <=
                         roundings * rounding_floor(state_.temperature, inverse_diagonal_);
    }
    if (floating_) add_constant(state_.temperature, level - mixed_temperature(state_));
    return result;
  }

 private:
  /// The yardstick for residuals. The right-hand side would depend on where the scale of
  /// temperatures has its zero: in kelvin, a wrong answer could pass.
  [[nodiscard]] double residual_of_best_uniform() const {
    impose(response_, WallRole::temperature);
    const auto net_heat_at = [&](double level) {
      fill(response_, level);
      std::ignore = compute_residual(response_);
      return reduce(op::sum, residual_);
    };
    double level = 0;
    if (!floating_) {
      const double at_zero = net_heat_at(0);
      const double loss = at_zero - net_heat_at(1);
      if (loss > 0) level = at_zero / loss;
    }
    fill(response_, level);
    return compute_residual(response_);
  }

  void impose(const Vector& field, WallRole role) const {
    for (const detail::Wall& wall : state_.walls) wall.impose(field, role);
  }

  [[nodiscard]] double compute_residual(const Vector& temperature) const {
    detail::with_net_inflow(state_, [&](const auto& inflow, const auto&... inputs) {
      sweep(residual_, inflow, temperature, inputs...);
    });
    remove_mean();
    return std::sqrt(dot(residual_, residual_));
  }

  /// Without a level the matrix is singular, and rounding must not feed its null space.
  void remove_mean() const {
    if (!floating_) return;
    add_constant(residual_,
                 -reduce(op::sum, residual_) / static_cast<double>(state_.grid.domain().size()));
  }

  /// Counts its iterations in `result`.
  void iterate_to(double tolerance, SteadyState& result,
                  const std::function<void(const SteadyState&)>& on_iteration) const {
    const Cell cells = state_.grid.domain().end;
    const std::int64_t limit = result.iterations + iterations_per_cell_across *
                                                       (std::int64_t{cells.x} + cells.y + cells.z);
    double energy = HUGE_VAL;
    for (double residual = HUGE_VAL; residual > tolerance && result.iterations < limit;) {
      const double previous = std::exchange(energy, weighted_square(residual_, inverse_diagonal_));
      turn_direction(direction_, energy / previous, residual_, inverse_diagonal_);
      state_.medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
        sweep(response_, detail::Inflow<Conduction>{conduction}, direction_, c...);
      });
      const double length = -energy / dot(direction_, response_);
      if (!(length > 0 && std::isfinite(length))) return;
      add_scaled(state_.temperature, length, direction_);
      add_scaled(residual_, length, response_);
      remove_mean();
      residual = std::sqrt(dot(residual_, residual_)) / scale_;
      ++result.iterations;
      if (on_iteration) on_iteration({false, result.iterations, residual});
    }
  }

  const HeatState& state_;
  bool floating_;
  Vector residual_;
  Vector direction_;
  Vector response_;  // the inflow that `direction_` causes: minus the matrix times it
  Vector inverse_diagonal_;
  double scale_ = 1;
};

}  // namespace

void HeatSolver::check_steady() const {
  const HeatState& state = *state_;
  const auto refuse_changing = [](const Expression* formula) {
    if (formula == nullptr || !formula->depends_on_time()) return;
    throw InputError(fmt::format("'{}' changes in time, so there is no steady state; take t out "
                                 "of it, or step in time to an end",
                                 formula->text()),
                     formula->setting());
  };
  refuse_changing(&state.source_formula.expression());
  for (const detail::Wall& wall : state.walls) refuse_changing(wall.changing());
  if (has_level(state)) return;

  const double volume = state.grid.geometry().cell_volume();
  double net = state.source ? volume * reduce(op::sum, *state.source) : 0;
  double gross = state.source ? volume * sum_of_magnitudes(*state.source) : 0;
  for (const detail::Wall& wall : state.walls) {
    net += wall.heat_flow(state.temperature);
    gross += wall.heat_flow(state.temperature, /*gross=*/true);
  }
  if (std::abs(net) <= balance_tolerance(state) * gross) return;
  throw InputError(fmt::format("there is no steady state: {:g} W {} the domain for ever; give a "
                               "face a temperature or convection, or balance the fluxes and the "
                               "source",
                               std::abs(net), net > 0 ? "enter" : "leave"),
                   "steady");
}

SteadyState HeatSolver::solve_steady(double tolerance,
                                     const std::function<void(const SteadyState&)>& on_iteration) {
  if (!(tolerance > 0)) {
    throw InputError(fmt::format("the tolerance must be positive, not {}", tolerance), "steady");
  }
  check_steady();
  return ConjugateGradients(*state_).solve(tolerance, on_iteration);
}

double HeatSolver::imbalance() const {
  double sum = 0;
  detail::with_net_inflow(
      *state_, [&]<class NetInflow>(const NetInflow& inflow, const auto&... inputs) {
        sum = reduce(op::sum, Magnitude<NetInflow>{inflow}, temperature(), inputs...);
      });
  return sum * state_->grid.geometry().cell_volume();
}

}  // namespace cartwright
