#include <cartwright/solvers/lattice_units.hpp>

#include "formulas.hpp"

#include <fmt/format.h>

#include <numbers>

namespace cartwright {
namespace {

/// Of a face, or of the domain. It is a little off, as a formula may vanish in the very middle.
Point point_within(const Scope& scope) {
  Point point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = std::lerp(scope.min[axis], scope.max[axis], 0.47);
  return point;
}

/// Pa between the highest and the lowest pressure that the case sets.
double pressure_span(const Grid& grid, const FlowProblem& problem, double duration) {
  constexpr int samples = 61;
  const Geometry& geometry = grid.geometry();
  const Point inside = point_within(Scope::of(geometry));
  double of_weight = 0;
  Interval set = detail::no_values;
  const auto include = [&](double pressure) { set = detail::hull(set, {pressure, pressure}); };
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
  Interval seen = detail::no_values;
  for (int i = 0; i <= samples; ++i) {
    face.time.low = face.time.high = duration * i / samples;
    // The range sees a narrow jet, and the point a wave that travels along the face.
    const Interval range = formula.range(face);
    const double ends = range.low + range.high;
    const double value = formula(point, face.time.low) + (std::isfinite(ends) ? ends : 0);
    if (!std::isfinite(value)) continue;
    if (seen != detail::no_values) way += std::abs(value - last);
    seen = detail::hull(seen, {value, value});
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
  return length * std::max(5 * frequency, std::sqrt(300 * std::max(frequency, least_frequency) *
                                                    problem.fluid.viscosity) /
                                              width);
}

}  // namespace

std::vector<StepBound> step_bounds(const Grid& grid, const FlowProblem& problem, double duration) {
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
    const double frequency = angular_frequency(
        opening != nullptr ? opening->pressure : (*detail::velocity_of(boundary))[axis_of(face)],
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
  return bounds;
}

}  // namespace cartwright
