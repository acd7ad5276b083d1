#include "flow_heat.hpp"

#include <cartwright/error.hpp>

#include "formulas.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

bool is_insulated(const Obstacle& obstacle) { return !obstacle.temperature && !obstacle.solid; }

Material conductor_of(const Obstacle& obstacle, const Material& fluid, bool hurries) {
  const SolidProperties& solid = obstacle.solid.value();
  Material material{solid.conductivity, solid.density, solid.heat_capacity, obstacle.shape,
                    obstacle.name};
  material.power = solid.power;
  if (solid.density > 0 && solid.heat_capacity > 0) return material;
  if (!hurries) {
    throw InputError(
        "give it a density and a heat_capacity. Only a steady state needs none, if nothing changes "
        "in time, and the heat can leave by an opening or by a surface with a temperature or "
        "convection",
        "FlowProblem::obstacles." + obstacle.name);
  }
  material.density = fluid.density;
  material.heat_capacity = fluid.heat_capacity;
  return material;
}

}  // namespace

HeatOfFlow::HeatOfFlow(const Grid& grid, const FlowProblem& flow, bool hurries,
                       const std::function<bool(int)>& sweeps)
    : materials(flow.obstacles.size()),
      fluid_capacity(flow.fluid.density * flow.thermal.value().heat_capacity.value_or(1)) {
  const Thermal& thermal = flow.thermal.value();
  problem.hurries_solids = hurries;
  HeatProblem& conduction = problem.conduction;
  conduction.initial_temperature = thermal.initial_temperature();
  conduction.contacts = thermal.contacts;
  conduction.walls = thermal.boundaries;
  for (const Face face : grid.walls()) {
    if (!flow.is_open(face)) continue;
    const std::optional<Expression> given = conduction.walls[face].temperature;
    // What enters at a given rate comes from a duct, and brings just the heat that it carries.
    problem.openings[face] = {
        given, given && !std::holds_alternative<FlowRateOpening>(flow.boundary(face))};
    conduction.walls.erase(face);
  }

  const Material fluid{thermal.diffusivity * fluid_capacity, flow.fluid.density,
                       thermal.heat_capacity.value_or(1)};
  conduction.materials = {fluid};
  std::vector<Shape> insulators;  // that follow each other share a material
  const auto add_insulators = [&] {
    if (insulators.empty()) return;
    conduction.materials.push_back(
        {.shape = insulators.size() == 1 ? insulators.front() : Shape::union_of(insulators),
         .void_surface = ThermalWall()});
    insulators.clear();
  };
  // Of obstacles the first counts, and of materials the last.
  for (auto i = static_cast<int>(flow.obstacles.size()); i-- > 0;) {
    const Obstacle& obstacle = flow.obstacles[i];
    if (is_insulated(obstacle)) {
      if (!sweeps(i)) insulators.push_back(obstacle.shape);
      continue;
    }
    add_insulators();
    materials[i] = static_cast<int>(conduction.materials.size());
    conduction.materials.push_back(
        obstacle.temperature ? Material{.shape = obstacle.shape,
                                        .void_surface = WallTemperature{*obstacle.temperature}}
                             : conductor_of(obstacle, fluid, problem.hurries_solids));
  }
  add_insulators();
  if (conduction.materials.size() <= HeatProblem::max_materials) return;
  throw InputError(
      fmt::format("with heat, at most {} obstacles can differ, and these are {}; join "
                  "those that are alike in a union, and list the insulated ones together",
                  HeatProblem::max_materials - 1, conduction.materials.size() - 1),
      "FlowProblem::obstacles");
}

}  // namespace cartwright::detail
