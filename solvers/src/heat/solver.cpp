#include <cartwright/solvers/heat.hpp>

#include "implicit.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

struct AtStep {
  GridExpression::Kernel formula;
  std::int64_t step;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const { return formula(cell, step); }
};

struct IsFinite {
  KOKKOS_INLINE_FUNCTION bool operator()(double value) const { return std::fabs(value) < HUGE_VAL; }
};

bool is_finite(const Field<double>& field) {
  return reduce(op::logical_and, IsFinite{}, pointwise(field));
}

/// The field is checked in place of the formula, which costs much more to evaluate.
void fill_checked(const Field<double>& field, const GridExpression& formula) {
  if (formula.expression().is_zero()) return;
  fill(field, AtStep{formula.kernel(), 0});
  if (!is_finite(field)) formula.check_values(0);
}

/// The walls' kernels know no corner ghosts, so the stencil must have none.
Grid checked_for_heat(const Grid& grid) {
  auto offsets = grid.stencil().neighbors();
  std::ranges::sort(offsets);
  if (offsets == von_neumann(grid.dimension()).offsets()) return grid;
  throw InputError(
      fmt::format("the heat solver needs a grid with the stencil von_neumann({}), not {}",
                  grid.dimension(), grid.stencil().name()),
      "stencil");
}

}  // namespace

namespace detail {

HeatState::HeatState(const Grid& on, HeatProblem problem)
    : grid(checked_for_heat(on)),
      medium(grid, problem),
      temperature("temperature", grid),
      source_formula(problem.source, grid) {
  for (const Face face : grid.walls()) {
    const auto given = problem.walls.extract(face);
    walls.emplace_back(grid, face, given ? given.mapped() : ThermalWall{WallFlux{}}, medium);
    walls.back().check_values(0);
    walls.back().impose(temperature);
  }
  if (!problem.walls.empty()) {
    throw InputError(fmt::format("{} is no wall: the grid is periodic there or lacks that axis",
                                 name_of(problem.walls.begin()->first)));
  }
  fill_checked(temperature, GridExpression(problem.initial_temperature, grid));
  if (!problem.source.is_zero()) fill_checked(source.emplace("source", grid), source_formula);
}

HeatState::~HeatState() = default;

const Wall& HeatState::wall(Face face) const {
  const auto found = std::ranges::find(walls, face, &Wall::face);
  if (found == walls.end()) throw InputError(fmt::format("the grid has no wall {}", name_of(face)));
  return *found;
}

void HeatState::prepare_steps(std::int64_t first, std::int64_t count) {
  if (!steps) return;
  std::vector<double> times(count);
  for (std::int64_t i = 0; i < count; ++i) times[i] = steps->time(first + i);
  set_times(first, times);
}

void HeatState::set_times(std::int64_t first_step, std::span<const double> times) {
  for (Wall& each : walls) each.set_times(first_step, times);
  if (!source || !source_formula.expression().depends_on_time()) return;
  source_formula.set_times(first_step, times);
  fill(*source, AtStep{source_formula.kernel(), first_step});
}

bool HeatState::has_level() const { return std::ranges::any_of(walls, &Wall::sets_level); }

void HeatState::write_net_inflow(const Field<double>& out, const Field<double>& at) const {
  with_net_inflow(
      *this, [&](const auto& inflow, const auto&... inputs) { sweep(out, inflow, at, inputs...); });
}

}  // namespace detail

bool HeatProblem::changes_in_time() const {
  return source.depends_on_time() || std::ranges::any_of(walls, [](const auto& wall) {
           return detail::value_of(wall.second).depends_on_time() ||
                  detail::coefficient_of(wall.second).depends_on_time();
         });
}

HeatSolver::HeatSolver(const Grid& grid, HeatProblem problem)
    : state_(std::make_unique<detail::HeatState>(grid, std::move(problem))) {}
HeatSolver::HeatSolver(HeatSolver&&) noexcept = default;
HeatSolver& HeatSolver::operator=(HeatSolver&&) noexcept = default;
HeatSolver::~HeatSolver() = default;

double HeatSolver::bytes_per_rank(const Grid& grid, const HeatProblem& problem, Method method) {
  const double field = Field<double>::bytes_per_rank(grid);
  const double working = method == Method::explicit_steps ? field
                         : method == Method::implicit_steps
                             ? detail::ImplicitSteps::bytes_per_rank(grid)
                             : detail::ConjugateGradients::bytes_per_rank(grid);
  return (problem.source.is_zero() ? 1 : 2) * field + working +
         detail::Medium::bytes_per_rank(grid, problem.materials);
}

double HeatSolver::safe_step(const Grid& grid, const HeatProblem& problem) {
  return detail::Medium::safe_step(grid, problem);
}

double HeatSolver::stability_limit() const { return state_->medium.stability_limit(); }
std::int64_t HeatSolver::steps_taken() const { return state_->temperature.step(); }
const Field<double>& HeatSolver::temperature() const { return state_->temperature; }
const Field<std::uint8_t>& HeatSolver::material() const { return state_->medium.index(); }

std::int64_t HeatSolver::iterations() const {
  return state_->implicit ? state_->implicit->iterations() : 0;
}

double HeatSolver::time() const {
  const std::optional<TimeSteps>& steps = state_->steps;
  return steps ? steps->time(steps_taken()) : 0;
}

double HeatSolver::heat_flow(Face face) const {
  return state_->wall(face).heat_flow(temperature());
}

void HeatSolver::check_finite() const {
  for (const detail::Wall& wall : state_->walls) {
    if (wall.changing() != nullptr) wall.check_values(steps_taken());
  }
  if (is_finite(temperature())) return;
  state_->source_formula.check_values(steps_taken());
  throw Error(
      fmt::format("the temperature is no longer finite at step {} (t = {:g} s); check that the "
                  "source and the walls' values are finite at all earlier times",
                  steps_taken(), time()));
}

}  // namespace cartwright
