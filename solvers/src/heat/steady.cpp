#include <cartwright/solvers/heat.hpp>

#include "conjugate_gradients.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace cartwright {
namespace {

using detail::HeatState;
using detail::Vector;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

template <class Kernel>
struct Magnitude {
  Kernel kernel;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Inputs... inputs) const {
    return std::fabs(kernel(inputs...));
  }
};

double sum_of_magnitudes(const Vector& a) {
  return reduce(op::sum, KOKKOS_LAMBDA(double x) { return std::fabs(x); }, pointwise(a));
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

class SteadySolve {
 public:
  explicit SteadySolve(const HeatState& state) : state_(state), solver_(state) {
    solver_.set_matrix(/*rate=*/0);
    scale_ = residual_of_best_uniform();
    if (scale_ == 0) scale_ = compute_residual(state_.temperature);
    if (scale_ == 0) scale_ = 1;
  }

  /// The iteration's own residual drifts from the true one, so it starts anew while that helps.
  SteadyState solve(double tolerance, const std::function<void(const SteadyState&)>& on_iteration) {
    const double level = solver_.is_floating() ? mixed_temperature(state_) : 0;
    SteadyState result{.converged = false, .iterations = 0, .residual = HUGE_VAL};
    while (true) {
      const double before = result.residual;
      result.residual = compute_residual(state_.temperature) / scale_;
      result.converged = result.residual <= tolerance;
      if (result.converged || !(result.residual < before / 2)) break;
      // No iteration gains more digits than a double has.
      const double target = std::max(tolerance, 1e-15 * result.residual) * scale_;
      solver_.solve(state_.temperature, target, [&](double norm) {
        ++result.iterations;
        if (on_iteration) on_iteration({false, result.iterations, norm / scale_});
      });
    }
    if (!result.converged && tolerance >= 4 * epsilon) {
      // Each iteration rounds them again.
      const double roundings = std::sqrt(16.0 + static_cast<double>(result.iterations));
      result.converged = result.residual * scale_ <=
                         roundings * rounding_floor(state_.temperature, solver_.inverse_diagonal());
    }
    if (solver_.is_floating()) {
      detail::add_constant(state_.temperature, level - mixed_temperature(state_));
    } else if (const double error = error_of_level(); !(error <= std::max(1e-4, 100 * tolerance))) {
      result = {false, result.iterations, std::max(result.residual, error)};
    }
    return result;
  }

 private:
  /// By what share of the temperatures all of them would have to move for the heat to balance.
  /// Flows that are lost in the rounding of much stronger ones leave no residual, but show here.
  [[nodiscard]] double error_of_level() const {
    const Vector& conductances = solver_.spare();
    fill(conductances, 0.0);
    double net = state_.source ? reduce(op::sum, *state_.source) : 0;
    for (const detail::Wall& wall : state_.walls) {
      wall.add_conductance(conductances, state_.temperature.step());
      net += wall.heat_flow(state_.temperature) / state_.grid.geometry().cell_volume();
    }
    const double scale = std::max(first_magnitude_, detail::largest_magnitude(state_.temperature));
    return net == 0 ? 0 : std::min(1.0, std::abs(net) / reduce(op::sum, conductances) / scale);
  }

  /// The yardstick for residuals. The right-hand side would depend on where the scale of
  /// temperatures has its zero: in kelvin, a wrong answer could pass.
  [[nodiscard]] double residual_of_best_uniform() const {
    const Vector& uniform = solver_.spare();
    for (const detail::Wall& wall : state_.walls) wall.impose(uniform);
    const auto net_heat_at = [&](double level) {
      fill(uniform, level);
      std::ignore = compute_residual(uniform);
      return reduce(op::sum, solver_.residual());
    };
    double level = 0;
    if (!solver_.is_floating()) {
      const double at_zero = net_heat_at(0);
      const double loss = at_zero - net_heat_at(1);
      if (loss > 0) level = at_zero / loss;
    }
    fill(uniform, level);
    const double residual = compute_residual(uniform);
    return residual > rounding_floor(uniform, solver_.inverse_diagonal()) ? residual : 0;
  }

  [[nodiscard]] double compute_residual(const Vector& temperature) const {
    state_.write_net_inflow(solver_.residual(), temperature);
    return solver_.residual_norm();
  }

  const HeatState& state_;
  detail::ConjugateGradients solver_;
  double first_magnitude_ = detail::largest_magnitude(state_.temperature);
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
  if (state.has_level()) return;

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
  return SteadySolve(*state_).solve(tolerance, on_iteration);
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
