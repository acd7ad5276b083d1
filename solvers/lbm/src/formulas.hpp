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

/// Null unless the boundary sets the velocity.
const VectorExpression* velocity_of(const FlowBoundary& boundary);

template <class Boundary>
bool has_face(const FlowProblem& problem) {
  return std::ranges::any_of(problem.boundaries, [](const auto& entry) {
    return std::holds_alternative<Boundary>(entry.second);
  });
}

/// ", or set ..." for each choice that is stable at a higher Reynolds number.
std::string sturdier_models(const LatticeModel& model);

/// How errors name the entry of `face` in one of the problem's maps.
inline std::string face_setting(Face face, const std::string& map = "FlowProblem::boundaries") {
  return map + '.' + name_of(face);
}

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
