#include <cartwright/solvers/lattice_units.hpp>

#include <cartwright/error.hpp>

#include "formulas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

constexpr double rounding = 1e-9;

// A ramp shaped like a Hann window's integral has no part at the period of the slowest wave, nor at
// its overtones, if it lasts a whole number of periods from two on.
constexpr double periods_of_ramp = 3;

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
  if (lattice.collision == Collision::cumulant && name != "D3Q27") {
    throw InputError(fmt::format("the cumulant collision needs the stencil D3Q27; on {} use "
                                 "regularized",
                                 name),
                     "LatticeModel::collision");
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
      all = all && std::abs(sizes[axis] / geometry.size[axis] - 1) < rounding;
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

void check_problem(const Grid& grid, const FlowProblem& problem) {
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
        "LatticeModel::tau",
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
  for (const Obstacle& obstacle : problem.obstacles) {
    if (problem.thermal || !obstacle.temperature) continue;
    throw InputError(
        "an obstacle's temperature needs FlowProblem::thermal; add it or take this out",
        fmt::format("FlowProblem::obstacles.{}.temperature", obstacle.name));
  }
}

/// By default the fluid starts at the mean of the openings' pressures, so equal ones have no way to
/// go.
bool has_use_for_ramp(const FlowProblem& problem) {
  std::optional<double> level;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (!problem.is_ramped(face)) continue;
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    if (opening == nullptr || problem.initial_pressure || !opening->pressure.is_constant())
      return true;
    if (!level) level = opening->pressure({});
    if (level != opening->pressure({})) return true;
  }
  return false;
}

}  // namespace

LatticeUnits::LatticeUnits(const Grid& grid, const FlowProblem& problem)
    : spacing(grid.geometry().spacing.x), follows_tau_(problem.lattice.tau.has_value()) {
  check_problem(grid, problem);
  const double viscosity = problem.fluid.viscosity;
  const FlowReference& reference = problem.reference;
  time_step = follows_tau_ ? (*problem.lattice.tau - 0.5) / 3 * spacing * spacing / viscosity
                           : problem.lattice.velocity.value_or(default_velocity) * spacing /
                                 *reference.velocity;
  velocity = spacing / time_step;
  pressure = problem.fluid.density * velocity * velocity / 3;
  tau = problem.lattice.tau.value_or(0.5 + 3 * viscosity / (velocity * spacing));
  if (reference.velocity) {
    reference_velocity = *reference.velocity / velocity;
    if (reference.length) reynolds = *reference.velocity * *reference.length / viscosity;
    check_speed(*reference.velocity, follows_tau_ ? "LatticeModel::tau" : "LatticeModel::velocity");
  }
  if (!(tau > 0.5 && std::isnormal(tau) && std::isnormal(pressure))) {
    throw InputError(fmt::format("this viscosity gives tau = {:g}, which must be above 0.5 and "
                                 "finite; {:.2g} m^2/s would give 0.55",
                                 tau, 0.05 / 3 * velocity * spacing),
                     "Fluid::viscosity");
  }
  if (problem.thermal) {
    const double inverse_sound_square = grid.dimension() == 2 ? 3 : 4;  // of D2Q5 and D3Q7
    thermal_tau = 0.5 + inverse_sound_square * problem.thermal->diffusivity / (velocity * spacing);
  }
  if (!has_use_for_ramp(problem)) return;
  for (const Face face : grid.walls()) {
    if (!problem.is_open(face)) continue;
    // The slowest wave has a quarter of its length between an inlet and an outlet.
    const double period = 4 * grid.domain().end[axis_of(face)] / sound_speed * time_step;
    ramp = problem.ramp.value_or(std::max(ramp, periods_of_ramp * period));
  }
}

std::string LatticeUnits::setting_for(double factor) const {
  return follows_tau_ ? fmt::format("set LatticeModel::tau to {:.12g}",
                                    0.5 + rounded_down((tau - 0.5) * factor, 2))
                      : fmt::format("set LatticeModel::velocity to {:.2g}",
                                    rounded_down(*reference_velocity * factor, 2));
}

std::string LatticeUnits::setting_for_speed(double speed) const {
  constexpr double advised_velocity = 0.1;
  return setting_for(advised_velocity / (speed / velocity));
}

void LatticeUnits::check_speed(double speed, const std::string& setting) const {
  const double on_lattice = speed / velocity;
  if (on_lattice <= highest_velocity * (1 + rounding)) return;
  throw InputError(
      fmt::format("{:.3g} m/s is a lattice velocity of {:.3g} (Mach {:.2g}), and the method fails "
                  "above {}; {}",
                  speed, on_lattice, on_lattice / sound_speed, highest_velocity,
                  setting_for_speed(speed)),
      setting);
}

}  // namespace cartwright
