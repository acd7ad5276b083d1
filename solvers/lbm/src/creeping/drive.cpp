// What drives the fluid through a porous sample.

#include "formulas.hpp"

namespace cartwright::detail {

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
      drive[axis] += (in->pressure({}) - out->pressure({})) /
                     (problem.fluid.density * grid.geometry().size[axis]);
    } else if (problem.is_open(face_of(axis, false)) || problem.is_open(face_of(axis, true))) {
      return {};
    } else if (!grid.is_periodic(axis)) {
      drive[axis] = 0;  // the walls bear it
    }
  }
  return drive == Point{} ? std::nullopt : std::optional(drive);
}

bool is_driven_sample(const Grid& grid, const FlowProblem& problem) {
  const auto vanishes = [](const VectorExpression& vector) {
    return std::ranges::all_of(vector, &Expression::is_zero);
  };
  int openings = 0;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (problem.is_open(face)) ++openings;
    if (velocity_of(boundary) != nullptr && !vanishes(*velocity_of(boundary))) return false;
  }
  return !problem.obstacles.empty() && !problem.thermal &&
         std::ranges::none_of(problem.obstacles,
                              [](const Obstacle& each) { return !!each.motion; }) &&
         vanishes(problem.initial_velocity) && !problem.initial_pressure &&
         (openings == 0 || (openings == 2 && vanishes(problem.acceleration))) &&
         driving_acceleration(grid, problem);
}

}  // namespace cartwright::detail
