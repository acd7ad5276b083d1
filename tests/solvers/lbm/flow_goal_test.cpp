// Whole runs, for which the solver chooses the step.

#include <cartwright/solvers/lbm.hpp>

#include "support/mpi_test.hpp"

namespace cartwright::testing {
namespace {

Grid slit() { return {world(), {.cells = {4, 10}, .stencil = D2Q9, .periodic = {true, false}}}; }

/// Its mean speed is 0.01 m/s in the end. The default lattice velocity would give a tau of 15.5.
FlowProblem creeping_flow() {
  return {.fluid = {.density = 1, .viscosity = 1},
          .reference = {.velocity = 0.01},
          .acceleration = {1.2e-3}};
}

auto says(const std::string& part) { return ::testing::Field(&Warning::text, HasSubstr(part)); }

TEST(FlowGoal, ShortensTheStepUnlessItIsGiven) {
  FlowProblem problem = creeping_flow();
  const FlowSolver chosen(slit(), problem, {.end = 10});
  EXPECT_DOUBLE_EQ(chosen.units().tau, 2);
  EXPECT_THAT(chosen.warnings(), IsEmpty());
  EXPECT_DOUBLE_EQ(FlowSolver(slit(), problem).units().tau, 15.5);
  problem.lattice.velocity = 0.05;
  EXPECT_THAT(FlowSolver(slit(), problem, {.end = 10}).warnings(),
              ElementsAre(says("set LatticeModel::velocity to 0.005")));
}

TEST(FlowGoal, RunsUntilTheFirstThatItMeets) {
  FlowSolver steady(slit(), creeping_flow(), {.end = 1e6, .steady = 1e-6});
  EXPECT_THAT(steady.run(), IsEmpty());
  EXPECT_LT(steady.time(), 1e3);
  EXPECT_NEAR(steady.totals().mean_velocity.x, 0.01, 1e-4);

  FlowSolver early(slit(), creeping_flow(), {.end = 10.2, .steady = 1e-6});
  EXPECT_THAT(early.run(), ElementsAre(says("stopped before the steady state")));
  EXPECT_EQ(early.steps_taken(), 21);
}

TEST(FlowGoal, APlanWarnsWithoutTheMemoryOfTheFlow) {
  const Grid huge(world(), {.cells = {4000, 4000, 4000}, .stencil = D3Q19});
  const FlowPlan plan(huge, {{1, 1e-3}, {.velocity = 1}, {Collision::trt}}, {.end = 1});
  EXPECT_EQ(plan.last_step, 20);
  EXPECT_THAT(plan.warnings(1), ElementsAre(says("likely to be unstable")));
}

TEST(FlowGoal, ACheckpointNeedsItsOwnStep) {
  const ScratchFolder folder;
  FlowSolver first(slit(), creeping_flow(), {.steps = 5});
  first.run();
  first.write_checkpoint(folder / "slit.h5");
  EXPECT_THAT([&] { FlowSolver(slit(), creeping_flow()).read_checkpoint(folder / "slit.h5"); },
              is_refused("set LatticeModel::velocity to 0.005"));
  FlowSolver second(slit(), creeping_flow(), {.steps = 8});
  second.read_checkpoint(folder / "slit.h5");
  second.run();
  EXPECT_EQ(second.time(), 4);
}

TEST(FlowGoal, WhatCannotEndIsRefused) {
  FlowProblem problem = creeping_flow();
  EXPECT_THAT([&] { FlowSolver(slit(), problem).run(); }, is_refused("say when to stop"));
  problem.boundaries = {{Face::y_min, SlipWall{}}, {Face::y_max, SlipWall{}}};
  EXPECT_EQ(refusal_of([&] { FlowSolver(slit(), problem, {.steady = 1e-6}); }).setting(),
            "Until::steady");
}

}  // namespace
}  // namespace cartwright::testing
