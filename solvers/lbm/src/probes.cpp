#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"
#include "interpolation.hpp"
#include "state.hpp"

#include <algorithm>

namespace cartwright {
namespace {

using detail::FlowState;
using detail::pressure_quantity;
using detail::temperature_quantity;

/// A point that is typed to lie on a surface may miss it by rounding.
bool touches(const GridShape& shape, Point point, const Geometry& geometry) {
  for (int i = 0; i < 2 * geometry.dimension; ++i) {
    Point beside = point;
    beside[i / 2] += (i % 2 == 0 ? 1e-4 : -1e-4) * geometry.spacing.x;
    if (shape.contains(beside)) return true;
  }
  return false;
}

class Sampler {
 public:
  Sampler(FlowState& state, const std::vector<GridShape>& shapes)
      : state_(state), shapes_(shapes), quantities_(all_quantities(state)) {}

  /// Between a face that sets the quantity and the first cells, it goes linearly from one to the
  /// other.
  double value(int quantity, Point point) {
    const Geometry& geometry = state_.grid.geometry();
    const auto depth = [&](Face face) {
      return std::abs(point[axis_of(face)] - geometry.coordinate_of(face)) /
             (geometry.spacing.x / 2);
    };
    std::vector<Face> faces = state_.grid.walls();
    std::ranges::stable_sort(faces, {}, depth);
    for (const Face face : faces) {
      const double share = depth(face);
      if (share > 1 - 1e-6) break;
      Point other = point;
      other[axis_of(face)] = geometry.coordinate_of(face);
      const std::optional<double> on_face = set_by_face(state_, face, quantity, other);
      if (!on_face) continue;
      other[axis_of(face)] = geometry.center(
          axis_of(face), is_upper(face) ? state_.grid.domain().end[axis_of(face)] - 1 : 0);
      return std::lerp(*on_face, value(quantity, other), share);
    }
    return between_cells(quantity, point);
  }

  const detail::Interpolation& interpolation(Point point) {
    if (point != last_point_) last_ = detail::interpolation_at(state_.solid, shapes_, point);
    last_point_ = point;
    return last_;
  }

 private:
  double between_cells(int quantity, Point point) {
    if (quantity == temperature_quantity)
      return state_.heat->present().conduction().temperature_at(point);
    const detail::Interpolation& around = interpolation(point);
    const double level = quantity == pressure_quantity ? state_.pressure_level : 0;
    const std::vector<double> values = gather(quantities_, around.cells, quantity);
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += around.weights[i] * (values[i] - level);
    return level + sum;
  }

  FlowState& state_;
  const std::vector<GridShape>& shapes_;
  DerivedField<double> quantities_;
  std::optional<Point> last_point_;
  detail::Interpolation last_;
};

}  // namespace

std::optional<double> detail::set_by_face(const FlowState& state, Face face, int quantity,
                                          Point point) {
  const FlowProblem& problem = state.problem;
  if (quantity == temperature_quantity) {
    const std::map<Face, HeatOpening>& openings = state.heat->setting().problem.openings;
    if (!openings.contains(face) || !openings.at(face).conducts) return {};
    return openings.at(face).temperature.value()(point, state.time());
  }
  const auto ramped = [&](const Expression& value, const Expression& start) {
    const double rest = problem.is_ramped(face) ? 1 - state.ramped(state.time()) : 0;
    return value(point, state.time()) - (rest > 0 ? rest * (value(point) - start(point)) : 0);
  };
  const FlowBoundary boundary = problem.boundary(face);
  if (quantity == pressure_quantity) {
    const auto* opening = std::get_if<PressureOpening>(&boundary);
    if (opening == nullptr) return {};
    return ramped(opening->pressure, problem.initial_pressure.value_or(state.pressure_level));
  }
  if (state.inlets.contains(face) && quantity == axis_of(face)) return {};
  if (const VectorExpression* velocity = detail::velocity_of(boundary))
    return ramped((*velocity)[quantity], problem.initial_velocity[quantity]);
  const bool across_slip_wall =
      std::holds_alternative<SlipWall>(boundary) && quantity == axis_of(face);
  return across_slip_wall ? std::optional(0.0) : std::nullopt;
}

FlowSample FlowSolver::sample(Point point) const {
  FlowState& state = *state_;
  check_inside(state.grid.geometry(), point);
  std::vector<GridShape> shapes;
  const Obstacle* touched = nullptr;
  Point wall_velocity;
  for (int i = 0; i < std::ssize(state.problem.obstacles); ++i) {
    if (state.bodies.sweeping.contains(i)) continue;
    const GridShape& shape = shapes.emplace_back(state.problem.obstacles[i].shape, state.grid);
    if (touched != nullptr || !touches(shape, point, state.grid.geometry())) continue;
    touched = &state.problem.obstacles[i];
    const detail::RigidMotion& motion = state.bodies.motions[i];
    const Point arm = motion.arm_to(detail::on_lattice(point, state.grid.geometry()), state.grid);
    if (motion.moves()) wall_velocity = state.units.velocity * motion.velocity_at(arm);
  }
  Sampler sampler(state, shapes);
  FlowSample result{.is_buried = sampler.interpolation(point).cells.empty(),
                    .pressure = sampler.value(pressure_quantity, point),
                    .velocity = wall_velocity,
                    .is_in_conductor = touched != nullptr && touched->solid};
  for (int axis = 0; axis < state.grid.dimension() && touched == nullptr; ++axis)
    result.velocity[axis] = sampler.value(axis, point);
  if (!state.heat) return result;
  const double temperature = touched != nullptr && touched->temperature
                                 ? (*touched->temperature)(point, state.time())
                                 : sampler.value(temperature_quantity, point);
  result.temperature =
      std::isnan(temperature) && touched != nullptr ? state.temperature_level : temperature;
  return result;
}

}  // namespace cartwright
