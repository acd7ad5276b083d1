// The choice of the time step, and the limits within which the method can be trusted.

#include <cartwright/solvers/lattice_units.hpp>

#include "averages/sampling.hpp"
#include "collision_choice.hpp"
#include "formulas.hpp"
#include "narrows.hpp"

#include <fmt/format.h>

#include <numbers>

namespace cartwright {
namespace {

/// Of a face, or of the domain. It is a little off, as a formula may vanish in the very middle.
Point point_within(const Scope& scope) {
  const auto along = [&](int axis) { return std::lerp(scope.min[axis], scope.max[axis], 0.47); };
  return {along(0), along(1), along(2)};
}

/// Pa between the highest and the lowest pressure that the problem sets.
double pressure_span(const Grid& grid, const FlowProblem& problem, double duration) {
  constexpr int samples = 61;
  const Geometry& geometry = grid.geometry();
  const Point inside = point_within(Scope::of(geometry));
  double of_weight = 0;
  Interval set = no_values;
  const auto include = [&](double pressure) { set = hull(set, {pressure, pressure}); };
  if (problem.initial_pressure) include((*problem.initial_pressure)(inside));
  for (const Face face : grid.walls()) {
    const int axis = axis_of(face);
    of_weight = std::max(of_weight, std::abs(problem.acceleration[axis](inside)) *
                                        problem.fluid.density * geometry.size[axis]);
    const FlowBoundary boundary = problem.boundary(face);
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    for (int i = 0; i <= samples && opening != nullptr; ++i)
      include(opening->pressure(point_within(Scope::of(geometry, face)), duration * i / samples));
  }
  return std::max(of_weight, set.width());
}

/// That of a sine which goes up and down as far in all, 1/s. So one quick start counts for little.
double angular_frequency(const Expression& formula, Scope face) {
  if (!formula.depends_on_time()) return 0;
  constexpr int samples = 20011;  // a prime, so that no period of a round number hides between them
  const double duration = face.time.high;
  const Point point = point_within(face);
  double way = 0;
  double last = 0;
  Interval seen = no_values;
  for (int i = 0; i <= samples; ++i) {
    face.time.low = face.time.high = duration * i / samples;
    // The range sees a narrow jet, and the point a wave that travels along the face.
    const Interval range = formula.range(face);
    const double ends = range.low + range.high;
    const double value = formula(point, face.time.low) + (std::isfinite(ends) ? ends : 0);
    if (!std::isfinite(value)) continue;
    if (seen != no_values) way += std::abs(value - last);
    seen = hull(seen, {value, value});
    last = value;
  }
  return way > 0 ? std::numbers::pi * way / seen.width() / duration : 0;
}

/// Both the inertia and the friction of the fluid between the openings compress it. At this speed
/// of sound each changes the flow at the far end by about 2%. Friction also delays a start, and
/// `least_frequency` keeps that delay short.
double sound_speed_for(double frequency, double least_frequency, const Grid& grid,
                       const FlowProblem& problem, Face face) {
  const Point size = grid.geometry().size;
  const double length = size[axis_of(face)];
  double width = problem.obstacles.empty() ? HUGE_VAL : problem.reference.length.value_or(HUGE_VAL);
  for (const Face other : grid.walls()) {
    if (std::holds_alternative<NoSlipWall>(problem.boundary(other)) &&
        axis_of(other) != axis_of(face))
      width = std::min(width, size[axis_of(other)]);
  }
  const double slowest = std::max(frequency, least_frequency);
  if (slowest == 0) return 0;
  width = std::min(width, detail::find_narrows(grid, problem, axis_of(face)).width);
  return length *
         std::max(5 * frequency, std::sqrt(300 * slowest * problem.fluid.viscosity) / width);
}

/// A reason to keep the time step short, beside the speed of the flow.
struct StepBound {
  double advised;    // s
  double tolerated;  // s; with a longer step the results are likely to be wrong
  std::string cause;
};

std::vector<StepBound> step_bounds(const Grid& grid, const FlowProblem& problem,
                                   const Until& until) {
  const double duration = until.steady ? 0 : until.end.value_or(0);  // in which the course matters
  const double spacing = grid.geometry().spacing.x;
  const auto for_tau = [&](double tau) {
    return (tau - 0.5) / 3 * spacing * spacing / problem.fluid.viscosity;
  };
  std::vector<StepBound> bounds;
  if (!problem.lattice.tau) bounds.push_back({for_tau(2), for_tau(10), "the viscosity"});

  if (const double span = pressure_span(grid, problem, duration); span > 0 && std::isfinite(span)) {
    constexpr double change_of_density = 0.3;
    const double step = spacing * std::sqrt(change_of_density * problem.fluid.density / 3 / span);
    bounds.push_back({step, step, fmt::format("pressures {:.3g} Pa apart", span)});
  }

  for (const auto& [face, boundary] : problem.boundaries) {
    if (duration <= 0 || !problem.is_open(face)) continue;
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    const double frequency = angular_frequency(detail::drive_of(face, boundary),
                                               Scope::of(grid.geometry(), face, {0, duration}));
    const double sound_speed =
        sound_speed_for(frequency, opening == nullptr ? 0.5 / duration : 0, grid, problem, face);
    if (sound_speed == 0) continue;
    const double step = LatticeUnits::sound_speed * spacing / sound_speed;
    bounds.push_back(
        {step, 2 * step,
         fmt::format("the {} at {}", frequency > 0 ? "changes in time" : "start of the flow",
                     name_of(face))});
  }
  for (const int axis : duration > 0 ? detail::towing_axes(grid, problem) : std::vector<int>()) {
    // In each step, the pressure drives the fluid inside a piston back before it is gripped again.
    // That loses 6 viscosity length step / (width^2 thickness) of the stroke.
    const auto [width, thickness] = detail::find_narrows(grid, problem, axis);
    const double tight = 0.015 * width * width * thickness /
                         (6 * problem.fluid.viscosity * grid.geometry().size[axis]);
    if (std::isfinite(tight)) bounds.push_back({tight, 4 * tight, "a piston to be tight"});

    const double sound_speed =
        sound_speed_for(0, 0.5 / duration, grid, problem, face_of(axis, false));
    if (sound_speed == 0) continue;
    const double step = LatticeUnits::sound_speed * spacing / sound_speed;
    bounds.push_back({step, 2 * step, "the start of a moving body"});
  }
  return bounds;
}

bool asks_only_for_darcy(const Grid& grid, const FlowProblem& problem, const Until& until) {
  return !problem.lattice.tau && !problem.reference.velocity && until.steady && !until.end &&
         detail::is_driven_sample(grid, problem);
}

// Narrow pores settle sooner with less, and wide ones with more.
constexpr double creeping_tau = 0.8;

/// A power of two, with which even a sample that is one open slit has a Reynolds number far
/// below 1.
double inertia_for(const Grid& grid, const FlowProblem& problem, const Until& until) {
  if (!asks_only_for_darcy(grid, problem, until)) return 1;
  const Geometry& geometry = grid.geometry();
  const Point drive = detail::driving_acceleration(grid, problem).value();
  const double step =
      (creeping_tau - 0.5) / 3 * geometry.spacing.x * geometry.spacing.x / problem.fluid.viscosity;
  double strongest = 0;  // in cells and steps
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    strongest =
        std::max({strongest, std::abs(drive[axis]), std::abs(problem.acceleration[axis]({}))});
  }
  strongest *= step * step / geometry.spacing.x;
  const double longest = std::ranges::max(grid.decomposition().cells());
  const double share = 3e-3 / (longest * longest * longest * strongest);
  return share < 1 && share > 0 ? std::exp2(std::floor(std::log2(share))) : 1;
}

/// A lighter fluid with the same dynamic viscosity and forces has the same creeping flow.
FlowProblem with_inertia(double inertia, const Grid& grid, FlowProblem problem,
                         const Until& until) {
  if (!asks_only_for_darcy(grid, problem, until)) return problem;
  problem.lattice.tau = creeping_tau;
  problem.fluid = {problem.fluid.density * inertia, problem.fluid.viscosity / inertia};
  for (int axis = 0; axis < grid.dimension(); ++axis)
    problem.acceleration[axis] = problem.acceleration[axis]({}) / inertia;
  return problem;
}

bool may_hurry(const Grid& grid, const FlowProblem& problem, const Until& until,
               const CheckpointValues& restarted) {
  const double length = problem.reference.length.value_or(grid.geometry().size.x);
  return problem.lattice.extrapolates && until.steady && !until.end &&
         (!restarted.contains("flow.step") || restarted.contains("flow.hurries")) &&
         problem.reference.velocity.value_or(0) * length <= problem.fluid.viscosity &&
         !problem.obstacles.empty() && !problem.thermal && !problem.average_from &&
         !problem.changes_in_time() &&
         std::ranges::none_of(problem.obstacles,
                              [](const Obstacle& each) { return !!each.motion; });
}

FlowProblem with_time_step(const Grid& grid, FlowProblem problem, const Until& until,
                           const CheckpointValues& restarted) {
  if (may_hurry(grid, problem, until, restarted) || restarted.contains("flow.hurries")) {
    problem.lattice.outlets = Outlets::fixed;  // the jumps know nothing of what quiet ones remember
                                               // A sample starts from the openings' pressures.
    if (detail::is_driven_sample(grid, problem) && !problem.ramp) problem.ramp = 0;
  }
  if (problem.lattice.velocity) return problem;
  double& velocity = problem.lattice.velocity.emplace(LatticeUnits::default_velocity);
  if (problem.lattice.tau) return problem;
  if (restarted.contains("flow.lattice_velocity")) {
    velocity = restarted.number("flow.lattice_velocity");
  } else if (!restarted.contains("flow.step") && (until.has_end() || until.steady)) {
    const double step = LatticeUnits(grid, problem).time_step;
    double factor = 1;
    for (const StepBound& bound : step_bounds(grid, problem, until))
      factor = std::min(factor, bound.advised / step);
    if (factor < 1 - 1e-9) velocity = rounded_down(factor * velocity, 2);
  }
  return problem;
}

void warn_of_speed(std::vector<Warning>& all, const FlowPlan& plan, double speed) {
  const FlowProblem& problem = plan.problem;
  const LatticeUnits& units = plan.units;
  constexpr double accurate_velocity = 0.15;
  const double on_lattice = speed / units.velocity;
  if (on_lattice > accurate_velocity * (1 + 1e-9)) {
    all.push_back(
        {fmt::format("{:.3g} m/s is a lattice velocity of {:.3g} (Mach {:.2g}), and above {} the "
                     "fluid is noticeably compressible; {}",
                     speed, on_lattice, on_lattice / LatticeUnits::sound_speed, accurate_velocity,
                     units.setting_for_speed(speed)),
         "FlowProblem::lattice"});
  }
  const double excess = speed * units.spacing / problem.fluid.viscosity /
                        detail::stable_cell_reynolds(plan.grid, problem, plan.until);
  if (excess > 1 + 1e-9) {
    all.push_back(
        {fmt::format(
             "the run is likely to be unstable: tau = {:.{}f} is too close to 0.5 for a lattice "
             "velocity of {:.3g}; use {:.3g} times the cells along each axis{}",
             units.tau, std::max(5, 1 - static_cast<int>(std::log10(units.tau - 0.5))), on_lattice,
             excess, detail::sturdier_models(problem.lattice)),
         "cells"});
  }
}

}  // namespace

FlowPlan::FlowPlan(const Grid& on, FlowProblem given, const Until& goal,
                   const CheckpointValues& restarted)
    : grid(on),
      until(goal),
      inertia(inertia_for(grid, given, until)),
      problem(detail::with_collision(
          grid,
          with_time_step(grid, with_inertia(inertia, grid, std::move(given), until), until,
                         restarted),
          until, restarted)),
      units(grid, problem),
      last_step(until.last_step(TimeSteps(units.time_step, until.end))),
      hurries(may_hurry(grid, problem, until, restarted)) {
  const std::int64_t last_sample = last_step - last_step % detail::steps_between_samples;
  if (!problem.average_from || detail::first_sample(*problem.average_from, units) <= last_sample)
    return;
  const double end = static_cast<double>(last_step) * units.time_step;
  throw InputError(
      fmt::format("the averages begin at t = {:g} s, and the run ends at {:g} s; set "
                  "FlowProblem::average_from to {:g}, or run longer",
                  *problem.average_from, end, last_sample > 0 ? rounded_down(end / 2, 2) : 0),
      "FlowProblem::average_from");
}

bool FlowPlan::hurries_solids() const {
  if (!until.steady || !problem.thermal || problem.changes_in_time()) return false;
  return problem.has_openings() ||
         std::ranges::any_of(problem.thermal->boundaries,
                             [](const auto& entry) { return entry.second.sets_a_level(); }) ||
         std::ranges::any_of(problem.obstacles,
                             [](const Obstacle& each) { return !!each.temperature; });
}

std::vector<Warning> FlowPlan::warnings(double speed) const {
  std::vector<Warning> all;
  warn_of_speed(all, *this, speed);
  for (const StepBound& bound : step_bounds(grid, problem, until)) {
    if (units.time_step <= bound.tolerated * (1 + 1e-9)) continue;
    all.push_back({fmt::format("the time step is too long for {}, so the results may be wrong; {}",
                               bound.cause, units.setting_for(bound.advised / units.time_step)),
                   "FlowProblem::lattice"});
  }
  if (last_step > 0 && static_cast<double>(last_step) * units.time_step < units.ramp) {
    all.push_back({fmt::format("the run ends before {}, at t = {:.3g} s; "
                               "run longer or shorten FlowProblem::ramp",
                               units.softens_obstacles || units.softens_towing
                                   ? "the obstacles act on the flow in full"
                                   : "the openings reach their values",
                               units.ramp),
                   "FlowProblem::ramp"});
  }
  if (problem.lattice.precision == Precision::float32 && until.steady.value_or(1) < 1e-5) {
    all.push_back(
        {"float rounds too coarsely for this Until::steady; use 1e-3, or set "
         "LatticeModel::precision to Precision::float64",
         "Until::steady"});
  }
  return all;
}

}  // namespace cartwright
