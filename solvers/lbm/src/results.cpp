// From lattice units to SI.

#include <cartwright/error.hpp>
#include <cartwright/solvers/space.hpp>

#include "read_cell.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::FlowState;

template <class Real, int Count>
struct Quantities {
  detail::ReadCell<Real> read;
  int first;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, Count> operator()(Cell cell) const {
    const auto all = read(cell);
    Kokkos::Array<double, Count> wanted{};
    for (int i = 0; i < Count; ++i) wanted[i] = all[first + i];
    return wanted;
  }
};

template <int Count>
DerivedField<double> quantities(FlowState& state, const char* name, int first) {
  const double drift = state.density_drift();
  return detail::in_precision(state.flow.precision(), [&]<class Real>(Real) {
    return DerivedField<double>(
        name, state.grid, Quantities<Real, Count>{detail::ReadCell<Real>(state, drift), first});
  });
}

template <int Count>
DerivedField<double> present_quantities(const std::shared_ptr<FlowState>& state, const char* name,
                                        int first) {
  return DerivedField<double>([=] { return quantities<Count>(*state, name, first); });
}

double cell_mass(const FlowState& state) {
  return state.problem.fluid.density * state.grid.geometry().cell_volume();
}

/// The acceleration plus the drop of pressure between opposite openings, if all are constant.
std::optional<Point> driving_acceleration(const FlowState& state) {
  const FlowProblem& problem = state.problem;
  Point drive;
  for (int axis = 0; axis < state.grid.dimension(); ++axis) {
    if (!problem.acceleration[axis].is_constant()) return {};
    drive[axis] = problem.acceleration[axis]({});
    const FlowBoundary lower = problem.boundary(face_of(axis, false));
    const FlowBoundary upper = problem.boundary(face_of(axis, true));
    const auto* in = std::get_if<PressureOpening>(&lower);
    const auto* out = std::get_if<PressureOpening>(&upper);
    if (in != nullptr && out != nullptr && in->pressure.is_constant() &&
        out->pressure.is_constant()) {
      drive[axis] += (in->pressure({}) - out->pressure({})) /
                     (problem.fluid.density * state.grid.geometry().size[axis]);
    } else if (problem.is_open(face_of(axis, false)) || problem.is_open(face_of(axis, true))) {
      return {};
    } else if (!state.grid.is_periodic(axis)) {
      drive[axis] = 0;  // the walls bear it
    }
  }
  return drive == Point{} ? std::nullopt : std::optional(drive);
}

void check_thermal(const FlowState& state) {
  if (!state.thermal) throw InputError("the flow carries no heat; give the problem a thermal part");
}

/// K m^3/s, by account.
std::vector<double> heat_gains(const FlowState& state) {
  check_thermal(state);
  std::vector<double> gains = state.heat_boundaries->gains(state.parity());
  for (double& gain : gains) gain *= state.grid.geometry().cell_volume() / state.units.time_step;
  return gains;
}

double heat_gain_through(const FlowState& state, Face face) {
  if (std::ranges::count(state.grid.walls(), face) == 0 || state.problem.is_open(face)) {
    throw InputError(
        fmt::format("{} is no wall, so it has no heat flow of its own", name_of(face)));
  }
  return heat_gains(state)[static_cast<int>(face)];
}

double in_watts(const FlowState& state, double gain) {
  const std::optional<double>& capacity = state.problem.thermal->heat_capacity;
  if (!capacity) {
    throw InputError("heat flows in watts need the fluid's Thermal::heat_capacity in J/(kg K)",
                     "FlowProblem::thermal");
  }
  return gain * state.problem.fluid.density * *capacity;
}

}  // namespace

DerivedField<double> detail::all_quantities(FlowState& state) {
  return quantities<5>(state, "state", 0);
}

DerivedField<double> FlowSolver::velocity() const {
  return present_quantities<3>(state_, "velocity", 0);
}

DerivedField<double> FlowSolver::pressure() const {
  return present_quantities<1>(state_, "pressure", detail::pressure_quantity);
}

DerivedField<double> FlowSolver::temperature() const {
  check_thermal(*state_);
  return present_quantities<1>(state_, "temperature", detail::temperature_quantity);
}

FlowTotals FlowSolver::totals() const {
  const detail::Survey& sums = state_->survey();
  const double speed = state_->units.velocity;
  FlowTotals totals{cell_mass(*state_) * (state_->fluid_cells + sums.density),
                    cell_mass(*state_) * speed * speed * sums.speed_squared / 2,
                    {},
                    {}};
  for (int axis = 0; axis < 3; ++axis)
    totals.mean_velocity[axis] =
        speed * sums.velocity[axis] / static_cast<double>(state_->grid.domain().size());
  if (const std::optional<Point> drive = driving_acceleration(*state_)) {
    const double strength = std::hypot(drive->x, drive->y, drive->z);
    totals.permeability = state_->problem.fluid.viscosity *
                          cartwright::dot(totals.mean_velocity, *drive) / strength / strength;
  }
  return totals;
}

std::vector<Point> FlowSolver::forces() const {
  std::vector<Point> forces = state_->boundaries->momentum_exchange(
      state_->parity(), state_->problem.obstacles.size(), state_->density_drift());
  const double unit = cell_mass(*state_) * state_->units.velocity / state_->units.time_step;
  for (Point& force : forces) force = unit * force;
  return forces;
}

double FlowSolver::heat_flow(Face face) const {
  return in_watts(*state_, heat_gain_through(*state_, face));
}

std::vector<double> FlowSolver::obstacle_heat_flows() const {
  std::vector<double> flows = heat_gains(*state_);
  flows.erase(flows.begin(), flows.begin() + detail::HeatBoundaries::first_obstacle);
  for (double& flow : flows) flow = in_watts(*state_, flow);
  return flows;
}

std::optional<double> FlowSolver::nusselt(Face face) const {
  const double gain = heat_gain_through(*state_, face);
  if (state_->temperature_difference == 0) return {};
  const FlowProblem& problem = state_->problem;
  const Geometry& geometry = state_->grid.geometry();
  double area = 1;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    area *= axis == axis_of(face) ? 1 : geometry.size[axis];
  const double length = problem.reference.length.value_or(geometry.size[axis_of(face)]);
  return gain * length / (problem.thermal->diffusivity * area * state_->temperature_difference);
}

}  // namespace cartwright
