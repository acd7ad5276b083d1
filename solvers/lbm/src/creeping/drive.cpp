// What drives the fluid through a porous sample.

#include "formulas.hpp"

namespace cartwright::detail {
namespace {

bool vanishes(const VectorExpression& vector) {
  return vector[0].is_zero() && vector[1].is_zero() && vector[2].is_zero();
}

}  // namespace

std::optional<Point> driving_acceleration(const Grid& grid, const FlowProblem& problem) {
  Point drive;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (!problem.acceleration[axis].is_constant()) return {};
    drive[axis] = problem.acceleration[axis]({});
    const FlowBoundary lower = problem.boundary(face_of(axis, false));
    const FlowBoundary upper = problem.boundary(face_of(axis, true));
    const auto* in = std::get_if<PressureOpening>(&lower);
    const auto* out = std::get_if<PressureOpening>(&upper);
    if (in != nullptr && out != nullptr && in->pressure.is_constant() &&
        out->pressure.is_constant()) {
      const double weight = drive[axis];
      drive[axis] += (in->pressure({}) - out->pressure({})) /
                     (problem.fluid.density * grid.geometry().size[axis]);
      if (std::abs(drive[axis]) < 1e-9 * std::abs(weight)) drive[axis] = 0;  // they balance
    } else if (problem.is_open(face_of(axis, false)) || problem.is_open(face_of(axis, true))) {
      return {};
    } else if (!grid.is_periodic(axis)) {
      // The walls bear it. But along an opening of one pressure it drives a flow of its own.
      if (drive[axis] != 0 && problem.has_openings()) return {};
      drive[axis] = 0;
    }
  }
  return drive == Point{} ? std::nullopt : std::optional(drive);
}

bool is_driven_sample(const Grid& grid, const FlowProblem& problem) {
  int openings = 0;
  VectorExpression sideways = problem.acceleration;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (problem.is_open(face)) {
      ++openings;
      sideways[axis_of(face)] = 0;
    }
    if (velocity_of(boundary) != nullptr && !vanishes(*velocity_of(boundary))) return false;
  }
  return !problem.obstacles.empty() && !problem.thermal &&
         std::ranges::none_of(problem.obstacles,
                              [](const Obstacle& each) { return !!each.motion; }) &&
         vanishes(problem.initial_velocity) && !problem.initial_pressure &&
         (openings == 0 || (openings == 2 && vanishes(sideways))) &&
         driving_acceleration(grid, problem);
}

}  // namespace cartwright::detail
