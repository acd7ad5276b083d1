#include <cartwright/solvers/heat.hpp>

#include "implicit.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright {
namespace {

template <class NetInflow>
struct ForwardEuler {
  NetInflow inflow;
  double step;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u, Inputs... inputs) const {
    return u() + inflow.rise(step, u, inputs...);
  }
};

void take_steps(const detail::HeatState& state, std::int64_t count, double size) {
  detail::with_net_inflow(
      state, [&]<class NetInflow>(const NetInflow& inflow, const auto&... inputs) {
        iterate(state.temperature, count, ForwardEuler<NetInflow>{inflow, size}, inputs...);
      });
}

/// Four digits, rounded down so that the printed value is itself allowed.
double rounded_down(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 3);
  return std::floor(value / unit * (1 + 1e-13)) * unit;
}

}  // namespace

void detail::HeatState::use_steps(const TimeSteps& planned) {
  steps = planned;
  const std::int64_t count = planned.count();
  if (count > temperature.step() && count < std::numeric_limits<std::int64_t>::max()) {
    prepare_steps(count - 1, 2);
    if (source_formula.expression().depends_on_time()) source_formula.check_values(count - 1);
    for (const Wall& each : walls) each.check_values(count);
  }
  prepare_steps(temperature.step(), 1);
}

const std::optional<TimeSteps>& HeatSolver::time_steps() const { return state_->steps; }

void HeatSolver::check_time_step(double size, double limit) {
  if (size <= limit * (1 + 1e-12)) return;
  throw InputError(
      fmt::format("a step of {:g} s is above the stability limit of {:.4g} s; use that "
                  "or less, or leave the step to be chosen",
                  size, rounded_down(limit)),
      "step");
}

void HeatSolver::set_time_steps(const TimeSteps& steps, Method method) {
  if (method == Method::steady_state)
    throw InputError("a steady state takes no steps; call solve_steady");
  if (method == Method::explicit_steps) check_time_step(steps.size(), stability_limit());
  if (steps_taken() > 0) throw InputError("the time steps cannot change once some were taken");
  detail::HeatState& state = *state_;
  state.use_steps(steps);
  // The memory is taken now, while the run can still be refused.
  state.implicit.reset();
  if (method == Method::implicit_steps) {
    state.implicit = std::make_unique<detail::ImplicitSteps>(state);
  } else {
    take_steps(state, 0, steps.size());
  }
}

void HeatSolver::advance(std::int64_t count) {
  detail::HeatState& state = *state_;
  if (!state.steps) throw InputError("call set_time_steps before advance");
  const TimeSteps steps = *state.steps;
  const std::int64_t last = steps_taken() + std::min(count, steps.count() - steps_taken());
  const bool source_changes = state.source_formula.expression().depends_on_time();
  while (state.implicit && steps_taken() < last) state.implicit->take(steps);
  while (steps_taken() < last) {
    // The final step, which may be shorter, is taken alone.
    const std::int64_t equal_steps = std::max<std::int64_t>(1, steps.count() - 1 - steps_taken());
    const std::int64_t batch = source_changes ? 1
                                              : std::min({last - steps_taken(), equal_steps,
                                                          std::int64_t{GridExpression::max_steps}});
    if (batch > 1) state.prepare_steps(steps_taken(), batch);
    take_steps(state, batch, steps.size_after(steps_taken()));
    state.prepare_steps(steps_taken(), 1);
  }
}

}  // namespace cartwright
