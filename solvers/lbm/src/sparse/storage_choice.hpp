#pragma once

#include <cartwright/solvers/flow_problem.hpp>

namespace cartwright::detail {

struct StorageChoice {
  Stored stored;
  double most_fluid;  // cells on one rank, estimated
};

/// From a sample of the rows, so it is quick on any grid. Collective.
StorageChoice choose_storage(const Grid& grid, const FlowProblem& problem);

}  // namespace cartwright::detail
