#include "implicit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cartwright::detail {
namespace {

constexpr double stage = 1 - std::numbers::sqrt2 / 2;  // the first one's share of a step
constexpr int most_halvings = 20;

// Of the spread of the temperatures, for an estimate of first order. The steps themselves end up
// some twenty times closer.
constexpr double step_tolerance = 3e-3;

// A given step with more switches takes their mean, as the user has asked for no such detail.
constexpr std::size_t most_switches_in_a_step = 64;

/// The largest difference of the temperature `at` between a cell that is melting and a neighbor.
/// Its temperature stands still and then jumps by so much, however short the steps are.
double jump_at_fronts(const HeatState& state, const Enthalpy& enthalpy, const Vector& at,
                      const Vector& start, const Vector& change) {
  double narrowest = HUGE_VAL;
  for (const Material& material : state.problem.materials) {
    if (material.melting)
      narrowest = std::min(narrowest, material.melting->to - material.melting->from);
  }
  if (std::isinf(narrowest)) return 0;
  exchange_halo(at);
  const int dimension = state.grid.dimension();
  const CellLaws& cells = enthalpy.cells();
  const FaceConductance faces = state.medium.faces();
  const FieldView<double> temperature = at.view();
  const FieldView<double> before = start.view();
  const FieldView<double> gain = change.view();
  const auto jump = KOKKOS_LAMBDA(Cell cell) {
    if (!cells.capacity.has_solid(cell)) return 0.0;
    if (cells.molten(cell, before(cell), -1) == cells.molten(cell, before(cell) + gain(cell), -1))
      return 0.0;
    double most = 0;
    for (int face = 0; face < 2 * dimension; ++face) {
      if (faces(next_to(cell, face / 2, face % 2), face / 2) == 0) continue;
      most = std::fmax(most, std::fabs(temperature(next_to(cell, face / 2, face % 2 * 2 - 1)) -
                                       temperature(cell)));
    }
    return most;
  };
  return std::max(reduce_cells(op::max, state.grid.comm(), state.grid.owned(), jump) - narrowest,
                  0.0);
}

HeatFlow during(double time, const HeatFlow& flow) { return {time * flow.net, time * flow.gross}; }

/// J that the cells gain from one content to another, and how far their rounding may count.
HeatBalance gain_between(const Vector& start, const Vector& end, const CellCapacity& capacity) {
  using Sums = Kokkos::Array<double, 3>;
  const Sums sums = reduce(
      op::sum,
      KOKKOS_LAMBDA(Near<double> before, double after) {
        const double own = capacity(before.cell());
        const double gain = own * (after - before());
        return Sums{gain, std::fabs(gain), own * std::fabs(after)};
      },
      pointwise(start), pointwise(end));
  const double volume = start.grid().geometry().cell_volume();
  return {{}, {volume * sums[0], volume * sums[1]}, volume * round_off * sums[2]};
}

}  // namespace

ImplicitSteps::ImplicitSteps(HeatState& state)
    : state_(state),
      solver_(state),
      first_stage_("first stage", state.grid),
      change_("change", state.grid) {
  if (state.problem.changes_in_time() || !state.is_linear)
    within_step_.emplace("within a step", state.grid);
}

double ImplicitSteps::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  return StageSolver::bytes_per_rank(grid, problem) +
         (problem.changes_in_time() || !problem.is_linear() ? 3 : 2) * Vector::bytes_per_rank(grid);
}

void ImplicitSteps::take() {
  pending_ = record_;
  balance_ = {};
  if (state_.adaptive) take_adaptive(*state_.adaptive);
  if (state_.steps) take_given(*state_.steps);
  record_ = pending_;
  record_.balance = balance_.share();
  state_.temperature.set_step(state_.step() + 1);
  if (!state_.enthalpy) return;
  state_.enthalpy->write_temperature(state_.temperature, state_.content(), 0, state_.content());
  state_.check_properties(state_.temperature, /*of_storage_too=*/true);
}

void ImplicitSteps::take_given(const TimeSteps& steps) {
  const Interval whole{steps.time(state_.step()), steps.time(state_.step() + 1)};
  std::vector<double> ends = switches_in(whole, most_switches_in_a_step + 1);
  if (ends.size() > most_switches_in_a_step) ends.clear();
  ends.push_back(whole.high);
  const Vector& between = within_step_ ? *within_step_ : state_.content();
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const Interval span{i == 0 ? whole.low : ends[i - 1], ends[i]};
    take_part(i + 1 == ends.size() ? state_.content() : between,
              i == 0 ? state_.content() : between, span,
              ends.size() == 1 ? steps.size_after(state_.step()) : span.width(), 0);
  }
}

void ImplicitSteps::take_part(const Vector& end, const Vector& start, Interval span, double size,
                              int halvings) {
  try {
    const Attempt tried = attempt(start, span, size);
    // From here on the method swings past the answer, whether or not that leaves the bounds.
    const bool is_too_long = tried.error > std::max(0.4 * tried.change, 1e-3 * tried.spread);
    return complete(end, start, span, size, tried, is_too_long);
  } catch (const Stalled&) {
    if (halvings == most_halvings) throw;
  }
  const double middle = std::midpoint(span.low, span.high);
  take_part(within_step_.value(), start, {span.low, middle}, size / 2, halvings + 1);
  take_part(end, within_step_.value(), {middle, span.high}, size / 2, halvings + 1);
}

void ImplicitSteps::take_adaptive(AdaptiveSteps& steps) {
  // Far below the explicit limit, the grid's error is the larger one.
  const double shortest = std::max(1e-3 * state_.stability_limit(), 1e4 * round_off * steps.time);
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
    double fitting = span.width() / 2;
    try {
      const Attempt tried = attempt(state_.content(), span, span.width());
      const double allowed =
          std::max(step_tolerance * tried.spread, 10 * round_off * tried.reached.magnitude());
      fitting = tried.error > 0 ? 0.9 * span.width() * std::sqrt(allowed / tried.error) : HUGE_VAL;
      if (tried.error <= allowed || size <= shortest) {
        complete(state_.content(), state_.content(), span, span.width(), tried, false);
        steps.time = span.high;
        steps.next_size = std::min(fitting, std::max(size, 4 * span.width()));
        return;
      }
    } catch (const Stalled&) {
      if (size <= shortest) throw;
      fitting = span.width() / 2;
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
  const Medium& medium = state_.medium;
  const Vector& right_side = solver_.right_side();
  const Vector at_start = solver_.temperature_of(start);
  const Interval before = medium.extremes_of(at_start);
  Influence influence;

  state_.set_span(at_end);
  include_influence(influence);
  state_.write_net_inflow(change_, at_start);
  const double total_at_end = state_.heat_flow(at_start).net;
  double mean_total = total_at_end;
  if (state_.problem.changes_in_time()) {
    state_.set_span(span);
    include_influence(influence);
    state_.write_net_inflow(right_side, at_start);
    combine(right_side, 1 / (1 - stage), -stage / (1 - stage), change_);
    mean_total = state_.heat_flow(at_start).net;
  } else {
    assign(right_side, change_);
  }
  const double total = mean_total + stage / (1 - stage) * (mean_total - total_at_end);
  if (!state_.is_linear) fill(first_stage_, 0.0);
  HeatFlow heat = during((1 - stage) * size, solve(first_stage_, start, rate, total, span.high));
  heat.net += (1 - stage) * size * (total - mean_total);

  const double carried = (1 - stage) / stage * rate;
  state_.set_surface_span(at_end);
  write_with_storage(right_side, change_, carried, medium.capacity(), first_stage_);
  // The source is still that of the whole span.
  const double from_source = total_at_end - state_.heat_flow(solver_.temperature_of(start)).net;
  if (!state_.is_linear) assign(change_, first_stage_);
  heat +=
      during(stage * size, solve(change_, start, rate,
                                 total_at_end + carried * medium.heat_in(first_stage_), span.high));
  heat.net += stage * size * from_source;

  Attempt tried{0, 0, {}, influence.bounds_after(before), 0, heat};
  if (state_.enthalpy) {
    assign(right_side, solver_.temperature_of(start, 1, change_));
    tried.reached = medium.extremes_of(right_side);
    tried.change = medium.extremes_of(right_side, -1, solver_.temperature_of(start)).magnitude();
    tried.error =
        medium.extremes_of(right_side, -1, solver_.temperature_of(start, 1 / stage, first_stage_))
            .magnitude();
    tried.error = std::max(
        tried.error - 2 * jump_at_fronts(state_, *state_.enthalpy, right_side, start, change_),
        0.0);
  } else {
    tried.reached = medium.extremes_of(start, 1, change_);
    tried.change = largest_magnitude(change_);
    tried.error = medium.extremes_of(change_, -1 / stage, first_stage_).magnitude();
  }
  // Once differences have faded, those of earlier times set the scale.
  const Interval both = hull(before, tried.reached);
  tried.spread = std::max(both.width(), 0.1 * hull(pending_.temperatures, both).width());
  pending_.temperatures = hull(pending_.temperatures, before);
  return tried;
}

void ImplicitSteps::complete(const Vector& end, const Vector& start, Interval span, double size,
                             const Attempt& tried, bool is_too_long) {
  const double slack = 10 * solve_tolerance * tried.change + round_off * tried.reached.magnitude();
  const bool is_within = tried.reached.low >= tried.bounds.low - slack &&
                         tried.reached.high <= tried.bounds.high + slack;
  if (is_within && !is_too_long) {
    combine(change_, 1, 1, start);
    return accept(end, start, change_, tried.bounds, tried.heat, size);
  }
  constexpr int parts = 4;
  const Vector& content = first_stage_;
  assign(content, start);
  Influence influence;
  HeatFlow heat;
  for (int part = 0; part < parts; ++part) {
    state_.set_span({std::lerp(span.low, span.high, 1.0 * part / parts),
                     std::lerp(span.low, span.high, (part + 1.0) / parts)});
    include_influence(influence);
    const Vector at = solver_.temperature_of(content);
    state_.write_net_inflow(solver_.right_side(), at);
    if (!state_.is_linear) fill(change_, 0.0);
    heat += during(size / parts,
                   solve(change_, content, parts / size, state_.heat_flow(at).net, span.high));
    combine(content, 1, 1, change_);
  }
  // Only the solves' own errors can lie beyond these.
  accept(end, start, content, influence.bounds_after(state_.medium.extremes_of(start)), heat, size);
}

void ImplicitSteps::accept(const Vector& end, const Vector& start, const Vector& reached,
                           Interval bounds, HeatFlow heat, double size) {
  if (!state_.enthalpy) assign(reached, reached, bounds.low, bounds.high);
  const HeatBalance gain = gain_between(start, reached, state_.medium.capacity());
  balance_.flow += heat;
  balance_.stored += gain.stored;
  // The rounding of the temperatures also makes flows, which a long step adds up.
  balance_.rounding += gain.rounding * (1 + size / state_.stability_limit());
  assign(end, reached);
}

void ImplicitSteps::include_influence(Influence& influence) {
  if (!constant_influence_) {
    constant_influence_.emplace();
    for (const Boundary* each : state_.boundaries) {
      if (!each->changes()) constant_influence_->include(each->influence(state_.step()));
    }
  }
  influence.include(*constant_influence_);
  for (const Boundary* each : state_.boundaries) {
    if (each->changes()) influence.include(each->influence(state_.step()));
  }
  if (state_.source) influence.include(state_.source->influence());
}

HeatFlow ImplicitSteps::solve(const Vector& change, const Vector& start, double rate, double total,
                              double time) {
  const StageSolver::Result result = solver_.solve(change, start, rate, total, time);
  pending_.iterations += result.iterations;
  return result.flow;
}

}  // namespace cartwright::detail
