#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "support/mpi_test.hpp"

namespace cartwright::testing {
namespace {

// The obstacle in a closed box makes the pressure need a sum over all ranks.
TEST(FlowFields, OneThatIsKeptGivesThePresentValuesAndMayOutliveItsSolver) {
  const Grid grid(world(), {.cells = {16, 12}, .stencil = D2Q9, .periodic = {true, false}});
  FlowProblem problem{.fluid = {.density = 1, .viscosity = 1}, .reference = {.velocity = 1}};
  problem.acceleration[0] = 0.1;
  problem.obstacles.push_back({"post", Shape::sphere({8, 5}, 2.3)});
  std::optional<FlowSolver> solver(std::in_place, grid, problem);
  const DerivedField<double> velocity = solver->velocity();
  const DerivedField<double> pressure = solver->pressure();
  std::vector<double> present = gather(velocity, grid.domain());
  for (const int steps : {1, 2, 3}) {
    solver->advance(steps);
    const std::vector<double> earlier =
        std::exchange(present, gather(solver->velocity(), grid.domain()));
    EXPECT_NE(present, earlier);
    EXPECT_EQ(gather(velocity, grid.domain()), present);
    const std::vector<double> kept = gather(pressure, grid.domain());
    EXPECT_EQ(kept, gather(solver->pressure(), grid.domain()));
  }
  solver.emplace(grid, problem);
  EXPECT_EQ(gather(velocity, grid.domain()), present);
}

}  // namespace
}  // namespace cartwright::testing
