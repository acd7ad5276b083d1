#include <cartwright/solvers/flow_problem.hpp>

#include "formulas.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright {
namespace {

bool varies_in_time(const VelocityOpening& opening) {
  return std::ranges::any_of(opening.velocity, &Expression::depends_on_time);
}

}  // namespace

FlowBoundary FlowProblem::boundary(Face face) const {
  const auto found = boundaries.find(face);
  return found == boundaries.end() ? NoSlipWall{} : found->second;
}

bool FlowProblem::is_open(Face face) const {
  const FlowBoundary given = boundary(face);
  const auto* opening = std::get_if<VelocityOpening>(&given);
  if (opening != nullptr || std::holds_alternative<FlowRateOpening>(given))
    return !detail::drive_of(face, given).is_zero();
  return std::holds_alternative<PressureOpening>(given);
}

bool FlowProblem::is_ramped(Face face) const {
  if (!is_open(face)) return false;
  const bool sets_pressure = std::holds_alternative<PressureOpening>(boundaries.at(face));
  return std::ranges::none_of(boundaries, [&](const auto& entry) {
    if (const auto* opening = std::get_if<VelocityOpening>(&entry.second))
      return !sets_pressure && varies_in_time(*opening);
    return is_open(entry.first) &&
           std::holds_alternative<PressureOpening>(entry.second) == sets_pressure &&
           detail::drive_of(entry.first, entry.second).depends_on_time();
  });
}

bool FlowProblem::has_openings() const {
  return std::ranges::any_of(boundaries, [&](const auto& entry) { return is_open(entry.first); });
}

bool FlowProblem::has_conductors() const {
  return std::ranges::any_of(obstacles, [](const Obstacle& each) { return !!each.solid; });
}

bool FlowProblem::changes_in_time() const { return !detail::changing_formulas(*this).empty(); }

namespace detail {

std::vector<Expression> changing_formulas(const FlowProblem& problem) {
  std::vector<Expression> all;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (const VectorExpression* velocity = velocity_of(boundary))
      all.insert(all.end(), velocity->begin(), velocity->end());
    else if (problem.is_open(face))
      all.push_back(drive_of(face, boundary));
  }
  if (problem.thermal) {
    for (const auto& [face, wall] : problem.thermal->boundaries)
      all.insert(all.end(), {coefficient_of(wall), value_of(wall)});
  }
  all.insert(all.end(), problem.acceleration.begin(), problem.acceleration.end());
  for (const Obstacle& obstacle : problem.obstacles)
    all.push_back(obstacle.solid ? obstacle.solid->power : obstacle.temperature.value_or(0));
  std::erase_if(all, [](const Expression& formula) { return !formula.depends_on_time(); });
  return all;
}

double time_of_peak(const Expression& formula, Scope scope) {
  const auto promise = [&](Interval time) {
    const Interval range = formula.range({scope.min, scope.max, time});
    return std::pair{range.magnitude(), range.distance_from_zero()};
  };
  for (int halvings = 0; halvings < 48; ++halvings) {
    Interval& time = scope.time;
    const double half = std::midpoint(time.low, time.high);
    (promise({half, time.high}) > promise({time.low, half}) ? time.low : time.high) = half;
  }
  return std::midpoint(scope.time.low, scope.time.high);
}

double highest_sample(const Scope& scope, const std::function<double(Point, double)>& value_at) {
  constexpr int samples = 499;
  // The fractional parts of these numbers' multiples fill a box evenly.
  constexpr std::array<double, 4> strides{0.8566748839, 0.7338918566, 0.6287067210, 0.5385972572};
  double highest = 0;
  for (int i = 0; i < samples; ++i) {
    const auto share = [&](int axis) { return std::fmod(0.5 + i * strides.at(axis), 1.0); };
    Point point;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = std::lerp(scope.min[axis], scope.max[axis], share(axis));
    highest = std::fmax(highest, value_at(point, share(3) * scope.time.high));
  }
  return highest;
}

bool draws_out(const Grid& grid, const FlowProblem& problem, Interval span) {
  return std::ranges::any_of(problem.boundaries, [&](const auto& entry) {
    const Face face = entry.first;
    if (!problem.is_open(face) || std::holds_alternative<PressureOpening>(entry.second))
      return false;
    const double sign =
        std::holds_alternative<VelocityOpening>(entry.second) && is_upper(face) ? 1 : -1;
    return highest_sample(Scope::of(grid.geometry(), face, span), [&](Point point, double time) {
             return sign * drive_of(face, entry.second)(point, time);
           }) > 0;
  });
}

std::vector<int> towing_axes(const Grid& grid, const FlowProblem& problem) {
  std::vector<int> axes;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const auto is_towed = [&](const Obstacle& each) {
      const auto* translation = each.motion ? std::get_if<Translation>(&*each.motion) : nullptr;
      return translation != nullptr && translation->velocity[axis] != 0;
    };
    if (!grid.is_periodic(axis) && std::ranges::any_of(problem.obstacles, is_towed))
      axes.push_back(axis);
  }
  return axes;
}

bool faces_surroundings(const Grid& grid, const FlowProblem& problem, Face face) {
  const FlowBoundary own = problem.boundary(face);
  const auto* opening = std::get_if<PressureOpening>(&own);
  if (opening == nullptr || !std::ranges::all_of(problem.acceleration, &Expression::is_zero) ||
      draws_out(grid, problem, {0, 1e3}))
    return false;
  return std::ranges::none_of(problem.boundaries, [&](const auto& entry) {
    if (const auto* other = std::get_if<PressureOpening>(&entry.second))
      return !other->pressure.is_constant() || other->pressure({}) < opening->pressure({});
    const auto* wall = std::get_if<NoSlipWall>(&entry.second);
    return wall != nullptr && !wall->velocity[axis_of(face)].is_zero();
  });
}

const Expression& drive_of(Face face, const FlowBoundary& opening) {
  if (const auto* outlet = std::get_if<PressureOpening>(&opening)) return outlet->pressure;
  if (const auto* inlet = std::get_if<FlowRateOpening>(&opening)) return inlet->rate;
  return std::get<VelocityOpening>(opening).velocity[axis_of(face)];
}

const VectorExpression* velocity_of(const FlowBoundary& boundary) {
  if (const auto* wall = std::get_if<NoSlipWall>(&boundary)) return &wall->velocity;
  const auto* opening = std::get_if<VelocityOpening>(&boundary);
  return opening != nullptr ? &opening->velocity : nullptr;
}

}  // namespace detail
}  // namespace cartwright
