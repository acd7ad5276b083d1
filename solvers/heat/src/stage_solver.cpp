#include "stage_solver.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

// A melting front moves by about a cell in each round.
constexpr int most_rounds = 40;
constexpr double gain_of_a_round = 3e-3;

}  // namespace

void write_with_storage(const Vector& out, const Vector& inflow, double rate,
                        const CellCapacity& capacity, const Vector& change) {
  sweep(
      out,
      KOKKOS_LAMBDA(double own, Near<double> rise) {
        return own + rate * capacity(rise.cell()) * rise();
      },
      pointwise(inflow), pointwise(change));
}

StageSolver::StageSolver(const HeatState& state) : state_(state), solver_(state) {
  if (state.is_linear) return;
  fields_ = {{"fixed", state.grid}, {"trial temperature", state.grid}, {"correction", state.grid}};
  if (state.enthalpy) fields_->uptake.emplace("uptake", state.grid);
}

double StageSolver::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  return ChangeSolver::bytes_per_rank(grid, problem) +
         (problem.is_linear() ? 0 : 4) * Vector::bytes_per_rank(grid);
}

const Vector& StageSolver::temperature_of(const Vector& a, double factor, const Vector& b) const {
  const Vector& out = fields_.value().temperature;
  if (state_.enthalpy) {
    state_.enthalpy->write_temperature(out, a, factor, b);
  } else {
    assign(out, a);
    combine(out, 1, factor, b);
  }
  return out;
}

Vector StageSolver::temperature_of(const Vector& content) const {
  if (&content == &state_.content()) return state_.temperature;
  return state_.enthalpy ? temperature_of(content, 0, content) : content;
}

StageSolver::Result StageSolver::solve(const Vector& change, const Vector& start, double rate,
                                       double total, double time) {
  if (fields_) return iterate(change, start, rate, total, time);
  if (rate != solver_.terms().rate() ||
      std::ranges::any_of(state_.boundaries, &Boundary::conductance_changes))
    solver_.set_up(rate, state_.temperature);
  const int iterations = solve_linear(change, solve_tolerance, total, time);
  return {iterations, state_.heat_flow(start, &change)};
}

int StageSolver::solve_linear(const Vector& change, double tolerance, double total, double time) {
  const auto [converged, iterations, residual] = solver_.find(change, tolerance, state_.on_pause);

  // The longer the step, the less the residual tells of the heat in the whole body.
  const double left = total - solver_.terms().drain(&change);
  if (converged && std::isfinite(left)) {
    solver_.add_level(change, left);
    return iterations;
  }

  for (const Boundary* each : state_.boundaries) each->check_values(state_.step());
  if (state_.source) state_.source->check_values();
  const std::string why =
      std::isfinite(residual) && std::isfinite(left)
          ? fmt::format("its relative residual is {:.2g}, above {:g}", residual, tolerance)
          : "its residual is out of the range of numbers";
  const std::string message = fmt::format(
      "the implicit step to t = {:g} s did not converge: {}; check the size of the "
      "step and the units, which are SI",
      time, why);
  if (fields_) throw Stalled(message);
  throw Error(message);
}

StageSolver::Result StageSolver::iterate(const Vector& change, const Vector& start, double rate,
                                         double total, double time) {
  const auto& [fixed, temperature, correction, uptake] = fields_.value();
  const Medium& medium = state_.medium;
  state_.write_net_inflow(fixed, temperature_of(start));
  combine(fixed, -1, 1, right_side());
  const double fixed_total = total - state_.heat_flow(temperature_of(start)).net;
  // The rounding of the temperatures makes flows, which a long step adds up.
  const double noise = round_off * medium.extremes_of(start).magnitude() *
                       (4 + 1 / (rate * state_.stability_limit()));

  int iterations = 0;
  for (int round = 0; round < most_rounds; ++round) {
    const Vector& at = temperature_of(start, 1, change);
    state_.write_net_inflow(right_side(), at);
    combine(right_side(), 1, 1, fixed);
    write_with_storage(right_side(), right_side(), -rate, medium.capacity(), change);
    if (uptake) state_.enthalpy.value().write_uptake(*uptake, start, change);
    solver_.set_up(rate, at, uptake ? &*uptake : nullptr);
    const double left = fixed_total + state_.heat_flow(at).net - rate * medium.heat_in(change);
    iterations += solve_linear(correction, gain_of_a_round, left, time);
    if (uptake) multiply(correction, *uptake);
    combine(change, 1, 1, correction);
    if (largest_magnitude(correction) <= solve_tolerance * largest_magnitude(change) + noise)
      return {iterations, state_.heat_flow(temperature_of(start, 1, change))};
  }
  throw Stalled(
      fmt::format("the implicit step to t = {:g} s did not converge, even in very short parts: its "
                  "temperatures "
                  "keep changing; smooth the jumps of the properties, or take explicit steps",
                  time));
}

}  // namespace cartwright::detail
