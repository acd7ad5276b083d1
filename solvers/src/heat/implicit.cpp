#include "implicit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cartwright::detail {
namespace {

constexpr double first_stage = 2 - std::numbers::sqrt2;
constexpr double carried_share =
    (1 - first_stage) * (1 - first_stage) / (first_stage * (2 - first_stage));

// Of the heat that a stage has to move. The error of the step itself is far above that.
constexpr double tolerance = 1e-8;

}  // namespace

ImplicitSteps::ImplicitSteps(HeatState& state)
    : state_(state), solver_(state), carried_("carried inflow", state.grid) {}

double ImplicitSteps::bytes_per_rank(const Grid& grid) {
  return ConjugateGradients::bytes_per_rank(grid) + Vector::bytes_per_rank(grid);
}

void ImplicitSteps::take(const TimeSteps& steps) {
  const std::int64_t step = state_.temperature.step();
  const double size = steps.size_after(step);
  const double rate = 2 / (first_stage * size);
  state_.write_net_inflow(carried_, state_.temperature);
  solve_stage(steps.time(step) + first_stage * size, rate, 1);
  state_.write_net_inflow(solver_.residual(), state_.temperature);
  add_scaled(carried_, 1, solver_.residual());
  state_.temperature.set_step(step + 1);
  solve_stage(steps.time(step + 1), rate, carried_share);
}

void ImplicitSteps::solve_stage(double time, double rate, double share) {
  const std::int64_t step = state_.temperature.step();
  state_.set_times(step, {&time, 1});
  if (std::exchange(rate_, rate) != rate ||
      std::ranges::any_of(state_.walls, &Wall::conductance_changes))
    solver_.set_matrix(rate);
  state_.write_net_inflow(solver_.residual(), state_.temperature);
  add_scaled(solver_.residual(), share, carried_);
  const double unit = solver_.rescale_residual();
  if (unit == 0) return;
  const double first = solver_.residual_norm();
  double norm = first;
  solver_.solve(
      state_.temperature, tolerance * first,
      [&](double now) {
        norm = now;
        ++iterations_;
      },
      unit);
  if (norm <= tolerance * first && std::isfinite(norm)) return;
  for (const Wall& wall : state_.walls) wall.check_values(step);
  state_.source_formula.check_values(step);
  const std::string why =
      std::isfinite(norm)
          ? fmt::format("its relative residual is {:.2g}, above {:g}", norm / first, tolerance)
          : "its residual is out of the range of numbers";
  throw Error(
      fmt::format("the implicit step to t = {:g} s did not converge: {}; check the size of the "
                  "step and the units, which are SI",
                  time, why));
}

}  // namespace cartwright::detail
