#pragma once

#include <cartwright/solvers/flow_problem.hpp>

#include <utility>
#include <vector>

namespace cartwright::detail {

/// Null unless the boundary sets the velocity.
const VectorExpression* velocity_of(const FlowBoundary& boundary);

/// Every formula that holds on a face, for the flow and for heat.
std::vector<std::pair<Face, Expression>> face_formulas(const FlowProblem& problem);

}  // namespace cartwright::detail
