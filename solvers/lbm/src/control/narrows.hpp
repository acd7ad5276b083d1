#pragma once

#include <cartwright/solvers/flow_problem.hpp>

#include <cmath>

namespace cartwright::detail {

/// What the fluid meets along one axis. It is an estimate from cross sections, the same on all
/// ranks.
struct Narrows {
  /// In m, of the plain slit whose fluid takes as long to pass on a change of the flow.
  double width = HUGE_VAL;
  /// In m, of the thinnest body that is towed along the axis and fills the way.
  double piston_thickness = HUGE_VAL;
};

Narrows find_narrows(const Grid& grid, const FlowProblem& problem, int axis);

}  // namespace cartwright::detail
