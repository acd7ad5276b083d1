// Whether there is a steady state, and how far a run is from it.

#include "steady_solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright {
namespace detail {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

using Weight = FloatingBodies::Weight;

/// W that enter a floating body for ever.
struct Surplus {
  int body;
  double watts;
};

/// The first that lies beyond the error of the formulas' means.
std::optional<Surplus> surplus_of(const HeatState& state) {
  const FloatingBodies& bodies = state.floating_bodies();
  const auto has_flux = [&](const Boundary* each) {
    const Influence influence = each->influence(state.step());
    return influence.heats || influence.cools;
  };
  if (bodies.count() == 0 || !(state.source || std::ranges::any_of(state.boundaries, has_flux)))
    return std::nullopt;
  const bool is_exact =
      !state.voids && std::ranges::all_of(state.formulas({}), [](const auto& formula) {
        return formula.first->is_constant();
      });
  const Vector inflow("net inflow", state.grid);
  state.write_net_inflow(inflow, Vector("uniform", state.grid));
  const std::vector<double> net = bodies.sums(inflow, Weight::volume);
  sweep(inflow, KOKKOS_LAMBDA(double value) { return std::fabs(value); }, pointwise(inflow));
  const std::vector<double> gross = bodies.sums(inflow, Weight::volume);
  // A source and a flux may cancel within a cell.
  const double rounding = 1e-9 * (state.source ? state.source->power().gross : 0);
  for (int i = 0; i < bodies.count(); ++i) {
    if (!(std::abs(net[i]) <= (is_exact ? 1e-9 : 1e-3) * gross[i] + rounding)) return {{i, net[i]}};
  }
  return std::nullopt;
}

/// For the formulas at `time`, from a start that is the same after a restart.
std::optional<Vector> steady_temperature_at(HeatState& state, double time, double tolerance) {
  std::optional<Vector> temperature;
  state.set_span({time, time});
  try {
    if (!surplus_of(state)) {
      temperature.emplace("steady temperature", state.grid);
      if (!state.is_linear) state.write_initial_temperature(*temperature);
      SteadySolve(state, *temperature)
          .solve(std::clamp(tolerance / 100, 1e-14, 1e-8), [&](const SteadyState& /*now*/) {
            if (state.on_pause) state.on_pause();
          });
    }
  } catch (...) {
    state.return_to_present();
    throw;
  }
  state.return_to_present();
  return temperature;
}

}  // namespace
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
  const detail::FloatingBodies& bodies = state.floating_bodies();
  if (const std::optional<detail::Surplus> surplus = detail::surplus_of(state)) {
    throw InputError(
        fmt::format("there is no steady state: {:g} W {} {} for ever; give a face {}a temperature, "
                    "convection or radiation, or balance the fluxes and the source",
                    std::abs(surplus->watts), surplus->watts > 0 ? "enter" : "leave",
                    bodies.describe(surplus->body),
                    state.voids ? "or a void that it touches " : ""),
        "Until::steady");
  }
  const detail::Substances& substances = state.medium.substances();
  const auto solids = std::ranges::count(substances.typical, false, &detail::Substance::is_void);
  // An island that starts at one temperature and is left alone keeps it.
  const bool is_left_alone =
      state.voids && !substances.is_heated && !state.problem.initial_temperature.depends_on_place();
  if (bodies.count() > 0 && solids > 1 && !is_left_alone) {
    detail::require_capacities(
        state.problem.materials,
        fmt::format("no surface of {} has a temperature or convection, so the "
                    "initial heat sets the level",
                    bodies.describe(0)));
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
    if (state.enthalpy) state.enthalpy->write_content(state.content(), state.temperature);
    state.check_properties(state.temperature, /*of_storage_too=*/false);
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
  const detail::FloatingBodies& bodies = state.floating_bodies();
  std::vector<double> offsets = bodies.means(now, detail::Weight::capacity);
  std::ranges::transform(offsets, bodies.means(steady, detail::Weight::capacity), offsets.begin(),
                         std::minus());
  const double distance = bodies.distance(now, steady, offsets);
  state.largest_distance = std::max(state.largest_distance, distance);
  for (const auto& [formula, scope] : state.formulas({0, horizon})) {
    if (formula->depends_on_time() && !formula->is_settled(scope, time(), tolerance)) return 1;
  }
  if (distance <= 16 * detail::epsilon * largest_magnitude(now)) return 0;
  return distance / std::max(state.largest_distance, state.medium.extremes_of(steady).width());
}

}  // namespace cartwright
