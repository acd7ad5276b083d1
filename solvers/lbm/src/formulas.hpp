#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/flow_problem.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace cartwright::detail {

/// Collective.
inline Interval hull_over(const Communicator& comm, Interval own) {
  return {comm.allreduce(own.low, op::min), comm.allreduce(own.high, op::max)};
}

/// Throws an InputError for what no time step would mend. Local.
void check_problem(const Grid& grid, const FlowProblem& problem);

/// Null unless the boundary sets the velocity.
const VectorExpression* velocity_of(const FlowBoundary& boundary);

/// The pressure of an opening, its flow rate or its velocity across `face`.
const Expression& drive_of(Face face, const FlowBoundary& opening);

template <class Boundary>
bool has_face(const FlowProblem& problem) {
  return std::ranges::any_of(problem.boundaries, [](const auto& entry) {
    return std::holds_alternative<Boundary>(entry.second);
  });
}

/// How errors name the entry of `face` in one of the problem's maps.
inline std::string face_setting(Face face, const std::string& map = "FlowProblem::boundaries") {
  return map + '.' + name_of(face);
}

inline std::string obstacle_setting(const Obstacle& obstacle, const std::string& part) {
  return "FlowProblem::obstacles." + obstacle.name + '.' + part;
}

/// The acceleration plus the drop of pressure between opposite openings, if all are constant.
std::optional<Point> driving_acceleration(const Grid& grid, const FlowProblem& problem);

/// Whether that drives fluid at rest through obstacles at rest, in a periodic domain or along the
/// axis of one pair of openings, and nothing else moves it: the case of a permeability.
bool is_driven_sample(const Grid& grid, const FlowProblem& problem);

/// The axes with faces along which some body has a velocity.
std::vector<int> towing_axes(const Grid& grid, const FlowProblem& problem);

/// Whether a given velocity or flow rate takes fluid out of the domain at some time in `span`.
bool draws_out(const Grid& grid, const FlowProblem& problem, Interval span);

/// Whether the face is a pressure opening through which nothing in the problem sets out to bring
/// fluid in. What enters there all the same has to be drawn from the surroundings.
bool faces_surroundings(const Grid& grid, const FlowProblem& problem, Face face);

/// The highest `value_at(point, time)` at a few hundred places and times in `scope`, or 0.
double highest_sample(const Scope& scope, const std::function<double(Point, double)>& value_at);

/// Those that depend on the time.
std::vector<Expression> changing_formulas(const FlowProblem& problem);

/// A time within `scope` at which the formula is likely to be largest in size, however briefly.
double time_of_peak(const Expression& formula, Scope scope);

/// Calls `visit` on the points of `face` in front of this rank's cells.
template <class Visit>
void for_each_face_point(const Grid& grid, Face face, const Visit& visit) {
  const Box cells = grid.owned_along(face);
  for (std::int64_t i = 0; i < cells.size(); ++i)
    visit(center_on(face, grid.geometry(), cells.cell(i)));
}

}  // namespace cartwright::detail
