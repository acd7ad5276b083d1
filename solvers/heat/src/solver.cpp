#include <cartwright/solvers/heat.hpp>

#include "bodies.hpp"
#include "guarded_steps.hpp"
#include "implicit.hpp"
#include "steady_solve.hpp"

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
      is_linear(problem.is_linear()),
      zero(problem.temperature_unit == TemperatureUnit::celsius ? 273.15 : 0),
      medium(grid, problem),
      temperature("temperature", grid),
      samples(medium) {
  const Substances& substances = medium.substances();
  SurfaceLaw law{zero, substances.conduction_varies};
  if (substances.conduction_varies || substances.storage_varies) {
    const Laws& laws = enthalpy.emplace(medium).laws();
    law.laws = enthalpy->cells().laws;
    haste = laws.haste_within(laws.planned_range());
  }
  if (problem.has_sources()) source.emplace(problem, medium).check_values();
  std::map<Face, ThermalWall> conditions = problem.walls;
  for (const Face face : grid.walls()) {
    const auto condition = conditions.extract(face);
    Wall& wall = walls.emplace_back(face, condition ? condition.mapped() : ThermalWall(), medium,
                                    law, source ? source->drops_at(face) : DeviceList<double>());
    boundaries.push_back(&wall);
    wall.check_values(0);
    if (!enthalpy) wall.impose(temperature);
  }
  if (!conditions.empty()) {
    throw InputError(fmt::format("{} is no wall: the grid is periodic there or lacks that axis",
                                 name_of(conditions.begin()->first)));
  }
  if (substances.has_voids) boundaries.push_back(&voids.emplace(medium, law));
  medium.forget_links();
  write_initial_temperature(temperature);
  if (enthalpy) enthalpy->write_content(enthalpy->content(), temperature);
}

void HeatState::write_initial_temperature(const Vector& out) const {
  if (problem.initial_temperature.is_zero()) return fill(out, 0.0);
  fill(out, problem.initial_temperature);
  medium.weigh_initial(out);
  const double lowest = problem.temperature_unit ? medium.extremes_of(out).low : 0;
  if (lowest >= -zero) return;
  throw InputError(
      fmt::format("{:g} is below absolute zero; check HeatProblem::temperature_unit", lowest),
      problem.initial_temperature.setting());
}

const Enthalpy* HeatState::varying_conduction() const {
  return enthalpy && medium.substances().conduction_varies ? &*enthalpy : nullptr;
}

const Voids* HeatState::active_voids() const {
  return voids && !voids->pass_no_heat() ? &*voids : nullptr;
}

const FloatingBodies& HeatState::floating_bodies() const {
  if (!bodies) bodies = std::make_unique<FloatingBodies>(*this);
  return *bodies;
}

void HeatState::check_properties(const Vector& at, bool of_storage_too) const {
  if (!enthalpy) return;
  const int count = medium.substances().count();
  const auto first_fault = [&](const std::vector<Interval>& ranges) -> std::optional<InputError> {
    for (int i = 0; i < count; ++i) {
      if (!(ranges[i].width() >= 0)) continue;
      auto fault = enthalpy->laws().fault_in(i, ranges[i], of_storage + (of_storage_too ? 1 : 0));
      if (fault) return fault;
    }
    return std::nullopt;
  };
  if (!first_fault(std::vector(count, medium.extremes_of(at)))) return;
  if (const auto fault = first_fault(temperature_ranges(at, /*on_surfaces=*/false)))
    throw InputError(*fault);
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

std::vector<Acting> HeatState::formulas(Interval span) const {
  std::vector all{Acting(&problem.source, Scope::of(grid.geometry(), span))};
  for (const Material& material : problem.materials) {
    for (const Expression* formula : {&material.power, &material.source})
      all.emplace_back(formula, Scope::of(grid.geometry(), span));
  }
  for (const Boundary* each : boundaries)
    std::ranges::copy(each->formulas(span), back_inserter(all));
  return all;
}

std::int64_t HeatState::steps_at_once() const {
  std::int64_t count = source ? source->steps_at_once() : GridExpression::max_steps;
  for (const Boundary* each : boundaries)
    count = std::min<std::int64_t>(count, each->steps_at_once());
  return count;
}

void HeatState::set_explicit_steps(std::int64_t first_step, const std::vector<Interval>& spans) {
  for (Boundary* each : boundaries) each->set_explicit_steps(first_step, spans);
  if (source) source->set_explicit_steps(first_step, spans);
}

// NOLINTNEXTLINE(readability-make-member-function-const): the boundaries are its own
void HeatState::set_surface_span(Interval span) {
  for (Boundary* each : boundaries) each->set_spans(step(), {&span, 1});
}

void HeatState::set_span(Interval span) {
  set_surface_span(span);
  if (source) source->set_span(span);
}

std::vector<double> HeatState::surface_flows(const Vector& at, const Vector* change) const {
  std::vector<double> flows;
  flows.reserve(walls.size());
  for (const Wall& each : walls) flows.push_back(each.heat_flow(at, change, step()).net);
  for (int i = 0; voids && i < medium.substances().count(); ++i)
    flows.push_back(medium.arrangement().is_void(i) ? voids->heat_flow_of(i, at, change, step())
                                                    : 0);
  return flows;
}

HeatFlow HeatState::heat_flow(const Vector& at, const Vector* change) const {
  HeatFlow flow = source ? source->power() : HeatFlow{};
  for (const Boundary* each : boundaries) flow += each->heat_flow(at, change, step());
  return flow;
}

void HeatState::write_net_inflow(const Vector& out, const Vector& at) const {
  at.set_boundary(Mirror{});
  if (!source) fill(out, 0.0);
  if (const Enthalpy* varying = varying_conduction()) {
    if (source) assign(out, source->field());
    varying->add_inflow(out, at);
  } else {
    HeatMatrix(*this, /*rate=*/0, at).subtract(out, source ? source->field() : out, at);
  }
  for (const Boundary* each : boundaries) each->add_inflow(out, at, step());
  if (enthalpy) return;
  for (const Wall& each : walls) each.impose(temperature);
}

}  // namespace detail

HeatSolver::HeatSolver(const Grid& grid, const HeatProblem& problem)
    : state_(std::make_unique<detail::HeatState>(grid, problem)) {}
HeatSolver::HeatSolver(HeatSolver&&) noexcept = default;
HeatSolver& HeatSolver::operator=(HeatSolver&&) noexcept = default;
HeatSolver::~HeatSolver() = default;

double HeatSolver::bytes_per_rank(const Grid& grid, const HeatProblem& problem, Method method,
                                  bool measures_distance) {
  const double field = Field<double>::bytes_per_rank(grid);
  const bool has_voids = std::ranges::any_of(
      problem.materials, [](const Material& each) { return each.void_surface.has_value(); });
  double working = 0;
  if (method == Method::explicit_steps)
    working = has_voids ? field : detail::bytes_to_replace(grid);
  if (detail::has_enthalpy(problem))
    working = detail::Enthalpy::bytes_per_rank(grid, static_cast<int>(problem.materials.size()));
  if (method == Method::implicit_steps)
    working += detail::ImplicitSteps::bytes_per_rank(grid, problem);
  if (method == Method::steady_state || measures_distance)
    working += detail::SteadySolve::bytes_per_rank(grid, problem) + (measures_distance ? field : 0);
  return (1 + detail::HeatSource::fields_for(problem)) * field + working +
         detail::Medium::bytes_per_rank(grid, problem.materials);
}

std::int64_t HeatSolver::steps_taken() const { return state_->step(); }
double HeatSolver::time() const { return state_->time(); }
const Field<double>& HeatSolver::temperature() const { return state_->temperature; }
const Field<std::uint8_t>& HeatSolver::material() const { return state_->medium.index(); }
Point HeatSolver::unresolved_gaps() const { return state_->medium.narrowest_gaps(); }
void HeatSolver::set_blocking(const Blocking& blocking) {
  state_->content().set_blocking(blocking);  // which checks it
  state_->blocking = blocking;
  state_->apply_blocking();
}
void HeatSolver::on_pause(std::function<void()> pause) { state_->on_pause = std::move(pause); }

std::int64_t HeatSolver::iterations() const {
  return state_->implicit ? state_->implicit->record().iterations : 0;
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
