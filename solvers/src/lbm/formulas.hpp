#pragma once

#include <cartwright/solvers/flow_problem.hpp>

namespace cartwright::detail {

/// Null unless the boundary sets the velocity.
const VectorExpression* velocity_of(const FlowBoundary& boundary);

}  // namespace cartwright::detail
