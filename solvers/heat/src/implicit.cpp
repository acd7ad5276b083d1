#include "implicit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace cartwright::detail {
namespace {

constexpr double stage = 1 - std::numbers::sqrt2 / 2;  // the first one's share of a step
constexpr double round_off = 16 * std::numeric_limits<double>::epsilon();

// Of the heat that a stage has to move. The error of the step itself is far above that.
constexpr double solve_tolerance = 1e-8;

// Of the spread of the temperatures, for an estimate of first order. The steps themselves end up
// some twenty times closer.
constexpr double step_tolerance = 3e-3;

// A given step with more switches takes their mean, as the user has asked for no such detail.
constexpr std::size_t most_switches_in_a_step = 64;

Interval bounds_after(Interval start, const Influence& influence) {
  const Interval drawn = hull(start, influence.ambient);
  return {influence.cools ? -HUGE_VAL : drawn.low, influence.heats ? HUGE_VAL : drawn.high};
}

/// out = inflow + rate * capacity * change.
void write_with_storage(const Vector& out, const Vector& inflow, double rate,
                        const CellCapacity& capacity, const Vector& change) {
  sweep(
      out,
      KOKKOS_LAMBDA(double own, Near<double> rise) {
        return own + rate * capacity(rise.cell()) * rise();
      },
      pointwise(inflow), pointwise(change));
}

}  // namespace

ImplicitSteps::ImplicitSteps(HeatState& state)
    : state_(state),
      solver_(state),
      first_stage_("first stage", state.grid),
      change_("change", state.grid) {
  if (state.problem.changes_in_time()) within_step_.emplace("within a step", state.grid);
}

double ImplicitSteps::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  return ConjugateGradients::bytes_per_rank(grid) +
         (problem.changes_in_time() ? 3 : 2) * Vector::bytes_per_rank(grid);
}

void ImplicitSteps::take() {
  pending_ = record_;
  if (state_.adaptive) take_adaptive(*state_.adaptive);
  if (state_.steps) take_given(*state_.steps);
  record_ = pending_;
  state_.temperature.set_step(state_.step() + 1);
}

void ImplicitSteps::take_given(const TimeSteps& steps) {
  const Interval whole{steps.time(state_.step()), steps.time(state_.step() + 1)};
  std::vector<double> ends = switches_in(whole, most_switches_in_a_step + 1);
  if (ends.size() > most_switches_in_a_step) ends.clear();
  ends.push_back(whole.high);
  const Vector between = within_step_.value_or(state_.temperature);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const Interval span{i == 0 ? whole.low : ends[i - 1], ends[i]};
    const double size = ends.size() == 1 ? steps.size_after(state_.step()) : span.width();
    const Vector& start = i == 0 ? state_.temperature : between;
    const Attempt tried = attempt(start, span, size);
    // From here on the method swings past the answer, whether or not that leaves the bounds.
    const bool is_too_long = tried.error > std::max(0.4 * tried.change, 1e-3 * tried.spread);
    complete(i + 1 == ends.size() ? state_.temperature : between, start, span, size, tried,
             is_too_long);
  }
}

void ImplicitSteps::take_adaptive(AdaptiveSteps& steps) {
  // Far below the explicit limit, the grid's error is the larger one.
  const double shortest =
      std::max(1e-3 * state_.medium.stability_limit(), 1e4 * round_off * steps.time);
  double stop = steps.end;
  if (steps.every) {
    const double next =
        (std::floor(steps.time / *steps.every * (1 + round_off)) + 1) * *steps.every;
    if (next < stop * (1 - round_off)) stop = next;
  }
  double size = std::max(steps.next_size, shortest);
  const std::vector<double> switches =
      switches_in({steps.time, std::min(stop, steps.time + 2 * size)}, 1);
  if (!switches.empty()) stop = switches.front();
  while (true) {
    // Two equal steps are better than a long one and a sliver.
    const double left = stop - steps.time;
    const Interval span{steps.time, left <= size ? stop : steps.time + std::min(size, left / 2)};
    const Attempt tried = attempt(state_.temperature, span, span.width());
    const double allowed =
        std::max(step_tolerance * tried.spread, 10 * round_off * tried.reached.magnitude());
    const double fitting =
        tried.error > 0 ? 0.9 * span.width() * std::sqrt(allowed / tried.error) : HUGE_VAL;
    if (tried.error <= allowed || size <= shortest) {
      complete(state_.temperature, state_.temperature, span, span.width(), tried, false);
      steps.time = span.high;
      steps.next_size = std::min(fitting, std::max(size, 4 * span.width()));
      return;
    }
    // After a jump the error falls far more slowly than with the square of the step.
    size = std::max(shortest, span.width() * std::max(0.05, std::pow(fitting / span.width(), 2)));
  }
}

std::vector<double> ImplicitSteps::switches_in(Interval span, std::size_t most) const {
  const double margin = std::max(1e-9 * span.width(), round_off * span.high);
  const Interval inner{span.low + margin, span.high - margin};
  std::vector<double> times;
  for (const auto& [formula, scope] : state_.formulas(inner)) {
    if (!formula->depends_on_time() || inner.width() <= 0) continue;
    const std::vector<double> own = formula->switch_times(scope, most);
    times.insert(times.end(), own.begin(), own.end());
  }
  std::ranges::sort(times);
  const auto are_one = [&](double a, double b) { return b - a <= margin; };
  times.erase(std::unique(times.begin(), times.end(), are_one), times.end());
  times.resize(std::min(times.size(), most));
  return times;
}

// The second stage takes the formulas at the step's end, just before a switch there. The first
// takes what is left of their mean, so the step delivers their integral.
ImplicitSteps::Attempt ImplicitSteps::attempt(const Vector& start, Interval span, double size) {
  const double rate = 1 / (stage * size);
  const double last = span.high - std::max(1e-8 * size, 2 * round_off * span.high);
  const Interval at_end{last, last};
  const CellCapacity capacity = state_.medium.capacity();
  Influence influence;

  state_.set_span(at_end);
  include_influence(influence);
  state_.write_net_inflow(change_, start);
  const double total_at_end = state_.heat_flow(start).net;
  double total = total_at_end;
  if (state_.problem.changes_in_time()) {
    state_.set_span(span);
    include_influence(influence);
    state_.write_net_inflow(solver_.residual(), start);
    combine(solver_.residual(), 1 / (1 - stage), -stage / (1 - stage), change_);
    total = (state_.heat_flow(start).net - stage * total_at_end) / (1 - stage);
  } else {
    assign(solver_.residual(), change_);
  }
  solve(first_stage_, rate, total, span.high);

  const double carried = (1 - stage) / stage * rate;
  state_.set_wall_spans({&at_end, 1});
  write_with_storage(solver_.residual(), change_, carried, capacity, first_stage_);
  solve(change_, rate, total_at_end + carried * state_.medium.heat_in(first_stage_), span.high);

  const Interval before = extremes_of(start);
  const Interval reached = extremes_of(start, 1, change_);
  const Interval both = hull(before, reached);
  // Once differences have faded, those of earlier times set the scale.
  const double spread = std::max(both.width(), 0.1 * hull(pending_.temperatures, both).width());
  pending_.temperatures = hull(pending_.temperatures, before);
  return {extremes_of(change_, -1 / stage, first_stage_).magnitude(), largest_magnitude(change_),
          reached, bounds_after(before, influence), spread};
}

void ImplicitSteps::complete(const Vector& end, const Vector& start, Interval span, double size,
                             const Attempt& tried, bool is_too_long) {
  const double slack = 10 * solve_tolerance * tried.change + round_off * tried.reached.magnitude();
  const bool is_within = tried.reached.low >= tried.bounds.low - slack &&
                         tried.reached.high <= tried.bounds.high + slack;
  if (is_within && !is_too_long) {
    combine(change_, 1, 1, start);
    return assign(end, change_, tried.bounds.low, tried.bounds.high);
  }
  constexpr int parts = 4;
  const Vector& temperature = first_stage_;
  assign(temperature, start);
  Influence influence;
  for (int part = 0; part < parts; ++part) {
    state_.set_span({std::lerp(span.low, span.high, 1.0 * part / parts),
                     std::lerp(span.low, span.high, (part + 1.0) / parts)});
    include_influence(influence);
    state_.write_net_inflow(solver_.residual(), temperature);
    solve(change_, parts / size, state_.heat_flow(temperature).net, span.high);
    combine(temperature, 1, 1, change_);
  }
  // Only the solves' own errors can lie beyond these.
  const auto [low, high] = bounds_after(extremes_of(start), influence);
  assign(end, temperature, low, high);
}

void ImplicitSteps::include_influence(Influence& influence) {
  if (!constant_influence_) {
    constant_influence_.emplace();
    for (const Wall& wall : state_.walls) {
      if (!wall.changes()) constant_influence_->include(wall.influence(state_.step()));
    }
  }
  influence.include(*constant_influence_);
  for (const Wall& wall : state_.walls) {
    if (wall.changes()) influence.include(wall.influence(state_.step()));
  }
  if (state_.source) influence.include(state_.source->influence());
}

void ImplicitSteps::solve(const Vector& change, double rate, double total, double time) {
  if (rate != solver_.matrix().rate() ||
      std::ranges::any_of(state_.walls, &Wall::conductance_changes))
    solver_.set_rate(rate);
  const auto [converged, iterations, residual] =
      solver_.solve(change, solve_tolerance, state_.on_pause);
  pending_.iterations += iterations;

  // The longer the step, the less the residual tells of the heat in the whole body.
  double left = total - rate * state_.medium.heat_in(change);
  for (const Wall& wall : state_.walls) left -= wall.drain(&change, state_.step());
  if (converged && std::isfinite(left)) return add_constant(change, left / solver_.leak());

  for (const Wall& wall : state_.walls) wall.check_values(state_.step());
  if (state_.source) state_.source->check_values();
  const std::string why =
      std::isfinite(residual) && std::isfinite(left)
          ? fmt::format("its relative residual is {:.2g}, above {:g}", residual, solve_tolerance)
          : "its residual is out of the range of numbers";
  throw Error(
      fmt::format("the implicit step to t = {:g} s did not converge: {}; check the size of the "
                  "step and the units, which are SI",
                  time, why));
}

}  // namespace cartwright::detail
