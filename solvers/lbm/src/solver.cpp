#include <cartwright/solvers/lbm.hpp>

#include <cartwright/grid/overlap.hpp>

#include "formulas.hpp"
#include "state.hpp"

#include <algorithm>
#include <numbers>

namespace cartwright {
namespace detail {
namespace {

constexpr std::int64_t steps_between_overflow_checks = 10;

bool is_buoyant(const FlowProblem& problem) {
  return problem.thermal && problem.thermal->expansion != 0 && problem.thermal->gravity != Point{};
}

bool can_drift(const FlowProblem& problem) {
  const auto is_open = [&](const auto& entry) { return problem.is_open(entry.first); };
  return !has_face<PressureOpening>(problem) &&
         (std::ranges::any_of(problem.boundaries, is_open) || !problem.obstacles.empty());
}

std::unique_ptr<LatticeKernels> make_kernels(const FlowState& state) {
  const KernelSettings settings{
      state.problem.lattice, state.units.tau, state.units.thermal_tau.value_or(1),
      is_buoyant(state.problem) ||
          !std::ranges::all_of(state.problem.acceleration, &Expression::is_zero),
      rests_across_x(state.grid, state.problem)};
  const int directions = state.grid.stencil().size();
  return (directions == 9    ? d2q9_kernels
          : directions == 19 ? d3q19_kernels
                             : d3q27_kernels)(state.fields(), settings);
}

void find_boundaries(FlowState& state) {
  const ObstacleMap obstacles(state.grid, state.problem.obstacles);
  obstacles.copy_to(state.solid);
  state.fluid_cells = static_cast<double>(obstacles.fluid_cells());
  state.grid.comm().fail_together([&] {
    state.boundaries.emplace(state.flow,
                             find_flow_links(state.flow, state.problem, state.units,
                                             state.pressure_level, obstacles, state.values),
                             state.values);
    if (state.thermal) {
      state.heat_boundaries.emplace(*state.thermal, state.problem, state.units,
                                    state.temperature_level, obstacles, state.values);
    }
    state.values.finish();
  });
  if (state.thermal) state.heat_boundaries->find_bounds();
  check_inflow(state, obstacles);
}

/// Between the hottest and the coldest boundary or, if they are alike, the initial temperature.
double find_temperature_difference(const FlowState& state) {
  const auto [coldest, hottest] =
      hull_over(state.grid.comm(), state.heat_boundaries->given_at_first());
  return state.problem.reference.temperature_difference.value_or(
      hottest > coldest    ? hottest - coldest
      : hottest == coldest ? std::abs(hottest - state.temperature_level)
                           : 0);
}

}  // namespace

FlowState::FlowState(const Grid& on, FlowProblem given)
    : grid(on),
      problem(std::move(given)),
      units(grid, problem),
      solid("solid", grid, {.ghost_depth = 0}),
      flow("populations", grid, grid.stencil(), problem.lattice.precision,
           /*ghosts_stream=*/has_face<SlipWall>(problem) || has_face<PressureOpening>(problem)),
      acceleration(grid, problem, units),
      values(grid) {
  const Precision precision = problem.lattice.precision;
  if (problem.thermal) thermal.emplace(grid, precision);
  if (is_buoyant(problem)) buoyant_force.emplace(grid, precision, /*uniform=*/false);
  kernels = make_kernels(*this);
  blocking.emplace(*this, Blocking{});
  shell = boxes_around(grid.owned(), flow.core());

  const InitialState initial(grid, problem, units);
  pressure_level = initial.pressure_level();
  temperature_level = initial.temperature_level();
  find_boundaries(*this);
  if (thermal) {
    temperature_difference = find_temperature_difference(*this);
    initial_temperatures = initial.temperatures(solid.view());
  }
  initial_speed = initial.highest_speed(solid.view());
  units.check_speed(initial_speed, "FlowProblem::initial_velocity");
  check_faces_at(*this, {});

  start(initial);
  if (can_drift(problem)) sealed_density = survey().density;
}

double FlowState::density_drift() {
  return sealed_density ? (survey().density - *sealed_density) / fluid_cells : 0;
}

LatticeFields FlowState::fields() const {
  return {&flow, thermal ? &*thermal : nullptr, &acceleration.field(),
          buoyant_force ? &*buoyant_force : &acceleration.field(), solid.view()};
}

double FlowState::ramped(double when) const {
  if (when >= units.ramp) return 1;
  const double angle = 2 * std::numbers::pi * when / units.ramp;
  return (angle - std::sin(angle)) / (2 * std::numbers::pi);
}

template <class Collide>
void FlowState::stream(Parity reached, const Collide& collide) const {
  for (const Box& box : shell) collide(box);
  boundaries->emit_images(FlowBoundaries::Part::shell, reached);
  std::vector<Exchange> exchanges;
  exchanges.push_back(flow.start_exchange(reached));
  if (thermal) {
    exchanges.push_back(thermal->heat.start_exchange(reached));
    exchanges.push_back(thermal->carried.start_exchange(reached));
  }
  // A cell takes long, and thin slabs cost it nothing, so the messages get many chances to move.
  update_during(exchanges, grid, flow.core(), flow.core(), collide, /*most_slabs=*/64);
  boundaries->emit_images(FlowBoundaries::Part::core, reached);
  boundaries->bounce_back(reached);
  if (thermal) heat_boundaries->apply(reached);
}

Point FlowState::buoyancy_per_kelvin() const {
  Point force;
  for (int axis = 0; axis < grid.dimension() && problem.thermal; ++axis) {
    force[axis] = -problem.thermal->gravity[axis] * problem.thermal->expansion * units.time_step /
                  units.velocity;
  }
  return force;
}

void FlowState::update_force() {
  if (!buoyant_force) return;
  kernels->apply_buoyancy(
      parity(), buoyancy_per_kelvin(),
      problem.thermal->reference_temperature.value_or(temperature_level) - temperature_level);
}

void FlowState::start(const InitialState& initial) {
  values.update({}, ramped(0));
  acceleration.update(0);
  initial.emit_equilibrium(fields());
  stream(parity(), [&](const Box& box) { kernels->bounce_at_row_ends(box, Parity::even); });
  initial.settle_heat(fields());
  update_force();
  initial.settle_flow(fields());
}

void FlowState::set_faces_for(std::int64_t step) {
  // The populations meet the faces halfway through the step.
  const double halfway = (static_cast<double>(step) + 0.5) * units.time_step;
  values.update(span_of(step), ramped(halfway));
}

void FlowState::stream_again() {
  set_faces_for(steps - 1);
  stream(parity(),
         [&](const Box& box) { kernels->bounce_at_row_ends(box, parity_after(steps - 1)); });
  acceleration.update(steps);
  update_force();
}

void FlowState::step() {
  set_faces_for(steps);
  stream(parity_after(steps + 1), [&](const Box& box) { kernels->collide(box, parity()); });
  acceleration.update(++steps);
  if (!holds_force()) update_force();
}

void FlowState::advance(std::int64_t most) {
  const auto sketch = [&] {
    return Convergence::Sketches{kernels->sketch_velocity(parity()),
                                 thermal ? kernels->sketch_temperature(parity()) : Sketch{}};
  };
  const bool is_observed = convergence && convergence->next_step() == steps + 1;
  const Convergence::Sketches before = is_observed ? sketch() : Convergence::Sketches{};
  most = std::min(most, steps_between_overflow_checks - steps % steps_between_overflow_checks);
  if (convergence && convergence->next_step() > steps)
    most = is_observed ? 1 : std::min(most, convergence->next_step() - 1 - steps);
  blocking->take(*this, most);
  if (steps % steps_between_surveys == 0) {
    survey();
  } else if (steps % steps_between_overflow_checks == 0) {
    check_for_overflow();
  }
  if (is_observed) convergence->observe(*this, before, sketch());
}

}  // namespace detail

FlowSolver::FlowSolver(FlowSolver&&) noexcept = default;
FlowSolver& FlowSolver::operator=(FlowSolver&&) noexcept = default;
FlowSolver::~FlowSolver() = default;

double FlowSolver::bytes_per_rank(const Grid& grid, const FlowProblem& problem) {
  using detail::Populations;
  const Precision precision = problem.lattice.precision;
  double bytes = Populations::bytes_per_rank(grid, grid.stencil().size(), precision) +
                 Field<std::uint8_t>::bytes_per_rank(grid, {.ghost_depth = 0}) +
                 detail::Acceleration::bytes_per_rank(grid, problem) +
                 detail::ForceField::bytes_per_rank(grid, precision, !detail::is_buoyant(problem));
  if (problem.thermal) bytes += detail::HeatPopulations::bytes_per_rank(grid, precision);
  return bytes;
}

std::int64_t FlowSolver::steps_taken() const { return state_->steps; }
double FlowSolver::time() const { return state_->time(); }
const Field<std::uint8_t>& FlowSolver::solid() const { return state_->solid; }

void FlowSolver::advance(std::int64_t steps) {
  const std::int64_t last = steps_taken() + std::min(steps, plan_.last_step - steps_taken());
  while (steps_taken() < last) state_->advance(last - steps_taken());
}

void FlowSolver::set_blocking(const Blocking& blocking) {
  state_->flow.field().set_blocking(blocking);  // which checks it
  state_->blocking.emplace(*state_, blocking);
}

bool FlowSolver::shares_passes() const { return state_->blocking->shares_passes(); }

}  // namespace cartwright
