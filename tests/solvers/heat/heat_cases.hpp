#pragma once

#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/heat.hpp>

#include "solvers/formula.hpp"
#include "support/mpi_test.hpp"

namespace cartwright::testing {

inline Grid make_grid(const std::vector<int>& cells, const std::vector<double>& size,
                      const std::vector<bool>& periodic = {}, const Communicator& comm = world()) {
  return {comm,
          {.cells = cells,
           .stencil = von_neumann(static_cast<int>(cells.size())),
           .periodic = periodic,
           .size = size}};
}

inline std::vector<double> temperatures(const HeatSolver& solver) {
  return gather(solver.temperature(), solver.temperature().grid().domain());
}

inline double mean_temperature(const HeatSolver& solver) {
  return reduce(op::sum, solver.temperature()) /
         static_cast<double>(solver.temperature().grid().domain().size());
}

inline constexpr std::int64_t to_the_end = 1'000'000'000;

}  // namespace cartwright::testing
