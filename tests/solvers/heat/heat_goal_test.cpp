// Whole runs, for which the solver chooses the steps.

#include "solvers/heat/heat_cases.hpp"

#include <cmath>
#include <numbers>

namespace cartwright::testing {
namespace {

/// Its middle cools as exp(-pi^2 t), and explicit steps are stable up to 2e-4 s.
HeatSolver cooling_rod() {
  return {make_grid({50}, {1}),
          {.materials = {{1, 1, 1}},
           .walls = {{Face::x_min, WallTemperature{0}}, {Face::x_max, WallTemperature{0}}},
           .initial_temperature = formula("sin(pi*x)")}};
}

auto is_about(const std::string& setting) { return ::testing::Field(&Warning::setting, setting); }

TEST(HeatGoal, ATimeIsMetExactlyByEitherKindOfStep) {
  for (const bool implicit : {false, true}) {
    HeatSolver solver = cooling_rod();
    solver.set_goal({.end = 0.1}, {.implicit = implicit});
    EXPECT_THAT(solver.run(), IsEmpty());
    EXPECT_EQ(solver.time(), 0.1);
    EXPECT_NEAR(solver.temperature_at({0.5}), std::exp(-0.1 * std::pow(std::numbers::pi, 2)), 1e-3);
    EXPECT_EQ(solver.steps_taken() == 556, !implicit);  // 0.1 s over 90% of the limit
  }
}

TEST(HeatGoal, ACountOfStepsComesFirstOrDividesTheTime) {
  for (const bool implicit : {false, true}) {
    HeatSolver solver = cooling_rod();
    solver.set_goal({.end = 0.1, .steps = 8}, {.implicit = implicit});
    solver.run();
    EXPECT_EQ(solver.steps_taken(), 8);
    EXPECT_DOUBLE_EQ(solver.time(), implicit ? 0.1 : 8 * 0.1 / 556);
  }
}

TEST(HeatGoal, ASteadyStateIsSolvedForOrSteppedToOrMissed) {
  HeatSolver solved = cooling_rod();
  solved.set_goal({.steady = 1e-8});
  EXPECT_THAT(solved.run(), IsEmpty());
  EXPECT_EQ(solved.steps_taken(), 0);
  EXPECT_NEAR(solved.temperature_at({0.5}), 0, 1e-8);

  HeatSolver stepped = cooling_rod();
  stepped.set_goal({.end = 100, .steady = 0.1});
  EXPECT_THAT(stepped.run(), IsEmpty());
  EXPECT_NEAR(stepped.temperature_at({0.5}), 0.09, 0.01);

  HeatSolver early = cooling_rod();
  early.set_goal({.end = 0.01, .steady = 0.1});
  EXPECT_THAT(early.run(), ElementsAre(is_about("Until::steady")));
}

TEST(HeatGoal, ACheckpointKeepsItsStep) {
  const ScratchFolder folder;
  HeatSolver first = cooling_rod();
  first.set_goal({.end = 0.01}, {.step = 1e-4});
  first.run();
  first.write_checkpoint(folder / "rod.h5");
  HeatSolver second = cooling_rod();
  second.resume(folder / "rod.h5", {.end = 0.02});
  second.run();
  EXPECT_EQ(second.steps_taken(), 200);
  EXPECT_THAT([&] { cooling_rod().resume(folder / "rod.h5", {.steady = 1e-6}); },
              is_refused("took time steps"));
}

TEST(HeatGoal, WhatCannotRunIsRefused) {
  EXPECT_THAT([] { cooling_rod().run(); }, is_refused("say when to stop"));
  EXPECT_THAT([] { cooling_rod().set_goal({.steps = -1}); }, is_refused("from 0 on"));
  EXPECT_THAT([] { cooling_rod().set_goal({.end = 1}, {.step = 1}); },
              is_refused("limit of 0.0002 s"));
  EXPECT_THAT([] { cooling_rod().set_goal({.steps = 3}, {.implicit = true}); },
              is_refused("HeatStepping::step or Until::end"));
}

TEST(HeatGoal, AMaterialOutsideTheDomainGetsAWarning) {
  const HeatSolver solver(make_grid({9}, {1}),
                          {.materials = {{1}, {.conductivity = 2, .shape = Shape::box({2}, {3})}}});
  EXPECT_THAT(solver.warnings(), ElementsAre(is_about("HeatProblem::materials[1]")));
  EXPECT_THAT(cooling_rod().warnings(), IsEmpty());
}

}  // namespace
}  // namespace cartwright::testing
