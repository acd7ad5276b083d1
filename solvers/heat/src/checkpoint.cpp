#include <cartwright/io/checkpoint.hpp>
#include <cartwright/solvers/heat.hpp>

#include "guarded_steps.hpp"
#include "implicit.hpp"
#include "steady_solve.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

/// Of one of `HeatState::surface_flows`.
std::string flow_key(const detail::HeatState& state, std::size_t surface) {
  return surface < state.walls.size()
             ? fmt::format("heat.steady.flow_{}", name_of(state.walls[surface].face()))
             : fmt::format("heat.steady.flow_void_{}", surface - state.walls.size());
}

/// A temperature does not tell how much has melted.
std::vector<AnyField> fields_of(const detail::HeatState& state, detail::SteadySolve* solve) {
  if (solve != nullptr) return solve->fields();
  if (state.enthalpy) return {state.temperature, state.content()};
  return std::vector<AnyField>(1, state.temperature);
}

bool took_steps(const CheckpointValues& values) {
  return values.contains("heat.time_step") || values.contains("heat.next_step");
}

void store_steps(const detail::HeatState& state, CheckpointValues& values) {
  if (state.steps) {
    values.set("heat.time_step", state.steps->size());
    values.set("heat.first_step", state.steps->first_step());
    values.set("heat.first_time", state.steps->first_time());
  }
  if (state.adaptive) values.set("heat.next_step", state.adaptive->next_size);
  if (state.implicit) {
    values.set("heat.lowest", state.implicit->record().temperatures.low);
    values.set("heat.highest", state.implicit->record().temperatures.high);
    values.set("heat.balance", state.implicit->record().balance);
  }
  if (state.guarded) {
    values.set("heat.stable_from", state.guarded->range().low);
    values.set("heat.stable_to", state.guarded->range().high);
  }
  if (state.largest_distance > 0) values.set("heat.largest_distance", state.largest_distance);
}

/// Steps of a given size stay so, and so do those that choose their own.
void resume_steps(detail::HeatState& state, const CheckpointValues& values) {
  const double time = values.number("heat.time");
  const std::optional<double> end = state.steps ? state.steps->end() : state.adaptive.value().end;
  if (values.contains("heat.time_step")) {
    TimeSteps earlier(values.number("heat.time_step"), {}, values.integer("heat.first_step"),
                      values.number("heat.first_time"));
    if (state.steps && !state.implicit && earlier.size() > state.stability_limit() * (1 + 1e-12))
      earlier = TimeSteps(state.steps->size(), {}, state.step(), time);
    state.use_steps(earlier.resumed(state.step(), time, end));
  } else {
    if (!end || !state.implicit)
      throw InputError("the checkpoint's run took implicit steps to an end; give one", "end");
    static_cast<void>(TimeSteps(1 + time).resumed(state.step(), time, end));  // checks the end
    state.adaptive = {*end, state.adaptive ? state.adaptive->every : std::nullopt, time,
                      values.number("heat.next_step")};
    state.steps.reset();
    state.return_to_present();
  }
  if (state.implicit) state.implicit->record() = {values.integer("heat.iterations")};
  if (state.implicit && values.contains("heat.lowest")) {
    state.implicit->record().temperatures = {values.number("heat.lowest"),
                                             values.number("heat.highest")};
  }
  if (state.implicit && values.contains("heat.balance"))
    state.implicit->record().balance = values.number("heat.balance");
  if (state.guarded && values.contains("heat.stable_from"))
    state.guarded->set_range({values.number("heat.stable_from"), values.number("heat.stable_to")});
  state.largest_distance =
      values.contains("heat.largest_distance") ? values.number("heat.largest_distance") : 0;
}

}  // namespace

void HeatSolver::write_checkpoint(const std::filesystem::path& path,
                                  CheckpointValues values) const {
  check_finite();
  const detail::HeatState& state = *state_;
  values.set("heat.time", time());
  values.set("heat.iterations", iterations());
  store_steps(state, values);
  const std::vector<AnyField> fields = fields_of(state, state.steady_solve.get());
  state.content().set_step(steps_taken());
  if (state.steady_solve) {
    state.steady_solve->store(values);
  } else if (state.steady_result) {
    values.set("heat.steady.iterations", state.steady_result->iterations);
    values.set("heat.steady.residual", state.steady_result->residual);
    for (std::size_t i = 0; i < state.flows_below_rounding.size(); ++i)
      values.set(flow_key(state, i), state.flows_below_rounding[i]);
  }
  cartwright::write_checkpoint(path, std::vector<FieldSource>(fields.begin(), fields.end()),
                               values);
}

CheckpointValues HeatSolver::read_checkpoint(const std::filesystem::path& path) {
  detail::HeatState& state = *state_;
  const CheckpointValues header = read_checkpoint_values(state.grid.comm(), path);
  if (took_steps(header) && !state.steps && !state.adaptive)
    throw InputError("call set_time_steps before read_checkpoint");
  std::unique_ptr<detail::SteadySolve> solve;
  if (header.contains("heat.steady.energy"))
    solve = std::make_unique<detail::SteadySolve>(state, state.temperature);
  CheckpointValues values = cartwright::read_checkpoint(path, fields_of(state, solve.get()));

  if (solve) solve->restore(values);
  state.steady_solve = std::move(solve);
  state.steady_result.reset();
  state.flows_below_rounding.clear();
  state.resumes_finished_solve = values.contains("heat.steady.residual");
  if (state.resumes_finished_solve) {
    state.steady_result = {true, values.integer("heat.steady.iterations"),
                           values.number("heat.steady.residual")};
    for (std::size_t i = 0; values.contains(flow_key(state, i)); ++i)
      state.flows_below_rounding.push_back(values.number(flow_key(state, i)));
  }
  if (took_steps(header)) resume_steps(state, values);
  return values;
}

CheckpointValues HeatSolver::resume(const std::filesystem::path& path, const Until& until,
                                    HeatStepping stepping) {
  // A restart cannot change the step, so one that is unstable gives way to the default.
  if (until.has_end() && !stepping.implicit && stepping.step > stability_limit())
    stepping.step.reset();
  set_goal(until, stepping);
  CheckpointValues values = read_checkpoint_values(state_->grid.comm(), path);
  if (took_steps(values) != until.has_end()) {
    throw InputError(
        until.has_end()
            ? "the checkpoint is of a steady solve; give steady alone, or start a new run"
            : "the checkpoint's run took time steps; give end or steps, or start a new run",
        "Until");
  }
  // A temperature alone, from the midst of a solve, may not hold the initial heat.
  if (until.has_end() || values.contains("heat.steady.iterations")) read_checkpoint(path);
  // Where the count of steps was to divide the time, the earlier step may need more of them.
  const std::optional<TimeSteps>& steps = state_->steps;
  if (stepping.implicit && !stepping.step && steps && until.last_step(steps) < steps->count()) {
    throw InputError(
        fmt::format(
            "the checkpoint's time step of {:.6g} s takes {} steps to Until::end; give that many",
            steps->size(), steps->count()),
        "Until::steps");
  }
  return values;
}

}  // namespace cartwright
