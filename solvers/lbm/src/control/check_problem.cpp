// What is wrong with a problem whatever its time step.

#include <cartwright/error.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

void check_positive(std::optional<double> value, const std::string& setting) {
  if (!value || (*value >= 1e-100 && *value <= 1e100)) return;
  throw InputError(
      fmt::format("{} must be positive, from 1e-100 to 1e100, not {}", setting, *value), setting);
}

void check_lattice(const Grid& grid, const LatticeModel& lattice) {
  const std::string& name = grid.stencil().name();
  if (name != "D2Q9" && name != "D3Q19" && name != "D3Q27") {
    throw InputError(fmt::format("flow needs the stencil D2Q9, D3Q19 or D3Q27, not {}", name),
                     "stencil");
  }
  if (lattice.tau && !(*lattice.tau > 0.5)) {
    throw InputError(fmt::format("tau must be above 0.5, where the viscosity is zero, and is {}; "
                                 "values from 0.55 to 1 work well",
                                 *lattice.tau),
                     "LatticeModel::tau");
  }
  if (!(lattice.smagorinsky >= 0 && lattice.smagorinsky <= 1)) {
    throw InputError(
        fmt::format("Smagorinsky's constant lies from 0 to 1, usually from 0.1 to 0.2, "
                    "not at {}",
                    lattice.smagorinsky),
        "LatticeModel::smagorinsky");
  }
  check_positive(lattice.tau, "LatticeModel::tau");
  check_positive(lattice.velocity, "LatticeModel::velocity");
  check_positive(lattice.magic, "LatticeModel::magic");
}

/// What keeps a flow past obstacles from being one for a permeability, which needs neither.
std::string advice_for_a_sample(const Grid& grid, const FlowProblem& problem) {
  int pressures = 0;
  bool pushes = false;
  bool pushes_along_an_opening = false;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const bool is_open =
        problem.is_open(face_of(axis, false)) || problem.is_open(face_of(axis, true));
    pushes = pushes || !problem.acceleration[axis].is_zero();
    pushes_along_an_opening =
        pushes_along_an_opening || (!is_open && !problem.acceleration[axis].is_zero());
  }
  for (const auto& entry : problem.boundaries)
    pressures += std::holds_alternative<PressureOpening>(entry.second) ? 1 : 0;
  if (problem.obstacles.empty() || (!pushes && pressures == 0)) return {};
  const std::string opening = ". If you only want a permeability, give neither, and ";
  if (detail::is_driven_sample(grid, problem))
    return opening +
           "stop at Until::steady alone; Until::steps can limit the run, but not Until::end";
  if (pressures > 0 && pushes_along_an_opening)
    return opening + "take out the acceleration that is not along the axis of the openings";
  if (detail::driving_acceleration(grid, problem))
    return opening + "take out heat, initial fields and all that moves";
  return opening + (pressures > 0
                        ? "set two opposite faces to constant pressures that drive a flow: "
                          "not equal ones, nor those of a fluid at rest"
                        : "make the axis of a constant acceleration periodic");
}

/// Cell counts that make cubes of about the present size along x, with sizes to match if need be.
std::string setting_for_cubes(const Geometry& geometry) {
  const auto axes = static_cast<std::size_t>(geometry.dimension);
  std::vector<double> cells(axes);
  std::vector<double> sizes(axes);
  const auto fits = [&](double spacing) {
    bool all = true;
    for (int axis = 0; axis < geometry.dimension; ++axis) {
      cells[axis] = std::max(1.0, std::round(geometry.size[axis] / spacing));
      sizes[axis] = cells[axis] * spacing;
      all = all && std::abs(sizes[axis] / geometry.size[axis] - 1) < 1e-9;
    }
    return all;
  };
  const auto present = static_cast<int>(std::lround(geometry.size.x / geometry.spacing.x));
  for (int change = 0; change <= std::min(present / 2, 1000); ++change) {
    if (fits(geometry.size.x / (present + change)) || fits(geometry.size.x / (present - change)))
      return fmt::format("set GridSpec::cells to [{:.0f}]", fmt::join(cells, ", "));
  }
  fits(geometry.spacing.x);
  return fmt::format("set GridSpec::cells to [{:.0f}] and GridSpec::size to [{:.9g}]",
                     fmt::join(cells, ", "), fmt::join(sizes, ", "));
}

void check_cubes(const Geometry& geometry) {
  std::vector<double> spacings(geometry.dimension);
  for (int axis = 0; axis < geometry.dimension; ++axis) spacings[axis] = geometry.spacing[axis];
  const auto [least, most] = std::ranges::minmax(spacings);
  if (most / least - 1 < 1e-5) return;  // sizes such as 2 pi are typed with a few digits
  throw InputError(fmt::format("the cells must be cubes, and these measure {:g} m; {}",
                               fmt::join(spacings, " x "), setting_for_cubes(geometry)),
                   "cells");
}

void check_faces(const Grid& grid, const FlowProblem& problem) {
  const auto check_exists = [&](Face face, const std::string& setting) {
    if (std::ranges::count(grid.walls(), face) > 0) return;
    throw InputError(
        fmt::format("the grid has no face {}: it is periodic there, or lacks that axis",
                    name_of(face)),
        setting);
  };
  for (const auto& [face, boundary] : problem.boundaries) {
    const std::string setting = detail::face_setting(face);
    check_exists(face, setting);
    const auto* inlet = std::get_if<FlowRateOpening>(&boundary);
    if (inlet != nullptr && inlet->rate.depends_on_place()) {
      throw InputError(
          "a flow rate is that of the whole face, so it takes no x, y or z; for a profile of your "
          "own write VelocityOpening{...}",
          setting);
    }
    const auto* wall = std::get_if<NoSlipWall>(&boundary);
    if (wall == nullptr || wall->velocity[axis_of(face)].is_zero()) continue;
    throw InputError(
        fmt::format("the wall {} can only move along itself, so its velocity along {} "
                    "must be 0; for flow through the face write VelocityOpening{{...}}",
                    name_of(face), "xyz"[axis_of(face)]),
        setting);
  }
  if (!problem.thermal) return;
  for (const auto& [face, wall] : problem.thermal->boundaries) {
    const std::string setting = detail::face_setting(face, "Thermal::boundaries");
    check_exists(face, setting);
    if (wall.radiation || (wall.convection && !wall.flux.is_zero())) {
      throw InputError("a flow's wall takes one of a temperature, a flux and convection", setting);
    }
    if (!problem.is_open(face) || wall.temperature || wall.is_insulated()) continue;
    throw InputError(
        fmt::format("fluid crosses {}, so it takes a temperature, or a flux of 0 to let "
                    "heat pass with the flow",
                    name_of(face)),
        setting);
  }
}

bool is_in_watts(const ThermalWall& wall) {
  return !wall.flux.is_zero() || !coefficient_of(wall).is_zero();
}

void check_properties(const Thermal& thermal) {
  check_positive(thermal.diffusivity, "Thermal::diffusivity");
  check_positive(thermal.heat_capacity, "Thermal::heat_capacity");
  for (const auto& [face, wall] : thermal.boundaries) {
    if (thermal.heat_capacity || !is_in_watts(wall)) continue;
    throw InputError(
        fmt::format("the {} at {} is in watts, which need the fluid's Thermal::heat_capacity in "
                    "J/(kg K); water has 4180, and air 1005",
                    wall.convection ? "convection" : "flux", name_of(face)),
        detail::face_setting(face, "Thermal::boundaries"));
  }
}

void check_motion(const Obstacle& obstacle, int dimension) {
  if (!obstacle.motion) return;
  const std::string setting = detail::obstacle_setting(obstacle, "motion");
  const auto* rotation = std::get_if<Rotation>(&*obstacle.motion);
  if (rotation == nullptr) {
    const Point velocity = std::get<Translation>(*obstacle.motion).velocity;
    if (std::isfinite(length(velocity)) && (dimension == 3 || velocity.z == 0)) return;
    throw InputError("the velocity must be finite, and in 2-D lie in the plane", setting);
  }
  if (!std::isfinite(rotation->rate + length(rotation->center)))
    throw InputError("the center and the rate of a rotation must be finite", setting);
  if (!std::isnormal(length(rotation->axis)))
    throw InputError("the axis has no length; give its direction, such as [0, 0, 1]", setting);
  if (dimension == 2 && (rotation->axis.x != 0 || rotation->axis.y != 0))
    throw InputError("in 2-D a body turns about z; leave the axis out", setting);
}

void check_conductor(const Obstacle& obstacle, const SolidProperties& solid,
                     const Thermal& thermal) {
  const auto setting = [&](const char* part) { return detail::obstacle_setting(obstacle, part); };
  if (obstacle.temperature) {
    throw InputError("an obstacle either has a temperature or conducts; take one out",
                     setting("temperature"));
  }
  if (!thermal.heat_capacity) {
    throw InputError(
        "beside a solid that conducts, the fluid needs its Thermal::heat_capacity in J/(kg K); "
        "water has 4180, and air 1005",
        setting("conductivity"));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Property& along = solid.conductivity.along(axis);
    if (!along.is_constant()) {
      throw InputError(
          "in a flow the conductivity may not depend on the temperature; give a typical value",
          setting("conductivity"));
    }
    check_positive(along(0), setting("conductivity"));
  }
  if (solid.density != 0) check_positive(solid.density, setting("density"));
  if (solid.heat_capacity != 0) check_positive(solid.heat_capacity, setting("heat_capacity"));
  if (solid.power.depends_on_place()) {
    throw InputError(
        "a power is spread evenly over the part, so it takes no x, y or z; give the hot region an "
        "obstacle of its own",
        setting("power"));
  }
}

void check_contacts(const FlowProblem& problem, const std::vector<Contact>& contacts) {
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    for (const Obstacle& each : problem.obstacles) {
      if (each.solid || std::ranges::count(contacts[i].between, each.name) == 0) continue;
      throw InputError(
          fmt::format("a contact lies between two obstacles that conduct; give '{}' a conductivity",
                      each.name),
          fmt::format("Thermal::contacts[{}]", i));
    }
  }
}

void check_obstacle(const Obstacle& obstacle, const FlowProblem& problem, int dimension) {
  check_motion(obstacle, dimension);
  if (!problem.thermal && (obstacle.temperature || obstacle.solid)) {
    const char* part = obstacle.solid ? "conductivity" : "temperature";
    throw InputError(
        fmt::format("an obstacle's {} needs FlowProblem::thermal; add it or take this out", part),
        detail::obstacle_setting(obstacle, part));
  }
  if (obstacle.solid && problem.thermal)
    check_conductor(obstacle, *obstacle.solid, *problem.thermal);
}

}  // namespace

void detail::check_problem(const Grid& grid, const FlowProblem& problem) {
  check_lattice(grid, problem.lattice);
  check_cubes(grid.geometry());
  check_faces(grid, problem);
  check_positive(problem.fluid.density, "Fluid::density");
  check_positive(problem.fluid.viscosity, "Fluid::viscosity");
  check_positive(problem.reference.velocity, "FlowReference::velocity");
  check_positive(problem.reference.length, "FlowReference::length");
  check_positive(problem.reference.area, "FlowReference::area");
  check_positive(problem.reference.temperature_difference, "FlowReference::temperature_difference");
  if (!problem.reference.velocity && !problem.lattice.tau) {
    throw InputError(
        "the time step needs FlowReference::velocity, a typical speed of the flow, or else "
        "LatticeModel::tau" +
            advice_for_a_sample(grid, problem),
        "FlowProblem::reference");
  }
  if (problem.ramp && !(*problem.ramp >= 0 && std::isfinite(*problem.ramp))) {
    throw InputError(fmt::format("the ramp lasts 0 s or more, not {}", *problem.ramp),
                     "FlowProblem::ramp");
  }
  if (problem.obstacles.size() > FlowProblem::max_obstacles) {
    throw InputError(fmt::format("{} obstacles are more than {}; join them in an STL or voxel file",
                                 problem.obstacles.size(), FlowProblem::max_obstacles),
                     "FlowProblem::obstacles");
  }
  if (problem.thermal) check_properties(*problem.thermal);
  for (const Obstacle& obstacle : problem.obstacles)
    check_obstacle(obstacle, problem, grid.dimension());
  if (problem.thermal) check_contacts(problem, problem.thermal->contacts);
  if (problem.average_from && !(*problem.average_from >= 0 && *problem.average_from < HUGE_VAL)) {
    throw InputError(
        fmt::format("averages begin at 0 s or later, not at {}", *problem.average_from),
        "FlowProblem::average_from");
  }
}

}  // namespace cartwright
