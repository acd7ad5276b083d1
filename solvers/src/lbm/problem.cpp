#include <cartwright/solvers/flow_problem.hpp>

#include "formulas.hpp"

#include <algorithm>

namespace cartwright {
namespace {

std::vector<Expression> face_formulas(const FlowProblem& problem) {
  std::vector<Expression> all;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (const VectorExpression* velocity = detail::velocity_of(boundary)) {
      for (const Expression& component : *velocity) all.push_back(component);
    } else if (const auto* opening = std::get_if<PressureOpening>(&boundary)) {
      all.push_back(opening->pressure);
    }
  }
  if (!problem.thermal) return all;
  for (const auto& [face, wall] : problem.thermal->boundaries) {
    if (const auto* convection = std::get_if<WallConvection>(&wall)) {
      all.push_back(convection->coefficient);
      all.push_back(convection->ambient);
    } else {
      const auto* fixed = std::get_if<WallTemperature>(&wall);
      all.push_back(fixed != nullptr ? fixed->temperature : std::get<WallFlux>(wall).flux);
    }
  }
  return all;
}

}  // namespace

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
  for (const Expression& formula : face_formulas(*this)) all.push_back(formula);
  for (const Obstacle& obstacle : obstacles) all.push_back(obstacle.temperature.value_or(0));
  return std::ranges::any_of(all, &Expression::depends_on_time);
}

namespace detail {

const VectorExpression* velocity_of(const FlowBoundary& boundary) {
  if (const auto* wall = std::get_if<NoSlipWall>(&boundary)) return &wall->velocity;
  const auto* opening = std::get_if<VelocityOpening>(&boundary);
  return opening != nullptr ? &opening->velocity : nullptr;
}

}  // namespace detail
}  // namespace cartwright
