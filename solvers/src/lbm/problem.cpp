#include <cartwright/solvers/flow_problem.hpp>

#include "formulas.hpp"

#include <algorithm>

namespace cartwright {

FlowBoundary FlowProblem::boundary(Face face) const {
  const auto found = boundaries.find(face);
  return found == boundaries.end() ? NoSlipWall{} : found->second;
}

bool FlowProblem::is_open(Face face) const {
  const FlowBoundary given = boundary(face);
  const auto* opening = std::get_if<VelocityOpening>(&given);
  return opening != nullptr ? !opening->velocity[axis_of(face)].is_zero()
                            : std::holds_alternative<PressureOpening>(given);
}

bool FlowProblem::changes_in_time() const {
  std::vector<Expression> all(acceleration.begin(), acceleration.end());
  for (const auto& [face, formula] : detail::face_formulas(*this)) all.push_back(formula);
  for (const Obstacle& obstacle : obstacles) all.push_back(obstacle.temperature.value_or(0));
  return std::ranges::any_of(all, &Expression::depends_on_time);
}

namespace detail {

const VectorExpression* velocity_of(const FlowBoundary& boundary) {
  if (const auto* wall = std::get_if<NoSlipWall>(&boundary)) return &wall->velocity;
  const auto* opening = std::get_if<VelocityOpening>(&boundary);
  return opening != nullptr ? &opening->velocity : nullptr;
}

std::vector<std::pair<Face, Expression>> face_formulas(const FlowProblem& problem) {
  std::vector<std::pair<Face, Expression>> all;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (const VectorExpression* velocity = velocity_of(boundary)) {
      for (const Expression& component : *velocity) all.emplace_back(face, component);
    } else if (const auto* opening = std::get_if<PressureOpening>(&boundary)) {
      all.emplace_back(face, opening->pressure);
    }
  }
  if (!problem.thermal) return all;
  for (const auto& [face, wall] : problem.thermal->boundaries) {
    if (const auto* convection = std::get_if<WallConvection>(&wall)) {
      all.emplace_back(face, convection->coefficient);
      all.emplace_back(face, convection->ambient);
    } else {
      const auto* fixed = std::get_if<WallTemperature>(&wall);
      all.emplace_back(face, fixed != nullptr ? fixed->temperature : std::get<WallFlux>(wall).flux);
    }
  }
  return all;
}

}  // namespace detail
}  // namespace cartwright
