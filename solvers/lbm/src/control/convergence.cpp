#include "convergence.hpp"

#include "formulas.hpp"
#include "state.hpp"

#include <algorithm>
#include <cfloat>

namespace cartwright::detail {
namespace {

constexpr std::int64_t steps_per_interval = 40;

std::int64_t step_after(std::int64_t step) {
  constexpr std::int64_t least = FlowState::steps_between_surveys;
  return (step / least + std::max<std::int64_t>(1, step / (least * steps_per_interval))) * least;
}

Trend::State mean_state(const Sketch& a, const Sketch& b, double cells) {
  Trend::State state;
  for (int k = 0; k < sketch_sums; ++k)
    state[k] = (a.sums[k] + b.sums[k]) / (2 * std::sqrt(sketch_sums * cells));
  return state;
}

double epsilon_of(Precision precision) {
  return precision == Precision::float32 ? FLT_EPSILON : DBL_EPSILON;
}

double noise_in(const FlowState& state, const Sketch& sketch) {
  return Convergence::jitter * epsilon_of(state.flow.precision()) *
         std::sqrt(sketch.squares / state.fluid_cells);
}

/// The share of their whole change that the formulas in t have left after `step`.
double formulas_to_come(const FlowState& state, std::int64_t step) {
  const double from = static_cast<double>(step) * state.units.time_step;
  if (from < state.units.ramp) return 1;
  const Scope ever = Scope::of(state.grid.geometry(), {0, state.last_foreseen_time()});
  double share = 0;
  for (const Expression& formula : changing_formulas(state.problem)) {
    while (share < 1 && !formula.is_settled(ever, from, share))
      share = std::max(2 * share, 0x1p-52);
  }
  return share;
}

}  // namespace

/// A field's distance from its limit counts against its own size. If the limit is rest or a uniform
/// temperature, that size vanishes as well, so what is left counts against what drives the field.
struct Convergence::Scale {
  double own;
  double left;
  double driving;  // 0 if the field will not vanish

  [[nodiscard]] double relative(double distance) const {
    if (distance == 0) return 0;
    return std::min(distance / own, (left + distance) / driving);
  }
};

Convergence::Convergence(FlowState& state)
    : settling_(state),
      next_step_(step_after(state.steps)),
      temperatures_(state.initial_temperatures),
      change_to_come_(state.pores.start_is_steady() ? 0 : 1) {}

void Convergence::observe(FlowState& state, const Sketch& before, const Sketch& after) {
  next_step_ = step_after(state.steps);
  flow_.add(state.steps, mean_state(before, after, state.fluid_cells));
  const Sketch heat = state.heat ? state.heat->sketch() : Sketch{};
  const Interval temperatures = state.heat ? state.heat->temperatures() : Interval{};
  if (state.heat) heat_.add(state.steps, mean_state(heat, heat, state.fluid_cells));
  const double speed = flow_.size();
  highest_speed_ = std::max(highest_speed_, speed);
  temperatures_ = hull(temperatures_, temperatures);
  if (!flow_.is_known()) return;

  change_to_come_ = formulas_to_come(state, flow_.recent_step());
  rounding_error_ = 0;
  if (change_to_come_ > 0.1) driven_until_ = flow_.recent_step();

  const double kelvins = temperatures_.width();
  if (state.heat) {
    const double spread = temperatures.width();
    judge(state, heat_, heat, {std::min(spread, heat_.size()), spread, kelvins},
          settling_.heat_steps());
  }
  judge(state, flow_, after, scale_of_flow(speed, noise_in(state, after), kelvins),
        settling_.flow_steps());
}

void Convergence::catch_up(std::int64_t step) {
  if (next_step_ <= step) next_step_ = step_after(step);
}

void Convergence::observe(const Extrapolation::Progress& progress) {
  highest_speed_ = std::max(highest_speed_, progress.speed);
  const Scale scale = scale_of_flow(progress.speed, progress.noise, 0);
  change_to_come_ = std::min(scale.relative(progress.to_go), 1.0);
  rounding_error_ = std::min(scale.relative(progress.by_rounding), 1.0);
}

Convergence::Scale Convergence::scale_of_flow(double speed, double noise, double kelvins) const {
  const bool may_rest = speed <= settling_.least_speed(kelvins) + noise;
  return {speed, speed, may_rest ? std::max(highest_speed_, settling_.driven_speed(kelvins)) : 0};
}

void Convergence::judge(const FlowState& state, const Trend& trend, const Sketch& sketch,
                        const Scale& scale, double slowest) {
  const double noise = noise_in(state, sketch);
  const double change = trend.recent_change();
  if (change > noise) {
    change_to_come_ =
        std::clamp(scale.relative(trend.change_to_come(slowest)), change_to_come_, 1.0);
  }
  if (trend.size() == 0) return;
  const double foldings = std::max(1.0, std::log(trend.size() / std::max(change, noise)));
  const double time_constant = static_cast<double>(state.steps - driven_until_) / foldings;
  const double dropped =
      dropped_in_a_step * epsilon_of(state.flow.precision()) * time_constant * trend.size();
  rounding_error_ = std::clamp(scale.relative(dropped + noise / jitter), rounding_error_, 1.0);
}

void Convergence::store(CheckpointValues& values) const {
  values.set("flow.steady.next_step", next_step_);
  values.set("flow.steady.driven_until", driven_until_);
  values.set("flow.steady.highest_speed", highest_speed_);
  values.set("flow.steady.coldest", temperatures_.low);
  values.set("flow.steady.hottest", temperatures_.high);
  values.set("flow.steady.change_to_come", change_to_come_);
  values.set("flow.steady.rounding_error", rounding_error_);
  flow_.store(values, "flow.steady.velocity");
  heat_.store(values, "flow.steady.temperature");
}

std::optional<Convergence> Convergence::restored(FlowState& state, const CheckpointValues& values) {
  if (!values.contains("flow.steady.next_step")) return {};
  Convergence result(state);
  result.next_step_ = values.integer("flow.steady.next_step");
  result.driven_until_ = values.integer("flow.steady.driven_until");
  result.highest_speed_ = values.number("flow.steady.highest_speed");
  result.temperatures_ = {values.number("flow.steady.coldest"),
                          values.number("flow.steady.hottest")};
  result.change_to_come_ = values.number("flow.steady.change_to_come");
  result.rounding_error_ = values.number("flow.steady.rounding_error");
  result.flow_.restore(values, "flow.steady.velocity");
  result.heat_.restore(values, "flow.steady.temperature");
  return result;
}

}  // namespace cartwright::detail
