#pragma once

#include <cartwright/solvers/heat.hpp>

namespace cartwright {

/// What each cell costs in a step or a solve by `method`, for `balanced`. In explicit steps on a
/// CPU, a void costs less than a solid, and a border between materials several times as much.
/// Otherwise all cells have 1. Collective.
Field<float> cell_work(const Grid& grid, const HeatProblem& problem, HeatSolver::Method method);

/// Whether those can differ from cell to cell. Local.
bool has_uneven_work(const HeatProblem& problem, HeatSolver::Method method);

}  // namespace cartwright
