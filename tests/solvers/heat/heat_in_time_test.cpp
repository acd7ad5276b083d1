// Pulses, narrow sources, long implicit steps, and the way to the steady state.

#include "solvers/heat/heat_cases.hpp"

#include <cmath>
#include <numbers>

namespace cartwright::testing {
namespace {

using Method = HeatSolver::Method;
using std::numbers::pi;

enum class Steps { explicit_ones, given, adaptive };

void set_steps(HeatSolver& solver, Steps kind, double size, double end) {
  if (kind == Steps::adaptive) return solver.set_adaptive_steps(end);
  solver.set_time_steps(TimeSteps(size, end),
                        kind == Steps::given ? Method::implicit_steps : Method::explicit_steps);
}

/// A top-hat, a Gaussian or a triangle in one variable, whose integral is 1.
std::string random_peak(Random& random, const std::string& variable, double at, double width) {
  return fmt::format(fmt::runtime(random.one_of({"(abs({0} - {1}) < {2}/2)/{2}",
                                                 "exp(-pi*(({0} - {1})/{2})^2)/{2}",
                                                 "max(0, 1 - abs({0} - {1})/{2})/{2}"})),
                     variable, at, width);
}

TEST(HeatInTime, PulsesAndNarrowSourcesDeliverTheirEnergy) {
  Random random(155);
  constexpr double step = 1e-3;
  for (int trial = 0; trial < 27; ++trial) {
    const int dimension = 1 + trial % 3;
    const bool is_flux = random.coin();
    const auto place = [&] { return random.uniform(0.35, 0.65); };
    const auto width = [&] { return std::pow(10, random.uniform(-1, 0)) / 10; };
    std::string text = random_peak(random, "t", random.uniform(4, 6) * step,
                                   std::pow(10, random.uniform(-2, 0)) * step);
    int axis = is_flux ? 1 : 0;
    if (dimension - axis >= 2 && random.coin()) {
      const double radius = width() / 2;
      text += fmt::format("*(({} - {})^2 + ({} - {})^2 < {}^2)/{}", "xyz"[axis], place(),
                          "xyz"[axis + 1], place(), radius, pi * radius * radius);
      axis += 2;
    }
    for (; axis < dimension; ++axis) {
      const std::string variable = fmt::format("{}{}", "xyz"[axis], axis == 2 ? " - 9*t" : "");
      const double at = place();
      text += "*" + random_peak(random, variable, at, width());
    }
    HeatProblem problem{.materials = {{1, 1, 1}}};
    if (is_flux) problem.walls[Face::x_max] = WallFlux{formula(text)};
    if (!is_flux) problem.source = formula(text);
    HeatSolver solver(make_grid(std::vector(dimension, 10), std::vector(dimension, 1.0)), problem);
    set_steps(solver, static_cast<Steps>(trial / 3 % 3), step, 10 * step);
    solver.advance(to_the_end);
    EXPECT_NEAR(mean_temperature(solver), 1, 2e-3) << trial << ": " << text;
  }
}

TEST(HeatInTime, AShortPulseOfAWallAndANarrowHotSpotCount) {
  const Grid grid = make_grid({10, 8}, {1, 1});
  for (const Steps kind : {Steps::explicit_ones, Steps::given, Steps::adaptive}) {
    // Air at 1e6 K, for so short a time and on so small a patch that the body stays cold.
    HeatSolver solver(
        grid, {.materials = {{1, 1, 1}},
               .walls = {{Face::x_min,
                          WallConvection{formula("1e-3*(abs(y - 0.4) < 0.005)"),
                                         formula("1e6*(y < 0.4)*(abs(t - 0.0052) < 5e-5)")}}},
               .initial_temperature = formula("abs(x - 0.61) < 1e-4")});
    set_steps(solver, kind, 1e-3, 0.01);
    solver.advance(to_the_end);
    EXPECT_NEAR(mean_temperature(solver), 2e-4 + 1e-3 * 0.005 * 1e6 * 1e-4, 1e-7);
  }
}

TEST(HeatInTime, ImplicitStepsOfAnySizeStayInBoundsAndKeepTheHeat) {
  Random random(156);
  for (int trial = 0; trial < 16; ++trial) {
    const bool is_insulated = trial % 2 == 0;
    const double step = std::pow(10, trial < 12 ? random.uniform(-4, 3) : random.uniform(9, 30));
    HeatProblem problem{
        .materials = {{1, 1, 1},
                      {random.one_of({1e-3, 1e3}), 1, 1, Shape::box({0.2, 0.3}, {0.77, 0.6})}},
        .initial_temperature = formula("20 + 880*(x < {})", random.uniform(0.1, 0.9))};
    if (!is_insulated) problem.walls[Face::x_min] = WallTemperature{20};
    HeatSolver solver(make_grid({16, 12}, {1, 1}), problem);
    const double mean = mean_temperature(solver);
    solver.set_time_steps(TimeSteps(step), Method::implicit_steps);
    for (int taken = 0; taken < 3; ++taken) {
      solver.advance(1);
      EXPECT_GE(reduce(op::min, solver.temperature()), 20) << step;
      EXPECT_LE(reduce(op::max, solver.temperature()), 900) << step;
    }
    if (is_insulated) {
      EXPECT_NEAR(mean_temperature(solver) / mean, 1, 1e-8) << step;
    }
    if (step > 1e9) {
      EXPECT_NEAR(solver.temperature_at({0.9, 0.1}), is_insulated ? mean : 20, 1e-6) << step;
    }
  }
}

TEST(HeatInTime, AdaptiveStepsFollowAQuenchAndEndOnItsSwitches) {
  const HeatProblem quench{.materials = {{1, 1, 1}},
                           .walls = {{Face::x_min, WallTemperature{formula("t < 3.21")}}},
                           .initial_temperature = 1};
  const auto run_on = [&](const Communicator& comm) {
    HeatSolver solver(make_grid({100}, {1}, {}, comm), quench);
    solver.set_adaptive_steps(1000);
    std::vector<double> times;
    while (!solver.has_ended()) {
      solver.advance(1);
      times.push_back(solver.time());
      double exact = solver.time() <= 3.21 ? 1 : 0;
      for (int n = 1; n < 2000 && solver.time() > 3.21; n += 2)
        exact += 4 / (n * pi) * std::sin(n * pi / 4) *
                 std::exp(-n * n * pi * pi / 4 * (solver.time() - 3.21));
      EXPECT_NEAR(solver.temperature_at({0.5}), exact, 1e-3) << solver.time();
    }
    return times;
  };
  const std::vector<double> times = run_on(world());
  EXPECT_THAT(times, Contains(3.21));
  EXPECT_EQ(times.back(), 1000);
  EXPECT_LT(times.size(), 150U);
  EXPECT_EQ(times, run_on(Communicator(MPI_COMM_SELF)));
}

/// Spheres that conduct a million times better, some on the faces and some apart.
HeatProblem conductors() {
  Random random(157);
  HeatProblem problem{
      .materials = {{1e-3, 1, 1}},
      .walls = {{Face::x_min, WallTemperature{301}}, {Face::x_max, WallTemperature{300}}}};
  for (const double x : {0.0, 0.3, 0.55, 0.7, 1.0})
    problem.materials.push_back({1e3, 1, 1, Shape::sphere({x, random.uniform(0.3, 1)}, 0.1)});
  return problem;
}

TEST(SteadyHeat, ConvergedMeansThatFlowsBalanceAndTemperaturesAreNear) {
  const Grid grid = make_grid({48, 40}, {1, 1});
  for (const bool has_bypass : {false, true}) {
    HeatProblem problem = conductors();
    if (has_bypass) problem.materials.push_back({1e3, 1, 1, Shape::box({}, {1, 0.1})});
    HeatSolver exact(grid, problem);
    ASSERT_TRUE(exact.solve_steady(1e-13).converged);
    const std::vector<double> right = temperatures(exact);
    for (const double tolerance : {1e-2, 1e-5, 1e-9}) {
      HeatSolver solver(grid, problem);
      ASSERT_TRUE(solver.solve_steady(tolerance).converged);
      EXPECT_NEAR(solver.heat_flow(Face::x_min) / solver.heat_flow(Face::x_max), -1,
                  1.01 * tolerance);
      EXPECT_THAT(temperatures(solver),
                  ::testing::Pointwise(::testing::DoubleNear(tolerance), right));
    }
  }
}

struct Interruption : std::exception {};

TEST(SteadyHeat, AnInterruptedSolveGoesOnFromACheckpointToTheSameBits) {
  const Grid grid = make_grid({48, 40}, {1, 1});
  HeatSolver unbroken(grid, conductors());
  const SteadyState whole = unbroken.solve_steady(1e-10);
  const ScratchFolder folder;
  const std::string path = folder / "checkpoint.h5";
  for (const std::int64_t stop : {std::int64_t{3}, whole.iterations - 2}) {
    HeatSolver first(grid, conductors());
    EXPECT_THROW(first.solve_steady(1e-10,
                                    [&](const SteadyState& now) {
                                      if (now.iterations == stop) throw Interruption();
                                    }),
                 Interruption);
    first.write_checkpoint(path);
    HeatSolver second(grid, conductors());
    second.read_checkpoint(path);
    std::int64_t count = 0;
    second.solve_steady(1e-10, [&](const SteadyState& /*now*/) { ++count; });
    EXPECT_EQ(count, whole.iterations - stop);
    EXPECT_EQ(temperatures(second), temperatures(unbroken));
    EXPECT_EQ(second.heat_flow(Face::x_min), unbroken.heat_flow(Face::x_min));
  }
}

TEST(HeatInTime, AnInterruptedImplicitStepLeavesNoTrace) {
  HeatProblem problem = conductors();
  problem.source = formula("mod(t, 0.3) < 0.1");
  const Grid grid = make_grid({16, 12}, {1, 1});
  for (const Steps kind : {Steps::given, Steps::adaptive}) {
    HeatSolver unbroken(grid, problem);
    HeatSolver solver(grid, problem);
    set_steps(unbroken, kind, 0.5, 1);
    set_steps(solver, kind, 0.5, 1);
    unbroken.advance(2);
    std::int64_t left = unbroken.iterations() - 1;
    solver.on_pause([&] {
      if (--left == 0) throw Interruption();
    });
    EXPECT_THROW(solver.advance(2), Interruption);
    EXPECT_EQ(solver.steps_taken(), 1);
    solver.advance(1);
    EXPECT_EQ(temperatures(solver), temperatures(unbroken));
  }
}

TEST(HeatInTime, TheDistanceFromTheSteadyStateSeesASlowPartBehindAFastOne) {
  // The metal is warm within a second. What lies behind the insulation takes a day.
  const HeatProblem problem{
      .materials = {{1, 1, 1}, {1e-6, 1, 1, Shape::box({0.5}, {0.7})}},
      .walls = {{Face::x_min, WallTemperature{formula("80*(t < 5 or t > 900)")}}}};
  HeatSolver solver(make_grid({20}, {1}), problem);
  solver.set_adaptive_steps(1e9);
  while (solver.distance_from_steady(1e-4, 1e9) > 1e-4) solver.advance(1);
  EXPECT_NEAR(solver.temperature_at({1}), 80, 80e-4);
  EXPECT_LT(solver.time(), 1e7);

  HeatSolver heated(make_grid({20}, {1}), {.materials = {{1, 1, 1}}, .source = 1e-9});
  EXPECT_EQ(heated.distance_from_steady(0.1, 1), 1);
}

}  // namespace
}  // namespace cartwright::testing
