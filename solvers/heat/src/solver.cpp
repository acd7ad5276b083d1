#include <cartwright/solvers/heat.hpp>

#include "implicit.hpp"
#include "steady.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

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

HeatState::HeatState(const Grid& on, const HeatProblem& given)
    : grid(checked_for_heat(on)),
      problem(given),
      medium(grid, problem),
      temperature("temperature", grid) {
  if (!problem.source.is_zero()) source.emplace(problem.source, grid, medium).check_values();
  std::map<Face, ThermalWall> conditions = problem.walls;
  for (const Face face : grid.walls()) {
    const auto condition = conditions.extract(face);
    walls.emplace_back(grid, face, condition ? condition.mapped() : ThermalWall{WallFlux{}}, medium,
                       source ? source->spills().drops_at(face) : Kokkos::View<double*>());
    walls.back().check_values(0);
    walls.back().impose(temperature);
  }
  if (!conditions.empty()) {
    throw InputError(fmt::format("{} is no wall: the grid is periodic there or lacks that axis",
                                 name_of(conditions.begin()->first)));
  }
  if (!problem.initial_temperature.is_zero()) {
    fill(temperature, problem.initial_temperature);
    medium.weigh_initial(temperature);
  }
}

HeatState::~HeatState() = default;

const Wall& HeatState::wall(Face face) const {
  const auto found = std::ranges::find(walls, face, &Wall::face);
  if (found == walls.end()) throw InputError(fmt::format("the grid has no wall {}", name_of(face)));
  return *found;
}

double HeatState::time() const {
  return adaptive ? adaptive->time : steps ? steps->time(step()) : 0;
}

std::vector<std::pair<const Expression*, Scope>> HeatState::formulas(Interval span) const {
  std::vector all{std::pair(&problem.source, Scope::of(grid.geometry(), span))};
  for (const Wall& each : walls) {
    for (const Expression& formula : each.formulas())
      all.emplace_back(&formula, Scope::of(grid.geometry(), each.face(), span));
  }
  return all;
}

void HeatState::set_wall_spans(std::span<const Interval> spans) {
  for (Wall& each : walls) each.set_spans(step(), spans);
}

void HeatState::set_span(Interval span) {
  set_wall_spans({&span, 1});
  if (source) source->set_span(span);
}

double HeatState::wall_conductance() const {
  double sum = 0;
  for (const Wall& each : walls) sum += each.drain(nullptr, step());
  return sum;
}

HeatFlow HeatState::heat_flow(const Vector& at, const Vector* change) const {
  HeatFlow flow = source ? source->power() : HeatFlow{};
  for (const Wall& each : walls) flow += each.heat_flow(at, change, step());
  return flow;
}

void HeatState::write_net_inflow(const Vector& out, const Vector& at) const {
  at.set_boundary(Mirror{});
  if (!source) fill(out, 0.0);
  HeatMatrix(*this, /*rate=*/0).subtract(out, source ? source->field() : out, at);
  for (const Wall& each : walls) {
    each.add_inflow(out, at, step());
    each.impose(at);
  }
}

}  // namespace detail

bool HeatProblem::changes_in_time() const {
  return source.depends_on_time() || std::ranges::any_of(walls, [](const auto& wall) {
           return value_of(wall.second).depends_on_time() ||
                  coefficient_of(wall.second).depends_on_time();
         });
}

HeatSolver::HeatSolver(const Grid& grid, const HeatProblem& problem)
    : state_(std::make_unique<detail::HeatState>(grid, problem)) {}
HeatSolver::HeatSolver(HeatSolver&&) noexcept = default;
HeatSolver& HeatSolver::operator=(HeatSolver&&) noexcept = default;
HeatSolver::~HeatSolver() = default;

double HeatSolver::bytes_per_rank(const Grid& grid, const HeatProblem& problem, Method method,
                                  bool measures_distance) {
  const double field = Field<double>::bytes_per_rank(grid);
  double working = method == Method::explicit_steps ? detail::bytes_to_replace(grid) : 0;
  if (method == Method::implicit_steps)
    working += detail::ImplicitSteps::bytes_per_rank(grid, problem);
  if (method == Method::steady_state || measures_distance)
    working += detail::SteadySolve::bytes_per_rank(grid) + (measures_distance ? field : 0);
  return (problem.source.is_zero() ? 1 : 2) * field + working +
         detail::Medium::bytes_per_rank(grid, problem.materials);
}

std::int64_t HeatSolver::steps_taken() const { return state_->step(); }
double HeatSolver::time() const { return state_->time(); }
const Field<double>& HeatSolver::temperature() const { return state_->temperature; }
const Field<std::uint8_t>& HeatSolver::material() const { return state_->medium.index(); }
Point HeatSolver::unresolved_gaps() const { return state_->medium.narrowest_gaps(); }
void HeatSolver::on_pause(std::function<void()> pause) { state_->on_pause = std::move(pause); }

std::int64_t HeatSolver::iterations() const {
  return state_->implicit ? state_->implicit->record().iterations : 0;
}

double HeatSolver::heat_flow(Face face) const {
  if (state_->source && state_->source->spills().reach_a_wall()) state_->return_to_present();
  return state_->wall(face).heat_flow(temperature(), nullptr, steps_taken()).net +
         state_->flows_below_rounding[face];
}

double HeatSolver::source_power() const {
  state_->return_to_present();
  return state_->source ? state_->source->power().net : 0;
}

double HeatSolver::imbalance() const {
  state_->return_to_present();
  const Field<double> inflow("net inflow", state_->grid);
  state_->write_net_inflow(inflow, temperature());
  const double sum =
      reduce(op::sum, KOKKOS_LAMBDA(double net) { return std::fabs(net); }, pointwise(inflow));
  return sum * state_->grid.geometry().cell_volume();
}

void HeatSolver::check_finite() const {
  for (const detail::Wall& wall : state_->walls) {
    if (wall.changes()) wall.check_values(steps_taken());
  }
  if (std::isfinite(largest_magnitude(temperature()))) return;
  if (state_->source) state_->source->check_values();
  throw Error(
      fmt::format("the temperature is no longer finite at step {} (t = {:g} s); check that the "
                  "source and the walls' values are finite at all earlier times",
                  steps_taken(), time()));
}

}  // namespace cartwright
