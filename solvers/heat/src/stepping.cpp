#include <cartwright/solvers/heat.hpp>

#include "guarded_steps.hpp"
#include "implicit.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright {
namespace {

/// A lone material with neither property has a diffusivity for its conductivity.
void require_capacities(const std::vector<Material>& materials) {
  if (materials.size() == 1 && materials[0].density == 0 && !materials[0].melting &&
      materials[0].heat_capacity.is_constant() && materials[0].heat_capacity(0) == 0)
    return;
  detail::require_capacities(materials, "steps in time depend on the heat that it stores");
}

/// As many of `count` as can share their passes over memory.
void take_explicit_steps(detail::HeatState& state, const TimeSteps& steps, std::int64_t count) {
  const std::int64_t first = state.step();
  // The final step, which may be shorter, is taken alone.
  count = std::min(count, std::max<std::int64_t>(1, steps.count() - 1 - first));
  count = std::min<std::int64_t>(count, GridExpression::max_steps);
  if (state.guarded) return state.guarded->take(steps, count);
  count = std::min(count, state.steps_at_once());
  std::vector<Interval> spans(count);
  for (std::int64_t i = 0; i < count; ++i)
    spans[i] = {steps.time(first + i), steps.time(first + i + 1)};
  state.set_explicit_steps(first, spans);
  state.take_euler_steps(count, steps.size_after(first));
}

/// The memory is taken now, while the run can still be refused.
void prepare(detail::HeatState& state, HeatSolver::Method method) {
  if (state.step() > 0) throw InputError("the time steps cannot change once some were taken");
  state.implicit.reset();
  state.guarded.reset();
  state.until = {};
  if (state.enthalpy) state.enthalpy->write_content(state.content(), state.temperature);
  state.check_properties(state.temperature, /*of_storage_too=*/true);
  if (method == HeatSolver::Method::implicit_steps) {
    state.implicit = std::make_unique<detail::ImplicitSteps>(state);
  } else if (state.enthalpy) {
    state.guarded = std::make_unique<detail::GuardedSteps>(state, *state.enthalpy);
  } else {
    if (!detail::on_gpu) state.pieces.emplace(state.medium);
    state.apply_blocking();
    state.take_euler_steps(0, 0);
  }
}

}  // namespace

void detail::HeatState::check_formulas_at(double moment) {
  if (!problem.changes_in_time()) return;
  set_span({moment, moment});
  if (source) source->check_values();
  for (const Wall& each : walls) each.check_values(step());
  return_to_present();
}

void detail::HeatState::use_steps(const TimeSteps& planned) {
  steps = planned;
  adaptive.reset();
  const std::int64_t count = planned.count();
  const bool ends_later = count > step() && count < std::numeric_limits<std::int64_t>::max();
  check_formulas_at(ends_later ? planned.time(count) : time());
}

const std::optional<TimeSteps>& HeatSolver::time_steps() const { return state_->steps; }

double HeatSolver::safe_step(const Grid& grid, const HeatProblem& problem) {
  const detail::Substances substances(problem, grid.geometry());
  const double step = detail::Medium::safe_step(grid, problem, substances);
  require_capacities(problem.materials);
  if (!substances.conduction_varies && !substances.storage_varies) return step;
  const detail::Laws laws(substances, grid.dimension());
  return step / laws.haste_within(laws.planned_range());
}

double HeatSolver::stability_limit() const {
  require_capacities(state_->problem.materials);
  return state_->stability_limit();
}

void HeatSolver::check_time_step(double size, double limit) {
  if (size <= limit * (1 + 1e-12)) return;
  throw InputError(
      fmt::format("a step of {:g} s is above the stability limit of {:.4g} s; use that "
                  "or less, or leave the step to be chosen",
                  size, rounded_down(limit, 4)),
      "step");
}

void HeatSolver::set_time_steps(const TimeSteps& steps, Method method) {
  if (method == Method::steady_state)
    throw InputError("a steady state takes no steps; call solve_steady");
  const double limit = stability_limit();
  if (method == Method::explicit_steps) check_time_step(steps.size(), limit);
  detail::HeatState& state = *state_;
  prepare(state, method);
  state.use_steps(steps);
}

void HeatSolver::set_adaptive_steps(double end, std::optional<double> every) {
  const double limit = stability_limit();
  if (!(end >= 0 && std::isfinite(end)))
    throw InputError(fmt::format("the end must be a time from 0 on, not {}", end), "end");
  if (every && !(*every > 0))
    throw InputError(fmt::format("steps can end every so many seconds, but not {}", *every));
  detail::HeatState& state = *state_;
  prepare(state, Method::implicit_steps);
  state.steps.reset();
  state.adaptive = {.end = end, .every = every, .next_size = limit};
  state.check_formulas_at(end);
}

bool HeatSolver::has_ended() const {
  const detail::HeatState& state = *state_;
  return (state.adaptive && time() >= state.adaptive->end) ||
         steps_taken() >= state.until.last_step(state.steps);
}

void HeatSolver::advance(std::int64_t count) {
  detail::HeatState& state = *state_;
  if (!state.steps && !state.adaptive)
    throw InputError("call set_goal or set_time_steps before advance");
  count = std::min(count, state.until.last_step(state.steps) - steps_taken());
  state.flows_below_rounding.clear();
  state.steady_result.reset();
  const auto finish = [&, first = steps_taken()] {
    if (state.guarded && (count > 0 || steps_taken() > first)) state.guarded->finish();
    state.set_surface_span({time(), time()});
  };
  try {
    while (count > 0 && !has_ended()) {
      const std::int64_t before = steps_taken();
      state.implicit ? state.implicit->take() : take_explicit_steps(state, *state.steps, count);
      count -= steps_taken() - before;
    }
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

}  // namespace cartwright
