// From lattice units to SI.

#include <cartwright/error.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"
#include "read_cell.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::FlowState;

double cell_mass(const FlowState& state) {
  return state.problem.fluid.density * state.grid.geometry().cell_volume();
}

const detail::Averages& averages_of(const FlowState& state) {
  if (state.averages) return *state.averages;
  throw InputError("the flow keeps no averages; set FlowProblem::average_from");
}

/// Where a neighbor is solid or beyond a face, its velocity is NaN and the slope one-sided.
struct Curl {
  FieldView<float> velocity;
  double spacing;
  int dimension;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double slope(Cell cell, int component, int axis) const {
    if (component >= dimension || axis >= dimension) return 0;
    const double own = velocity(cell, component);
    double sum = 0;
    int count = 0;
    for (int side = -1; side <= 1; side += 2) {
      Cell next = cell;
      next[axis] += side;
      const double rise = side * (velocity(next, component) - own);
      if (std::isnan(rise)) continue;
      sum += rise;
      ++count;
    }
    return count > 0 ? sum / (count * spacing) : 0;
  }

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell cell) const {
    return {slope(cell, 2, 1) - slope(cell, 1, 2), slope(cell, 0, 2) - slope(cell, 2, 0),
            slope(cell, 1, 0) - slope(cell, 0, 1)};
  }
};

DerivedField<double> vorticity_of(FlowState& state) {
  if (!state.velocities) {
    state.velocities.emplace("velocity", state.grid,
                             FieldSpec{.components = state.grid.dimension()});
    state.velocities->set_boundary(GhostValue{NAN});
  }
  if (std::exchange(state.velocities_at, state.steps) != state.steps) {
    state.kernels->write_velocity(state.parity(), state.velocities->view(), state.units.velocity);
    exchange_halo(*state.velocities);
  }
  return {"vorticity", state.grid,
          Curl{state.velocities->view(), state.units.spacing, state.grid.dimension()}};
}

void copy_flags(const Field<std::uint8_t>& to, const Field<std::uint8_t>& from) {
  const FieldView<std::uint8_t> out = to.view();
  const FieldView<std::uint8_t> in = from.view();
  for_each_cell(
      "cartwright::lbm::solids", to.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell) = in(cell); });
}

}  // namespace

DerivedField<double> detail::all_quantities(FlowState& state) {
  const double drift = state.density_drift();
  return in_precision(state.flow.precision(), [&]<class Real>(Real) {
    return DerivedField<double>("state", state.grid, ReadCell<Real>(state, drift));
  });
}

DerivedField<double> FlowSolver::velocity() const {
  return DerivedField<double>([state = state_] {
    return state->kernels->velocity(state->parity(), state->units.velocity);
  });
}

DerivedField<double> FlowSolver::pressure() const {
  return DerivedField<double>([state = state_] {
    return state->kernels->pressure(state->parity(), state->pressure_level, state->units.pressure,
                                    state->density_drift());
  });
}

DerivedField<double> FlowSolver::vorticity() const {
  return DerivedField<double>([state = state_] { return vorticity_of(*state); });
}

DerivedField<double> FlowSolver::average_velocity() const {
  return DerivedField<double>([state = state_] { return averages_of(*state).velocity(*state); });
}

DerivedField<double> FlowSolver::average_pressure() const {
  return DerivedField<double>([state = state_] { return averages_of(*state).pressure(*state); });
}

DerivedField<double> FlowSolver::rms_velocity() const {
  return DerivedField<double>(
      [state = state_] { return averages_of(*state).rms_velocity(*state); });
}

const Field<std::uint8_t>& FlowSolver::solid() const {
  if (!state_->all_solids) return state_->solid;
  copy_flags(*state_->all_solids, state_->solid);
  for (const auto& entry : state_->bodies.sweeping)
    entry.second.paint(*state_->all_solids, state_->steps);
  return *state_->all_solids;
}

FlowTotals FlowSolver::totals() const {
  const detail::Survey& sums = state_->survey();
  const double speed = state_->units.velocity;
  const double mass = cell_mass(*state_) / plan_.inertia;
  FlowTotals totals{mass * (state_->fluid_cells + sums.density),
                    mass * speed * speed * sums.speed_squared / 2,
                    {},
                    {},
                    state_->fluid_cells / static_cast<double>(state_->grid.domain().size()),
                    state_->pores.connected_porosity()};
  for (int axis = 0; axis < 3; ++axis)
    totals.mean_velocity[axis] =
        speed * sums.velocity[axis] / static_cast<double>(state_->grid.domain().size());
  if (const std::optional<Point> drive =
          detail::driving_acceleration(state_->grid, state_->problem)) {
    const double strength = std::hypot(drive->x, drive->y, drive->z);
    totals.permeability = state_->problem.fluid.viscosity *
                          cartwright::dot(totals.mean_velocity, *drive) / strength / strength;
    if (totals.connected_porosity == 0) totals.permeability = 0;
  }
  return totals;
}

std::vector<Load> detail::loads_of(FlowState& state) {
  std::vector<Load> loads = state.boundaries->momentum_exchange(
      state.parity(), state.bodies.motions, state.density_drift());
  for (const auto& [obstacle, body] : state.bodies.sweeping) {
    for (const SweepingBody::Image& image : body.at(state.steps, state.towing_at(state.steps))) {
      const auto [force, torque] = state.kernels->reaction(
          image.view, intersection(image.cells, state.grid.owned()), state.parity());
      loads[obstacle] = {loads[obstacle].force + force, loads[obstacle].torque + torque};
    }
  }
  const double unit = cell_mass(state) * state.units.velocity / state.units.time_step;
  for (Load& each : loads) each = {unit * each.force, unit * state.units.spacing * each.torque};
  return loads;
}

std::vector<Load> FlowSolver::loads() const { return loads_of(*state_); }

std::vector<Point> FlowSolver::forces() const {
  std::vector<Point> forces;
  for (const Load& each : loads()) forces.push_back(each.force);
  return forces;
}

std::vector<MeanLoad> FlowSolver::mean_loads() const { return averages_of(*state_).loads(*state_); }

bool FlowSolver::sweeps(std::size_t obstacle) const {
  return state_->bodies.sweeping.contains(static_cast<int>(obstacle));
}

OpeningFlow FlowSolver::opening(Face face) const {
  FlowState& state = *state_;
  if (std::ranges::count(state.grid.walls(), face) == 0 || !state.problem.is_open(face))
    throw InputError(fmt::format("no fluid crosses {}, so it is no opening", name_of(face)));
  const double unit = state.grid.geometry().cell_volume() / state.units.time_step;
  return {unit * state.openings->inflow(face, state.parity()),
          state.openings->mean_pressure(face, state),
          state.heat ? std::optional(state.heat->present().bulk_temperature(face)) : std::nullopt};
}

}  // namespace cartwright
