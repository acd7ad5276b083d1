#include "steady.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright {
namespace detail {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The temperature that all cells would have if they shared their heat.
double mixed_temperature(const HeatState& state, const Vector& temperature) {
  return state.medium.heat_in(temperature) / state.medium.total_capacity();
}

/// The W that enter for ever if no wall sets a level, beyond the error of the formulas' means.
double surplus_of(const HeatState& state) {
  if (state.wall_conductance() > 0) return 0;
  const bool is_exact = std::ranges::all_of(
      state.formulas({}), [](const auto& formula) { return formula.first->is_constant(); });
  const HeatFlow flow = state.heat_flow(state.temperature);
  return std::abs(flow.net) <= (is_exact ? 1e-9 : 1e-3) * flow.gross ? 0 : flow.net;
}

/// For the formulas at `time`, from a start that is the same after a restart.
std::optional<Vector> steady_temperature_at(HeatState& state, double time, double tolerance) {
  std::optional<Vector> temperature;
  state.set_span({time, time});
  try {
    if (surplus_of(state) == 0) {
      SteadySolve(state, temperature.emplace("steady temperature", state.grid))
          .solve(std::clamp(tolerance / 100, 1e-14, 1e-8), [&](const SteadyState& /*now*/) {
            if (state.on_pause) state.on_pause();
          });
      state.steady_has_level = state.wall_conductance() > 0;
    }
  } catch (...) {
    state.return_to_present();
    throw;
  }
  state.return_to_present();
  return temperature;
}

}  // namespace

SteadySolve::SteadySolve(const HeatState& state, Vector temperature)
    : state_(state),
      temperature_(std::move(temperature)),
      change_("change", state.grid),
      solver_(state) {
  solver_.set_rate(0);
  find_yardstick();
}

double SteadySolve::bytes_per_rank(const Grid& grid) {
  return ConjugateGradients::bytes_per_rank(grid) + Vector::bytes_per_rank(grid);
}

// The residual of the best uniform temperature. The right-hand side would depend on where the scale
// of temperatures has its zero: in kelvin, a wrong answer could pass.
void SteadySolve::find_yardstick() {
  const Vector& uniform = solver_.spare();
  // The second round removes the rounding of the first.
  for (int round = 0; round < 2 && solver_.leak() > 0; ++round) {
    fill(uniform, level_);
    level_ += state_.heat_flow(uniform).net / solver_.leak();
  }
  fill(uniform, level_);
  state_.write_net_inflow(solver_.residual(), uniform);
  // A good conductor that a poor one surrounds can be far off, and leave a residual that is as much
  // smaller as their conductivities differ.
  const Interval conductivities = state_.medium.conductivities();
  yardstick_ = solver_.residual_norm() * std::max(conductivities.low / conductivities.high, 1e-12);
}

SteadyState SteadySolve::solve(double tolerance,
                               const std::function<void(const SteadyState&)>& on_iteration) {
  if (yardstick_ == 0) {
    fill(temperature_, solver_.leak() > 0 ? level_ : mixed_temperature(state_, temperature_));
    return {true, 0, 0};
  }
  const double target = std::max(tolerance, epsilon);
  while (true) {
    if (pass_began_at_ < 0) begin_pass();
    // The iteration's own residual drifts from the true one, and no pass gains all digits.
    while (measure(norm_, target) > target && norm_ > 1e-14 * first_norm_ &&
           iterations_ - pass_began_at_ < ConjugateGradients::most_iterations &&
           solver_.iterate(change_)) {
      norm_ = solver_.residual_norm();
      ++iterations_;
      if (on_iteration) on_iteration({false, iterations_, norm_ / yardstick_});
    }
    solver_.matrix().impose_walls(change_);
    state_.write_net_inflow(solver_.spare(), temperature_);
    solver_.matrix().subtract(solver_.residual(), solver_.spare(), change_);
    const double reached = std::max(measure(solver_.residual_norm(), HUGE_VAL), epsilon);
    end_pass();
    if (reached <= target || !(reached < std::exchange(last_pass_, reached) / 2))
      return {reached <= tolerance, iterations_, reached};
  }
}

void SteadySolve::begin_pass() {
  fill(change_, 0.0);
  state_.write_net_inflow(solver_.residual(), temperature_);
  first_norm_ = norm_ = solver_.residual_norm();
  pass_began_at_ = iterations_;
  solver_.begin();
}

void SteadySolve::end_pass() {
  if (solver_.leak() == 0) add_constant(change_, -mixed_temperature(state_, change_));
  for (const Wall& wall : state_.walls)
    lost_flows_[wall.face()] = wall.heat_flow(temperature_, &change_, state_.step()).net;
  combine(temperature_, 1, 1, change_);
  for (const Wall& wall : state_.walls)
    lost_flows_[wall.face()] -= wall.heat_flow(temperature_, nullptr, state_.step()).net;
  pass_began_at_ = -1;
}

double SteadySolve::measure(double norm, double tolerance) {
  const double residual = norm / yardstick_;
  if (!(residual <= tolerance) || solver_.leak() == 0) return residual;
  HeatFlow flow = state_.heat_flow(temperature_, &change_);
  if (solver_.is_floating()) {
    add_constant(change_, flow.net / solver_.leak());
    flow = state_.heat_flow(temperature_, &change_);
  }
  // Half of the gross flow enters, and half leaves.
  return flow.net == 0 ? residual : std::max(residual, std::abs(flow.net) / (flow.gross / 2));
}

std::vector<AnyField> SteadySolve::fields() {
  return {temperature_, change_, solver_.residual(), solver_.search().direction};
}

void SteadySolve::store(CheckpointValues& values) {
  values.set("heat.steady.iterations", iterations_);
  values.set("heat.steady.pass_began_at", pass_began_at_);
  values.set("heat.steady.first_norm", first_norm_);
  values.set("heat.steady.norm", norm_);
  values.set("heat.steady.last_pass", last_pass_);
  values.set("heat.steady.energy", solver_.search().energy);
}

void SteadySolve::restore(const CheckpointValues& values) {
  iterations_ = values.integer("heat.steady.iterations");
  pass_began_at_ = values.integer("heat.steady.pass_began_at");
  first_norm_ = values.number("heat.steady.first_norm");
  norm_ = values.number("heat.steady.norm");
  last_pass_ = values.number("heat.steady.last_pass");
  solver_.search().energy = values.number("heat.steady.energy");
}

}  // namespace detail

void HeatSolver::check_steady() const {
  const detail::HeatState& state = *state_;
  for (const auto& [formula, scope] : state.formulas({})) {
    if (!formula->depends_on_time()) continue;
    throw InputError(fmt::format("'{}' changes in time, so there is no steady state; take t out "
                                 "of it, or step in time to an end",
                                 formula->text()),
                     formula->setting());
  }
  if (const double surplus = detail::surplus_of(state); surplus != 0) {
    throw InputError(fmt::format("there is no steady state: {:g} W {} the domain for ever; give a "
                                 "face a temperature or convection, or balance the fluxes and the "
                                 "source",
                                 std::abs(surplus), surplus > 0 ? "enter" : "leave"),
                     "Until::steady");
  }
  if (!state.medium.is_uniform() && state.wall_conductance() == 0) {
    detail::Medium::require_capacities(
        state.problem.materials,
        "no face has a temperature or convection, so the initial heat sets the level");
  }
}

SteadyState HeatSolver::solve_steady(double tolerance,
                                     const std::function<void(const SteadyState&)>& on_iteration) {
  if (!(tolerance > 0)) {
    throw InputError(fmt::format("the tolerance must be positive, not {}", tolerance),
                     "Until::steady");
  }
  check_steady();
  detail::HeatState& state = *state_;
  if (!std::exchange(state.resumes_finished_solve, false) || !state.steady_result ||
      !(state.steady_result->residual <= tolerance)) {
    state.steady_result.reset();
    if (!state.steady_solve)
      state.steady_solve = std::make_unique<detail::SteadySolve>(state, state.temperature);
    state.steady_result = state.steady_solve->solve(tolerance, on_iteration);
    state.flows_below_rounding = state.steady_solve->flows_below_rounding();
    state.steady_solve.reset();
  }
  const SteadyState result = *state.steady_result;
  state.steadiness = {result.residual, result.converged, !result.converged};
  return result;
}

double HeatSolver::distance_from_steady(double tolerance, double horizon) {
  detail::HeatState& state = *state_;
  const detail::Vector& now = state.temperature;
  if (!state.has_sought_steady) {
    state.steady_temperature = detail::steady_temperature_at(state, horizon, tolerance);
    state.has_sought_steady = true;
  }
  if (!state.steady_temperature) return 1;
  const detail::Vector& steady = *state.steady_temperature;
  const double offset = state.steady_has_level ? 0
                                               : detail::mixed_temperature(state, now) -
                                                     detail::mixed_temperature(state, steady);
  const Interval differences = detail::extremes_of(now, -1, steady);
  const double distance = std::max(differences.high - offset, offset - differences.low);
  state.largest_distance = std::max(state.largest_distance, distance);
  for (const auto& [formula, scope] : state.formulas({0, horizon})) {
    if (formula->depends_on_time() && !formula->is_settled(scope, time(), tolerance)) return 1;
  }
  if (distance <= 16 * detail::epsilon * largest_magnitude(now)) return 0;
  return distance / std::max(state.largest_distance, detail::extremes_of(steady).width());
}

}  // namespace cartwright
