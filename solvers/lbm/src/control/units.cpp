#include <cartwright/solvers/lattice_units.hpp>

#include <cartwright/error.hpp>

#include "formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

constexpr double rounding = 1e-9;
constexpr double smooth_cell_reynolds = 10;
constexpr double most_diffusivity = 1e4;  // in cells and steps

// A ramp shaped like a Hann window's integral has no part at the period of the slowest wave, nor at
// its overtones, if it lasts a whole number of periods from two on.
constexpr double periods_of_ramp = 3;

/// By default the fluid starts at the mean of the openings' pressures, so equal ones have no way to
/// go. Nor has an inlet with the initial velocity.
bool has_use_for_ramp(const FlowProblem& problem) {
  std::optional<double> level;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (!problem.is_ramped(face)) continue;
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    const VectorExpression* velocity = detail::velocity_of(boundary);
    if (velocity != nullptr && std::ranges::equal(*velocity, problem.initial_velocity, {},
                                                  &Expression::text, &Expression::text))
      continue;
    if (opening == nullptr || problem.initial_pressure || !opening->pressure.is_constant())
      return true;
    if (!level) level = opening->pressure({});
    if (level != opening->pressure({})) return true;
  }
  return false;
}

/// An outlet that lets sound leave also gives way to a change of the flow through it. So it is
/// quiet only where constant inlets set that flow, and any change is sound.
double quiet_outlet_rate(const Grid& grid, const FlowProblem& problem) {
  // Of a crossing by sound. With it the slowest wave in a duct dies soonest.
  constexpr double pull = 0.5;
  if (problem.lattice.outlets == Outlets::fixed ||
      std::ranges::any_of(problem.acceleration, &Expression::depends_on_time))
    return 0;
  bool has_inlet = false;
  int longest = 0;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (!problem.is_open(face)) continue;
    if (!problem.is_ramped(face)) return 0;
    if (std::holds_alternative<PressureOpening>(boundary)) {
      longest = std::max(longest, grid.domain().end[axis_of(face)]);
    } else {
      has_inlet = true;
    }
  }
  return has_inlet && longest > 0 ? pull * LatticeUnits::sound_speed / longest : 0;
}

/// In steps, of the slowest sound wave that runs across the axes along which the fluid moves.
template <class IsAlong>
double period_across(const Grid& grid, const IsAlong& is_along) {
  int widest = 0;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    widest = is_along(axis) ? widest : std::max(widest, grid.domain().end[axis]);
  return 2 * widest / LatticeUnits::sound_speed;
}

}  // namespace

LatticeUnits::LatticeUnits(const Grid& grid, const FlowProblem& problem)
    : spacing(grid.geometry().spacing.x), follows_tau_(problem.lattice.tau.has_value()) {
  detail::check_problem(grid, problem);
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
  if (problem.thermal && problem.thermal->diffusivity > most_diffusivity * velocity * spacing) {
    throw InputError(
        fmt::format(
            "heat would need over {:g} steps for each of the flow's; check that the "
            "diffusivity is in m^2/s, or {}",
            4 * most_diffusivity,
            setting_for(most_diffusivity * velocity * spacing / problem.thermal->diffusivity)),
        "Thermal::diffusivity");
  }
  outlet_rate = quiet_outlet_rate(grid, problem);
  const auto is_passed = [&](int axis) {
    return problem.is_open(face_of(axis, false)) && problem.is_open(face_of(axis, true));
  };
  // Where the flow passes through a wall, heat would pile up, and at a low viscosity momentum too.
  softens_obstacles =
      reference.velocity.value_or(0) * spacing <= smooth_cell_reynolds * viscosity &&
      outlet_rate > 0 && !problem.obstacles.empty() && !problem.thermal &&
      !std::ranges::all_of(problem.initial_velocity, &Expression::is_zero);
  if (softens_obstacles)
    ramp = problem.ramp.value_or(2 * period_across(grid, is_passed) * time_step);
  softens_obstacles = ramp > 0;
  if (!has_use_for_ramp(problem)) {
    const std::vector<int> axes = detail::towing_axes(grid, problem);
    if (axes.empty() || !std::ranges::all_of(problem.initial_velocity, &Expression::is_zero))
      return;
    ramp = problem.ramp.value_or(
        2 * period_across(grid, [&](int axis) { return axis == axes.front(); }) * time_step);
    softens_towing = ramp > 0;
    return;
  }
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
  const bool is_far_off = on_lattice > 8 * reference_velocity.value_or(HUGE_VAL);
  throw InputError(
      fmt::format(
          "{:.3g} m/s is a lattice velocity of {:.3g} (Mach {:.2g}), and the method fails "
          "above {}; {}{}",
          speed, on_lattice, on_lattice / sound_speed, highest_velocity,
          is_far_off ? "check that the case is in SI units and its reference velocity is right, or "
                     : "",
          setting_for_speed(speed)),
      setting);
}

}  // namespace cartwright
