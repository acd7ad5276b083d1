#include <cartwright/error.hpp>

#include "state.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::FlowState;

const CarriedHeat& heat_of(FlowState& state) {
  if (state.heat) return state.heat->present();
  throw InputError("the flow carries no heat; give the problem a thermal part");
}

const CarriedHeat& in_watts(FlowState& state) {
  if (!state.problem.thermal || state.problem.thermal->heat_capacity) return heat_of(state);
  throw InputError("heat flows in watts need the fluid's Thermal::heat_capacity in J/(kg K)",
                   "FlowProblem::thermal");
}

void check_wall(const FlowState& state, Face face) {
  if (std::ranges::count(state.grid.walls(), face) > 0 && !state.problem.is_open(face)) return;
  throw InputError(fmt::format("{} is no wall, so it has no heat flow of its own", name_of(face)));
}

DerivedField<double> temperature_of(FlowState& state, double unsolved) {
  const FieldView<double> now = heat_of(state).temperature();
  const auto value_at = KOKKOS_LAMBDA(Cell cell) {
    return std::isnan(now(cell)) ? unsolved : now(cell);
  };
  return {"temperature", state.grid, value_at};
}

}  // namespace

DerivedField<double> FlowSolver::temperature(std::optional<double> unsolved) const {
  return DerivedField<double>([state = state_, unsolved] {
    return temperature_of(*state, unsolved.value_or(state->temperature_level));
  });
}

double FlowSolver::heat_flow(Face face) const {
  check_wall(*state_, face);
  return in_watts(*state_).conduction().heat_flow(face);
}

std::vector<MaterialResult> FlowSolver::obstacle_materials() const {
  const std::vector<MaterialResult> all = in_watts(*state_).conduction().material_results();
  std::vector<MaterialResult> results;
  for (const int material : state_->heat->setting().materials)
    results.push_back(material > 0 ? all[material] : MaterialResult{});
  return results;
}

std::vector<double> FlowSolver::obstacle_heat_flows() const {
  std::vector<double> flows;
  for (const MaterialResult& each : obstacle_materials()) flows.push_back(each.heat_flow);
  return flows;
}

double FlowSolver::stored_heat() const { return in_watts(*state_).stored_heat(); }

std::optional<double> FlowSolver::nusselt(Face face) const {
  check_wall(*state_, face);
  const double flow = heat_of(*state_).conduction().heat_flow(face);
  if (state_->temperature_difference == 0) return {};
  const FlowProblem& problem = state_->problem;
  const Geometry& geometry = state_->grid.geometry();
  double area = 1;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    area *= axis == axis_of(face) ? 1 : geometry.size[axis];
  const double length = problem.reference.length.value_or(geometry.size[axis_of(face)]);
  const double conductivity = problem.thermal->diffusivity * state_->heat->setting().fluid_capacity;
  return flow * length / (conductivity * area * state_->temperature_difference);
}

}  // namespace cartwright
