#pragma once

#include <cartwright/solvers/flow_problem.hpp>

namespace cartwright::detail {

/// The width, in m, of the plain slit whose fluid takes as long to pass a change of flow along
/// `axis` as that between the problem's fixed obstacles does. It is an estimate from cross
/// sections, the same on all ranks, and infinite without such obstacles.
double equivalent_width(const Grid& grid, const FlowProblem& problem, int axis);

}  // namespace cartwright::detail
