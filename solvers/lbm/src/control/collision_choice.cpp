#include "collision_choice.hpp"

#include <cartwright/solvers/grid_shape.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"

namespace cartwright::detail {
namespace {

constexpr double usual_smagorinsky = 0.1;

double sampled_speed(const VectorExpression& velocity, const Scope& scope) {
  return highest_sample(scope, [&](Point point, double time) {
    return std::hypot(velocity[0](point, time), velocity[1](point, time), velocity[2](point, time));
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

/// In the middle of a duct the flow is up to twice as fast as its mean.
double rough_speed(const FlowRateOpening& inlet, const Scope& scope, Face face, const Grid& grid,
                   const FlowProblem& problem) {
  std::vector<GridShape> shapes;
  shapes.reserve(problem.obstacles.size());
  for (const Obstacle& each : problem.obstacles) shapes.emplace_back(each.shape, grid);
  const Geometry& geometry = grid.geometry();
  double samples = 0;
  double open = 0;
  const double rate = highest_sample(scope, [&](Point point, double time) {
    point[axis_of(face)] += (is_upper(face) ? -0.5 : 0.5) * geometry.spacing.x;
    ++samples;
    open += std::ranges::any_of(shapes, [&](const GridShape& each) { return each.contains(point); })
                ? 0
                : 1;
    return std::abs(inlet.rate(point, time));
  });
  const double area = geometry.cell_volume() * static_cast<double>(grid.domain().size()) /
                      geometry.size[axis_of(face)];
  return (grid.dimension() == 2 ? 1.5 : 2) * rate * samples / (area * std::max(open, 1.0));
}

/// About the highest that the problem sets, m/s.
double expected_speed(const Grid& grid, const FlowProblem& problem, const Until& until) {
  double speed = problem.reference.velocity.value_or(0);
  speed = std::max(speed, sampled_speed(problem.initial_velocity, Scope::of(grid.geometry())));
  for (const auto& [face, boundary] : problem.boundaries) {
    const Scope scope = Scope::of(grid.geometry(), face, {0, until.end.value_or(0)});
    if (const VectorExpression* velocity = velocity_of(boundary))
      speed = std::max(speed, sampled_speed(*velocity, scope));
    if (const auto* inlet = std::get_if<FlowRateOpening>(&boundary))
      speed = std::max(speed, rough_speed(*inlet, scope, face, grid, problem));
  }
  for (const Obstacle& each : problem.obstacles) {
    if (each.motion) speed = std::max(speed, rough_speed(*each.motion, each.shape, grid));
  }
  return speed;
}

/// The Reynolds number of a cell up to which `cumulant` and `regularized` need no eddy viscosity.
double sturdy_cell_reynolds(const Grid& grid) { return grid.stencil().size() == 19 ? 50 : 1000; }

bool has_moving_wall(const FlowProblem& problem) {
  for (const auto& [face, boundary] : problem.boundaries) {
    const auto* wall = std::get_if<NoSlipWall>(&boundary);
    if (wall != nullptr && !std::ranges::all_of(wall->velocity, &Expression::is_zero)) return true;
  }
  return false;
}

/// With a margin. The corners of a wall that moves fill them with noise sooner, and so do vortices
/// that meet a face with a given outflow.
double smagorinsky_for(const Grid& grid, const FlowProblem& problem, const Until& until,
                       double cell_reynolds) {
  const bool has_lid = has_moving_wall(problem);
  double most = std::min(0.8 * sturdy_cell_reynolds(grid), has_lid ? 40.0 : 500.0);
  if (draws_out(grid, problem, {0, until.end.value_or(0)})) most = 25;
  return cell_reynolds <= most ? 0 : has_lid ? 0.17 : usual_smagorinsky;
}

}  // namespace

double stable_cell_reynolds(const Grid& grid, const FlowProblem& problem, const Until& until) {
  const LatticeModel& model = problem.lattice;
  if (model.smagorinsky >= usual_smagorinsky) return HUGE_VAL;
  if (model.collision >= Collision::regularized) return sturdy_cell_reynolds(grid);
  if (draws_out(grid, problem, {0, until.end.value_or(0)})) return 4;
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
    model.smagorinsky = eddies == 0 ? smagorinsky_for(grid, problem, until, reynolds) : eddies;
  }
  return problem;
}

}  // namespace cartwright::detail
