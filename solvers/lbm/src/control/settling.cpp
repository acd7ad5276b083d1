#include "settling.hpp"

#include <cartwright/error.hpp>

#include "formulas.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace cartwright::detail {
namespace {

// What is left of parts that cancel, over their size.
constexpr double cancelled = 1e-12;

double squared(double value) { return value * value; }

/// The lowest eigenvalue of the Laplacian in the empty box, if the faces for which `holds` fix the
/// value. Without any, that of a box that is held at one end.
template <class Holds>
double lowest_eigenvalue(const Grid& grid, double longest_side, const Holds& holds) {
  Cell held;
  for (const Face face : grid.walls()) held[axis_of(face)] += holds(face) ? 1 : 0;
  double sum = 0;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    sum += squared(std::numbers::pi * held[axis] / 2 / grid.domain().end[axis]);
  return std::max(sum, squared(std::numbers::pi / 2 / longest_side));
}

/// The acceleration by the pressures at both ends of `axis`, if the fluid can pass freely along it.
std::optional<double> free_passage(const FlowState& state, int axis) {
  const FlowProblem& problem = state.problem;
  if (!problem.obstacles.empty() || problem.acceleration[axis].depends_on_time() ||
      state.buoyancy_per_kelvin()[axis] != 0)
    return {};
  double drop = 0;
  for (const Face face : state.grid.walls()) {
    const FlowBoundary boundary = problem.boundary(face);
    if (axis_of(face) != axis) {
      if (!std::holds_alternative<SlipWall>(boundary)) return {};
      continue;
    }
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    if (opening == nullptr || !opening->pressure.is_constant()) return {};
    drop += (is_upper(face) ? -1 : 1) * opening->pressure({});
  }
  return drop / (problem.fluid.density * state.grid.geometry().size[axis]);
}

void check_flow_can_settle(const FlowState& state, int axis, Acceleration::Statistics lasting) {
  const std::optional<double> by_pressure = free_passage(state, axis);
  if (!by_pressure) return;
  const double net = lasting.mean + *by_pressure;
  if (!(std::abs(net) > cancelled * lasting.root_mean_square)) return;
  throw InputError(
      fmt::format("there is no steady state: the fluid gains {:.3g} m/s along {} in each second, "
                  "and nothing holds it back; add a wall that does not slip or an obstacle, or "
                  "stop at Until::end instead",
                  net, "xyz"[axis]),
      "Until::steady");
}

void check_heat_can_settle(const FlowState& state, const CarriedHeat::Surroundings& around) {
  if (state.problem.changes_in_time() || around.conductance > 0 ||
      !(std::abs(around.net_flow) > cancelled * around.gross_flow) || state.problem.has_openings())
    return;
  throw InputError(
      fmt::format("there is no steady state: the fluxes change the mean temperature by {:.3g} K in "
                  "each second, and nothing holds it; give a face a temperature or convection, or "
                  "stop at Until::end instead",
                  around.net_flow / around.capacity),
      "Until::steady");
}

/// A flow that passes through clears the heat along its way, and leaves conduction the way across.
double longest_conduction(const FlowState& state, double longest_side) {
  const auto is_inlet = [&](Face face) {
    return state.problem.is_open(face) && velocity_of(state.problem.boundary(face)) != nullptr;
  };
  if (std::ranges::none_of(state.grid.walls(), is_inlet)) return longest_side;
  const Cell cells = state.grid.domain().end;
  std::array sides{cells.x, cells.y, cells.z};
  std::ranges::sort(sides);
  return std::min<double>(sides[1],
                          state.problem.reference.length.value_or(HUGE_VAL) / state.units.spacing);
}

/// Conduction to the nearest fixed temperature, in series with the boundaries' own resistance.
double slowest_heat(const FlowState& state, double length,
                    const CarriedHeat::Surroundings& around) {
  const Thermal& thermal = *state.problem.thermal;
  const bool may_be_shielded = std::ranges::any_of(
      state.problem.obstacles, [](const Obstacle& each) { return !each.temperature; });
  const double eigenvalue = lowest_eigenvalue(state.grid, length, [&](Face face) {
    const auto wall = thermal.boundaries.find(face);
    return !may_be_shielded && wall != thermal.boundaries.end() &&
           wall->second.temperature.has_value();
  });
  const HeatOfFlow& heat = state.heat->setting();
  const double of_fluid =
      heat.fluid_capacity * state.fluid_cells * state.grid.geometry().cell_volume();
  const double capacity = heat.problem.hurries_solids ? of_fluid : around.capacity;
  const bool waits_for_walls = around.conductance > 0 && !state.problem.has_openings();
  return capacity / of_fluid * state.units.velocity * state.units.spacing /
             (thermal.diffusivity * eigenvalue) +
         (waits_for_walls ? capacity / around.conductance / state.units.time_step : 0);
}

}  // namespace

Settling::Settling(FlowState& state)
    : viscosity_((state.units.tau - 0.5) / 3), buoyancy_(state.buoyancy_per_kelvin()) {
  const Grid& grid = state.grid;
  double shortest_side = HUGE_VAL;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    longest_side_ = std::max<double>(longest_side_, grid.domain().end[axis]);
    shortest_side = std::min<double>(shortest_side, grid.domain().end[axis]);
    const auto lasting = state.acceleration.statistics(axis, FlowState::last_foreseen_step);
    check_flow_can_settle(state, axis, lasting);
    forces_.push_back(lasting.root_mean_square * state.units.time_step / state.units.velocity);
  }
  pore_share_ = shortest_side / static_cast<double>(grid.domain().size());
  add_lasting_faces(state);

  viscous_steps_ = 1 / (viscosity_ * lowest_eigenvalue(grid, longest_side_, [&](Face face) {
                          return velocity_of(state.problem.boundary(face)) != nullptr;
                        }));
  // Along a narrow channel the pressure spreads by diffusion rather than by sound.
  const double acoustic = 2 * longest_side_ / (std::numbers::pi * LatticeUnits::sound_speed);
  flow_steps_ = viscous_steps_ + acoustic + squared(acoustic) / viscous_steps_;

  if (!state.heat) return;
  const CarriedHeat::Surroundings& around = state.heat->present().surroundings();
  check_heat_can_settle(state, around);
  heat_steps_ = slowest_heat(state, longest_conduction(state, longest_side_), around);
}

void Settling::add_lasting_faces(const FlowState& state) {
  const double time = state.last_foreseen_time();
  Interval pressures = no_values;
  int moving = 0;
  for (const auto& entry : state.problem.boundaries) {
    for_each_face_point(state.grid, entry.first, [&](Point point) {
      if (const auto* opening = std::get_if<PressureOpening>(&entry.second)) {
        const double pressure = opening->pressure(point, time);
        pressures = hull(pressures, {pressure, pressure});
      } else if (const VectorExpression* velocity = velocity_of(entry.second)) {
        for (const Expression& component : *velocity)
          moving = std::abs(component(point, time)) > 0 ? 1 : moving;
      }
    });
  }
  const Communicator& comm = state.grid.comm();
  const double pressure_drop = std::max(hull_over(comm, pressures).width(), 0.0);
  forces_.push_back(pressure_drop / (3 * state.units.pressure * longest_side_));
  faces_move_ = comm.allreduce(moving, op::max) > 0 || state.bodies.highest_speed > 0;
}

std::vector<double> Settling::forces(double kelvins) const {
  std::vector<double> all = forces_;
  all.push_back(kelvins * std::hypot(buoyancy_.x, buoyancy_.y, buoyancy_.z));
  std::erase_if(all, [](double force) { return !std::isnormal(force); });
  return all;
}

/// The mean speed in a channel as wide as the domain, or that of a fall through it if that is less.
double Settling::driven_speed(double kelvins) const {
  const std::vector<double> all = forces(kelvins);
  const double force = all.empty() ? 0 : std::ranges::max(all);
  return std::min(force * squared(longest_side_) / (12 * viscosity_),
                  std::sqrt(force * longest_side_));
}

double Settling::least_speed(double kelvins) const {
  constexpr double pore_permeability = 0.01;  // a straight pore one cell wide has about 0.06
  if (faces_move_) return 0;
  const std::vector<double> all = forces(kelvins);
  if (all.empty()) return HUGE_VAL;
  return std::ranges::min(all) * pore_permeability / viscosity_ * std::sqrt(pore_share_);
}

}  // namespace cartwright::detail
