#include "collision_choice.hpp"

#include <cartwright/solvers/grid_shape.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"

namespace cartwright::detail {
namespace {

// Above this Reynolds number of a cell, corners at moving walls fill even `cumulant` with noise.
constexpr double most_without_eddies = 50;
constexpr double usual_smagorinsky = 0.1;

/// The highest `value_at(point, time)` at a few hundred places and times in `scope`, or 0.
template <class Function>
double highest_sample(const Scope& scope, const Function& value_at) {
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

double sampled_speed(const VectorExpression& velocity, const Scope& scope) {
  return highest_sample(scope, [&](Point point, double time) {
    return std::hypot(velocity[0](point, time), velocity[1](point, time), velocity[2](point, time));
  });
}

/// Whether a given velocity or flow rate takes fluid out of the domain.
bool draws_out(const Grid& grid, const FlowProblem& problem, const Until& until) {
  return std::ranges::any_of(problem.boundaries, [&](const auto& entry) {
    const Face face = entry.first;
    if (!problem.is_open(face) || std::holds_alternative<PressureOpening>(entry.second))
      return false;
    const double sign =
        std::holds_alternative<VelocityOpening>(entry.second) && is_upper(face) ? 1 : -1;
    return highest_sample(Scope::of(grid.geometry(), face, {0, until.end.value_or(0)}),
                          [&](Point point, double time) {
                            return sign * drive_of(face, entry.second)(point, time);
                          }) > 0;
  });
}

/// A rotor is taken to reach as far as the sides of the box around it.
double rough_speed(const Motion& motion, const Shape& shape, const Grid& grid) {
  const auto* rotation = std::get_if<Rotation>(&motion);
  if (rotation == nullptr) return length(std::get<Translation>(motion).velocity);
  const Box cells = GridShape(shape, grid).extent();
  const Geometry& geometry = grid.geometry();
  double reach = 0;
  for (int axis = 0; axis < grid.dimension() && !cells.empty(); ++axis) {
    for (const int side : {cells.begin[axis], cells.end[axis]}) {
      Point arm;
      arm[axis] = geometry.origin[axis] + side * geometry.spacing[axis] - rotation->center[axis];
      reach = std::max(reach, length(cross(rotation->axis, arm)) / length(rotation->axis));
    }
  }
  return reach * std::abs(rotation->rate);
}

/// About the highest that the problem sets, m/s.
double expected_speed(const Grid& grid, const FlowProblem& problem, const Until& until) {
  // In the middle of a duct the flow is twice as fast as its mean.
  double speed =
      problem.reference.velocity.value_or(0) * (has_face<FlowRateOpening>(problem) ? 2 : 1);
  speed = std::max(speed, sampled_speed(problem.initial_velocity, Scope::of(grid.geometry())));
  for (const auto& [face, boundary] : problem.boundaries) {
    const VectorExpression* velocity = velocity_of(boundary);
    if (velocity == nullptr) continue;
    const Scope scope = Scope::of(grid.geometry(), face, {0, until.end.value_or(0)});
    speed = std::max(speed, sampled_speed(*velocity, scope));
  }
  for (const Obstacle& each : problem.obstacles) {
    if (each.motion) speed = std::max(speed, rough_speed(*each.motion, each.shape, grid));
  }
  return speed;
}

}  // namespace

double stable_cell_reynolds(const Grid& grid, const FlowProblem& problem, const Until& until) {
  const LatticeModel& model = problem.lattice;
  if (model.smagorinsky >= usual_smagorinsky) return HUGE_VAL;
  if (model.collision >= Collision::regularized) return 1000;
  if (draws_out(grid, problem, until)) return 4;
  const bool has_inlet = has_face<VelocityOpening>(problem) || has_face<FlowRateOpening>(problem);
  // 24 is a lattice velocity of 8 (tau - 0.5).
  return model.collision == Collision::trt && has_inlet ? 9 : 24;
}

std::string sturdier_models(const LatticeModel& model) {
  std::string advice;
  if (model.collision < Collision::regularized)
    advice += ", or set LatticeModel::collision to Collision::cumulant";
  if (model.smagorinsky < 0.1)
    advice += ", or for turbulence set LatticeModel::smagorinsky to 0.17";
  return advice;
}

FlowProblem with_collision(const Grid& grid, FlowProblem problem, const Until& until,
                           const CheckpointValues& restarted) {
  check_problem(grid, problem);
  LatticeModel& model = problem.lattice;
  if (model.collision) return problem;
  model.collision = Collision::trt;
  if (restarted.contains(collision_key)) {
    model.collision = static_cast<Collision>(restarted.integer(collision_key));
    model.smagorinsky = restarted.number(smagorinsky_key);
  } else if (!restarted.contains("flow.step") && model.magic == LatticeModel{}.magic) {
    const double eddies = std::exchange(model.smagorinsky, 0);  // they leave TRT's noise
    const double reynolds =
        expected_speed(grid, problem, until) * grid.geometry().spacing.x / problem.fluid.viscosity;
    if (reynolds > stable_cell_reynolds(grid, problem, until))
      model.collision = Collision::cumulant;
    model.smagorinsky = eddies == 0 && reynolds > most_without_eddies ? usual_smagorinsky : eddies;
  }
  return problem;
}

}  // namespace cartwright::detail
