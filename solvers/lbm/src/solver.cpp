#include <cartwright/solvers/lbm.hpp>

#include <cartwright/grid/overlap.hpp>

#include "creeping/viscous_time.hpp"
#include "formulas.hpp"
#include "sparse/fluid_store.hpp"
#include "sparse/storage_choice.hpp"
#include "state.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace cartwright {
namespace detail {
namespace {

constexpr std::int64_t steps_between_overflow_checks = 10;
constexpr std::int64_t steps_between_noise_checks = 1000;

// No pass reaches across any of these.
static_assert(FlowHeat::steps_between_moves % steps_between_overflow_checks == 0 &&
              steps_between_samples % steps_between_overflow_checks == 0 &&
              Extrapolation::shortest_stretch % steps_between_overflow_checks == 0);

bool is_buoyant(const FlowProblem& problem) {
  return problem.thermal && problem.thermal->expansion != 0 && problem.thermal->gravity != Point{};
}

bool can_drift(const FlowProblem& problem) {
  return !has_face<PressureOpening>(problem) &&
         (problem.has_openings() || !problem.obstacles.empty());
}

std::unique_ptr<LatticeKernels> make_kernels(const FlowState& state) {
  const KernelSettings settings{
      state.problem.lattice, state.units.tau,
      is_buoyant(state.problem) ||
          !std::ranges::all_of(state.problem.acceleration, &Expression::is_zero),
      rests_across_x(state.grid, state.problem)};
  const int directions = state.grid.stencil().size();
  return (directions == 9    ? d2q9_kernels
          : directions == 19 ? d3q19_kernels
                             : d3q27_kernels)(state.fields(), settings);
}

/// A wall that starts at once would set off the lattice's mode that alternates from step to step,
/// which nothing damps. Half a start in the first step does not.
double fading_at(const FlowState& state, std::int64_t step) {
  const double halfway = std::midpoint(state.span_of(step).low, state.span_of(step).high);
  if (state.units.softens_obstacles) return 1 - state.ramped(halfway);
  return step == 0 ? 0.5 : 0;
}

/// Not while walls let the initial flow through.
bool balances_mass(const FlowState& state) {
  if (state.units.softens_obstacles && state.time() <= state.units.ramp) return false;
  return !state.inlets.empty() || state.bodies.highest_speed > 0;
}

void spread_flow_rates(FlowState& state, const ObstacleMap& obstacles) {
  for (auto& [face, boundary] : state.problem.boundaries) {
    const auto* given = std::get_if<FlowRateOpening>(&boundary);
    if (given == nullptr) continue;
    const auto inlet =
        state.inlets.try_emplace(face, state.flow, state.problem, face, obstacles).first;
    boundary = inlet->second.mean_of(*given);
  }
}

void find_boundaries(FlowState& state, const FlowPlan& plan) {
  const ObstacleMap obstacles(state.grid, state.problem.obstacles, state.bodies);
  obstacles.copy_to(state.solid);
  state.fluid_cells = static_cast<double>(obstacles.fluid_cells());
  spread_flow_rates(state, obstacles);
  std::optional<SlotMap> slots;
  state.grid.comm().fail_together([&] {
    if (state.flow.is_sparse()) slots.emplace(state.flow, obstacles);
    state.boundaries.emplace(state.flow,
                             find_flow_links(state, obstacles, slots ? &*slots : nullptr));
    state.values.finish();
  });
  state.pores =
      Pores(state, obstacles, plan.hurries && is_driven_sample(state.grid, state.problem));
  if (slots) state.flow.allocate(std::move(*slots));
  check_inflow(state, obstacles);
  state.openings.emplace(state.flow, state.problem, obstacles);
  if (state.problem.thermal) state.heat.emplace(state, plan, obstacles);
}

/// Between the hottest and the coldest boundary or, if they are alike, the initial temperature.
double find_temperature_difference(FlowState& state) {
  const auto [coldest, hottest] = state.heat->followed().surroundings().temperatures;
  return state.problem.reference.temperature_difference.value_or(
      hottest > coldest    ? hottest - coldest
      : hottest == coldest ? std::abs(hottest - state.temperature_level)
                           : 0);
}

}  // namespace

FlowState::FlowState(const FlowPlan& plan)
    : grid(plan.grid),
      problem(plan.problem),
      units(plan.units),
      bodies(grid, problem, units, plan.until),
      solid("solid", grid, {.ghost_depth = 0}),
      flow(grid, problem.lattice.precision, choose_storage(grid, problem).stored,
           /*ghosts_stream=*/has_face<SlipWall>(problem) || has_face<PressureOpening>(problem)),
      acceleration(grid, problem, units),
      values(grid) {
  const Precision precision = problem.lattice.precision;
  if (!bodies.sweeping.empty()) all_solids = solid.like("solid");
  if (is_buoyant(problem)) buoyant_force.emplace(grid, precision, /*uniform=*/false);
  kernels = make_kernels(*this);
  blocking.emplace(*this, Blocking{});

  const InitialState initial(grid, problem, units);
  pressure_level = initial.pressure_level();
  temperature_level = initial.temperature_level();
  find_boundaries(*this, plan);
  if (heat) {
    temperature_difference = find_temperature_difference(*this);
    initial_temperatures = heat->temperatures();
  }
  initial_speed = initial.highest_speed(solid.view());
  units.check_speed(initial_speed, "FlowProblem::initial_velocity");
  check_faces_at(*this, {});

  start(initial);
  if (can_drift(problem)) sealed_density = survey().density;
  if (problem.average_from) averages.emplace(*this).observe(*this);
}

double FlowState::density_drift() {
  return sealed_density ? (survey().density - *sealed_density) / fluid_cells : 0;
}

LatticeFields FlowState::fields() const {
  return {&flow, buoyant_force ? &*buoyant_force : &acceleration.field(), solid.view()};
}

double FlowState::ramped(double when) const {
  if (when >= units.ramp) return 1;
  const double angle = 2 * std::numbers::pi * when / units.ramp;
  return (angle - std::sin(angle)) / (2 * std::numbers::pi);
}

template <class Collide>
void FlowState::stream(Parity reached, const FaceStep& faces, const Collide& collide) const {
  for (const Box& box : flow.parts().shell) collide(box);
  boundaries->emit_images(FlowBoundaries::Part::shell, reached, faces);
  std::vector<Exchange> exchanges;
  exchanges.push_back(flow.start_exchange(reached));
  // A cell takes long, and thin slabs cost it nothing, so the messages get many chances to move.
  update_during(exchanges, grid, flow.parts().core, flow.parts().core, collide, /*most_slabs=*/64);
  flow.finish_exchange(reached);
  boundaries->emit_images(FlowBoundaries::Part::core, reached, faces);
  boundaries->bounce_back(reached, faces);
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
  if (buoyant_force) heat->apply_buoyancy(*buoyant_force);
}

double FlowState::towing_at(std::int64_t step) const {
  return units.softens_towing ? ramped(static_cast<double>(step) * units.time_step) : 1;
}

std::vector<SweepingBody::Image> FlowState::bodies_at(std::int64_t step) const {
  std::vector<SweepingBody::Image> images;
  for (const auto& entry : bodies.sweeping)
    std::ranges::copy(entry.second.at(step, towing_at(step)), std::back_inserter(images));
  return images;
}

void FlowState::drag(const std::vector<SweepingBody::Image>& images, const Box& box, Parity now,
                     bool in_a_tile) const {
  for (const SweepingBody::Image& image : images) {
    const Box cells = intersection(image.cells, box);
    if (!cells.empty()) kernels->drag(image.view, cells, now, in_a_tile);
  }
}

void FlowState::begin_extrapolation() {
  extrapolation.emplace(*this, std::min(convergence->settling().viscous_steps(),
                                        viscous_time(solid) * 3 / (units.tau - 0.5)));
}

void FlowState::start(InitialState initial) {
  initial.rest_at(pores.start(grid));
  values.update({}, ramped(0));
  acceleration.update(0);
  initial.emit_equilibrium(fields());
  stream(parity(), {values.data(), 0, units.softens_obstacles ? 1 - ramped(0) : 0},
         [&](const Box& box) { kernels->bounce_at_row_ends(box, Parity::even); });
  update_force();
  initial.settle_flow(fields());
  drag(bodies_at(0), grid.owned(), parity());
}

FaceStep FlowState::set_faces_for(std::int64_t step) {
  // The populations meet the faces halfway through the step.
  const double halfway = (static_cast<double>(step) + 0.5) * units.time_step;
  values.update(span_of(step), ramped(halfway));
  return {values.data(), halfway < units.ramp ? 0 : units.outlet_rate, fading_at(*this, step)};
}

void FlowState::stream_again() {
  FaceStep faces = set_faces_for(steps - 1);
  faces.is_repeated = true;
  stream(parity(), faces,
         [&](const Box& box) { kernels->bounce_at_row_ends(box, parity_after(steps - 1)); });
  acceleration.update(steps);
  update_force();
}

void FlowState::step() {
  const std::vector<SweepingBody::Image> images = bodies_at(steps);
  stream(parity_after(steps + 1), set_faces_for(steps), [&](const Box& box) {
    drag(images, box, parity());
    kernels->collide(box, parity());
  });
  acceleration.update(++steps);
  if (std::ranges::any_of(problem.acceleration, &Expression::depends_on_time)) update_force();
}

void FlowState::advance(std::int64_t most) {
  if (heat) heat->followed();
  if (steps > 0 && steps % steps_between_surveys == 0 && balances_mass(*this))
    boundaries->balance_mass(parity(), problem.obstacles.size());
  if (extrapolation && steps % extrapolation->stretch() == 0 && time() >= units.ramp &&
      !extrapolation->jump(*this))
    extrapolation.reset();
  const bool jumps = extrapolation && extrapolation->has_begun();
  const std::int64_t to_mark =
      jumps ? extrapolation->stretch() - steps % extrapolation->stretch() : 0;
  const bool follows_trend = convergence && !jumps;
  if (follows_trend) convergence->catch_up(steps);
  const bool is_observed = follows_trend && convergence->next_step() == steps + 1;
  const Sketch before = is_observed ? kernels->sketch_velocity(parity()) : Sketch{};
  most = std::min(most, steps_between_overflow_checks - steps % steps_between_overflow_checks);
  if (jumps) most = std::min(most, std::max<std::int64_t>(to_mark - 1, 1));
  if (to_mark == 1) extrapolation->look_before_mark(*this);
  if (follows_trend && convergence->next_step() > steps)
    most = is_observed ? 1 : std::min(most, convergence->next_step() - 1 - steps);
  blocking->take(*this, most);
  if (to_mark == 1) convergence->observe(extrapolation->progress(*this));
  if (steps % steps_between_overflow_checks != 0) return;
  check_for_overflow();
  if (heat) heat->follow();
  update_force();
  if (steps % steps_between_surveys == 0) survey();
  if (steps % steps_between_noise_checks == 0) check_for_noise();
  if (averages) averages->observe(*this);
  if (is_observed) convergence->observe(*this, before, kernels->sketch_velocity(parity()));
}

}  // namespace detail

FlowSolver::FlowSolver(FlowSolver&&) noexcept = default;
FlowSolver& FlowSolver::operator=(FlowSolver&&) noexcept = default;
FlowSolver::~FlowSolver() = default;

double FlowSolver::bytes_per_rank(const FlowPlan& plan, bool with_vorticity) {
  using detail::Populations;
  const Grid& grid = plan.grid;
  const FlowProblem& problem = plan.problem;
  const Precision precision = problem.lattice.precision;
  const int directions = grid.stencil().size();
  const auto [stored, most_fluid] = detail::choose_storage(grid, problem);
  const auto cells = static_cast<double>(detail::largest_block(grid).size());
  double bytes = (stored == Stored::fluid
                      ? detail::FluidStore::bytes_for(most_fluid, cells, directions, precision)
                      : Populations::bytes_per_rank(grid, directions, precision)) +
                 Field<std::uint8_t>::bytes_per_rank(grid, {.ghost_depth = 0}) +
                 detail::Acceleration::bytes_per_rank(grid, problem) +
                 detail::ForceField::bytes_per_rank(grid, precision, !detail::is_buoyant(problem));
  if (plan.hurries) {
    bytes +=
        (stored == Stored::fluid ? most_fluid : cells) *
        detail::Extrapolation::bytes_per_cell(grid.dimension(), precision == Precision::float32);
  }
  if (problem.thermal) bytes += detail::FlowHeat::bytes_per_rank(grid, problem);
  if (problem.average_from)
    bytes += Field<double>::bytes_per_rank(grid, detail::Averages::spec(grid));
  if (with_vorticity) bytes += Field<float>::bytes_per_rank(grid, {.components = grid.dimension()});
  return bytes;
}

std::int64_t FlowSolver::steps_taken() const { return state_->steps; }
double FlowSolver::time() const { return state_->time(); }

void FlowSolver::advance(std::int64_t steps) {
  const std::int64_t last = steps_taken() + std::min(steps, plan_.last_step - steps_taken());
  while (steps_taken() < last) state_->advance(last - steps_taken());
}

void FlowSolver::set_blocking(const Blocking& blocking) {
  state_->solid.set_blocking(blocking);  // which checks it
  state_->blocking.emplace(*state_, blocking);
}

Stored FlowSolver::stored() const { return state_->flow.is_sparse() ? Stored::fluid : Stored::all; }

bool FlowSolver::shares_passes() const { return state_->blocking->shares_passes(); }

}  // namespace cartwright
