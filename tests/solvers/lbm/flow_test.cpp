#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "solvers/formula.hpp"
#include "support/mpi_test.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

namespace cartwright::testing {
namespace {

using Values = std::vector<double>;

double log_uniform(Random& random, double low, double high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

Grid plane(int along_x, int along_y, bool periodic_x) {
  return {world(), {.cells = {along_x, along_y}, .stencil = D2Q9, .periodic = {periodic_x, false}}};
}

/// On cells of 1 m, a step then takes 1 s.
FlowProblem in_lattice_units(double tau) {
  return {.fluid = {.density = 1, .viscosity = (tau - 0.5) / 3}, .lattice = {.tau = tau}};
}

void settle(FlowSolver& solver, double tolerance) {
  while (solver.measure_change() > tolerance && solver.steps_taken() < 3'000'000)
    solver.advance(100);
  EXPECT_LE(solver.measure_change(), tolerance);
}

Values values_of(const DerivedField<double>& field, int components = 1) {
  Values all;
  for (int i = 0; i < components; ++i)
    std::ranges::copy(gather(field, field.grid().domain(), i), std::back_inserter(all));
  return all;
}

template <class Function>
Values at_centers(const Grid& grid, const Function& value_at) {
  Values all(grid.domain().size());
  for (std::int64_t i = 0; i < std::ssize(all); ++i)
    all[i] = value_at(grid.geometry().center(grid.domain().cell(i)));
  return all;
}

double rms_between(const Values& a, const Values& b) {
  const auto square = [](double x, double y) { return (x - y) * (x - y); };
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{}, square) /
                   static_cast<double>(a.size()));
}

double relative_distance(const Values& from, const Values& limit) {
  return rms_between(from, limit) / rms_between(limit, Values(limit.size()));
}

// TRT with its default magic number has no error in these profiles.
TEST(SteadyFlow, IsNearItsClosedFormAtAnyLatticeVelocity) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const int width = random.between(6, 40);
    const double speed = trial < 2 ? 0.002 + 0.098 * trial : log_uniform(random, 0.002, 0.1);
    const double tau = 0.5 + log_uniform(random, 0.03, 2);
    const double tolerance = log_uniform(random, 1e-8, 1e-2);
    const double lid = random.one_of({0.0, 0.5, 1.0}) * speed;
    SCOPED_TRACE(fmt::format("{} cells, speed {}, tau {}", width, speed, tau));
    FlowProblem problem = in_lattice_units(tau);
    problem.acceleration[0] = 8 * problem.fluid.viscosity * (speed - lid) / (width * width);
    problem.boundaries[Face::y_max] = NoSlipWall{{lid}};
    const Grid grid = plane(2, width, /*periodic_x=*/true);
    FlowSolver solver(grid, problem);
    settle(solver, tolerance);
    const Values exact = at_centers(grid, [&](Point at) {
      const double y = at.y / width;
      return 4 * (speed - lid) * y * (1 - y) + lid * y;
    });
    const double distance = relative_distance(values_of(solver.velocity()), exact);
    EXPECT_LT(distance, 3 * tolerance);
    if (solver.steps_taken() > 3000) {
      EXPECT_GT(distance, tolerance / 300) << "it ran much longer than needed";
    }
  }
}

TEST(SteadyFlow, ConductionIsNearItsClosedFormAtAnyPrandtlAndBiotNumber) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const int width = random.between(4, 9);
    const double diffusivity = log_uniform(random, 2e-3, 0.5);
    const double transfer = log_uniform(random, 0.2, 50) * diffusivity / width;
    const double tolerance = log_uniform(random, 1e-7, 1e-2);
    SCOPED_TRACE(
        fmt::format("{} cells, diffusivity {}, transfer {}", width, diffusivity, transfer));
    FlowProblem problem = in_lattice_units(0.8);
    problem.thermal = {.diffusivity = diffusivity,
                       .heat_capacity = 1,
                       .initial = random.one_of({0.0, 300.0, 310.0}),
                       .boundaries = {{Face::y_min, WallFlux{10 * diffusivity / width}},
                                      {Face::y_max, WallConvection{transfer, 300}}}};
    const Grid grid = plane(2, width, /*periodic_x=*/true);
    FlowSolver solver(grid, problem);
    settle(solver, tolerance);
    const Values exact = at_centers(grid, [&](Point at) {
      return 300 + 10 * (diffusivity / (width * transfer) + 1 - at.y / width);
    });
    EXPECT_LT(rms_between(values_of(solver.temperature()), exact), 3 * tolerance * 10);
  }
}

/// A hot disk or block in a flow that an inlet, a pressure, a lid, a force or buoyancy drives.
FlowProblem random_flow(Random& random, int kind) {
  const double speed = log_uniform(random, 0.002, 0.1);
  FlowProblem problem = in_lattice_units(0.5 + log_uniform(random, 0.06, 1));
  problem.lattice.collision = random.one_of({Collision::trt, Collision::regularized});
  const double viscosity = problem.fluid.viscosity;
  const Point center{random.uniform(7, 12), random.uniform(4, 8)};
  const Shape shape = random.coin() ? Shape::sphere(center, random.uniform(1.5, 3))
                                    : Shape::box({center.x, 0, -1}, {center.x + 2, center.y, 1});
  problem.obstacles.push_back({"body", shape, 1});
  problem.thermal = {.diffusivity = log_uniform(random, 0.02, 0.3),
                     .boundaries = {{Face::y_max, WallTemperature{0}}}};
  const double force = 8 * viscosity * speed / 144;
  if (kind < 2) problem.boundaries[Face::x_max] = PressureOpening{0};
  if (kind == 0) problem.boundaries[Face::x_min] = VelocityOpening{{speed / 2}};
  if (kind == 1) problem.boundaries[Face::x_min] = PressureOpening{24 * force};
  if (kind == 2) problem.boundaries[Face::y_max] = NoSlipWall{{speed}};
  if (kind == 3) problem.acceleration[0] = force;
  if (kind == 4) {
    problem.thermal->expansion = 1;
    problem.thermal->gravity = {0, -4 * force};
  }
  return problem;
}

/// Over two steps, between which the lattice may alternate.
Values mean_velocity(FlowSolver& solver) {
  Values mean = values_of(solver.velocity(), 2);
  solver.advance(1);
  std::ranges::transform(mean, values_of(solver.velocity(), 2), mean.begin(),
                         [](double a, double b) { return (a + b) / 2; });
  return mean;
}

TEST(SteadyFlow, AroundBodiesIsNearWhereItEndsUp) {
  Random random(3);
  for (int trial = 0; trial < 15; ++trial) {
    SCOPED_TRACE(trial);
    const double tolerance = log_uniform(random, 1e-6, 1e-2);
    FlowSolver solver(plane(24, 12, trial % 5 == 3), random_flow(random, trial % 5));
    settle(solver, tolerance);
    const Values temperature = values_of(solver.temperature());
    const Values velocity = mean_velocity(solver);
    solver.advance(4 * solver.steps_taken());
    EXPECT_LT(relative_distance(temperature, values_of(solver.temperature())), 3 * tolerance);
    EXPECT_LT(relative_distance(velocity, mean_velocity(solver)), 3 * tolerance);
  }
}

TEST(SteadyFlow, WaitsForASlowModeThatAFastOneHides) {
  FlowProblem problem = in_lattice_units(0.8);
  problem.obstacles.push_back({"divider", Shape::where(formula("y > 6 and y < 8"))});
  problem.acceleration[0] = formula("1e-3*(y < 7) + 1e-8*(y > 7)");
  FlowSolver solver(plane(2, 108, /*periodic_x=*/true), problem);
  settle(solver, 1e-4);
  EXPECT_NEAR(solver.sample({1, 58}).velocity.x, 1e-8 * 100 * 100 / 0.8, 1e-4 * 0.045);
}

TEST(SteadyFlow, ThroughASinglePoreIsNotTakenForRest) {
  FlowProblem problem = in_lattice_units(1);
  problem.obstacles.push_back({"rock", Shape::where(formula("x > 4 and abs(y - 20.5) > 0.5"))});
  problem.acceleration[0] = 1e-6;
  FlowSolver solver(plane(24, 64, /*periodic_x=*/true), problem);
  settle(solver, 1e-2);
  const double early = *solver.totals().permeability;
  solver.advance(4 * solver.steps_taken());
  EXPECT_NEAR(early / *solver.totals().permeability, 1, 3e-2);
}

TEST(SteadyFlow, DoesNotDependOnWhenItIsAsked) {
  FlowProblem problem = in_lattice_units(0.8);
  problem.acceleration[0] = 1e-5;
  const auto change_after = [&](int calls) {
    FlowSolver solver(plane(2, 32, /*periodic_x=*/true), problem);
    for (int i = 0; i < calls; ++i) {
      solver.measure_change();
      solver.advance(9009 / calls);
    }
    return solver.measure_change();
  };
  EXPECT_LT(change_after(1), 1e-2);
  EXPECT_EQ(change_after(1), change_after(1001));
}

TEST(FlowProblem, InventsNoProperties) {
  const Grid grid = plane(8, 8, /*periodic_x=*/false);
  FlowProblem problem{.fluid = {.viscosity = 0.1}, .lattice = {.tau = 0.8}};
  EXPECT_THAT([&] { FlowSolver(grid, problem); }, is_refused("density"));
  problem.fluid.density = 1;
  problem.thermal = {.diffusivity = 0.1, .boundaries = {{Face::x_min, WallTemperature{1}}}};
  const FlowSolver solver(grid, problem);
  EXPECT_TRUE(solver.nusselt(Face::x_min));
  EXPECT_THAT([&] { return solver.heat_flow(Face::x_min); }, is_refused("heat_capacity"));
}

TEST(FlowFormulas, DeliverTheirIntegralsHoweverNarrowAndShort) {
  Random random(4);
  for (int trial = 0; trial < 20; ++trial) {
    const double width = log_uniform(random, 0.1, 4);
    const double duration = log_uniform(random, 0.01, 4);
    const double y = random.uniform(3, 9);
    const double t = random.uniform(3, 9);
    const std::string in_space = random.coin()
                                     ? fmt::format("(abs(y - {}) < {}/2)", y, width)
                                     : fmt::format("exp(-pi*((y - {})/({}/2))^2)*2", y, width);
    const Expression pulse = formula("0.01*{}*(abs(t - {}) < {}/2)", in_space, t, duration);
    const double integral = 0.01 * width * duration;
    SCOPED_TRACE(pulse.text());
    const auto after_pulse = [&](const FlowProblem& problem, bool periodic_x) {
      FlowSolver solver(plane(32, 12, periodic_x), problem);
      solver.advance(12);
      return solver;
    };

    FlowProblem inlet = in_lattice_units(0.8);  // nothing reaches the outlet in these steps
    inlet.boundaries = {{Face::x_min, VelocityOpening{{pulse}}}, {Face::x_max, PressureOpening{0}}};
    EXPECT_NEAR((after_pulse(inlet, false).totals().mass - 32 * 12) / integral, 1, 1e-3);

    FlowProblem pushed = in_lattice_units(0.8);
    pushed.boundaries = {{Face::y_min, SlipWall{}}, {Face::y_max, SlipWall{}}};
    pushed.acceleration[0] = pulse;
    EXPECT_NEAR(after_pulse(pushed, true).totals().mean_velocity.x * 12 / integral, 1, 1e-3);

    FlowProblem heated = in_lattice_units(0.8);
    heated.thermal = {
        .diffusivity = 0.1, .heat_capacity = 2, .boundaries = {{Face::x_max, WallFlux{pulse}}}};
    const FlowSolver warm = after_pulse(heated, false);
    const Values temperatures = values_of(warm.temperature());
    EXPECT_NEAR(2 * std::reduce(temperatures.begin(), temperatures.end()) / integral, 1, 1e-3);
  }
}

/// Whether steps along the axes lead from `start` through zeros to the last cells along x.
bool reaches_outlet(std::string voxels, const Grid& grid, Cell start) {
  const Cell count = grid.domain().end;
  for (std::vector<Cell> open{start}; !open.empty();) {
    const Cell cell = open.back();
    open.pop_back();
    if (std::exchange(voxels[(cell.z * count.y + cell.y) * count.x + cell.x], 1) != 0) continue;
    if (cell.x == count.x - 1) return true;
    for (int i = 0; i < 2 * grid.dimension(); ++i) {
      Cell next = cell;
      next[i / 2] += i % 2 == 0 ? 1 : -1;
      if (grid.is_periodic(i / 2)) next[i / 2] = (next[i / 2] + count[i / 2]) % count[i / 2];
      if (grid.domain().contains(next)) open.push_back(next);
    }
  }
  return false;
}

TEST(FlowInlet, IsRefusedJustWhereAFloodFillFindsNoWayOut) {
  Random random(5);
  const ScratchFolder folder;
  int refusals = 0;
  constexpr int trials = 36;
  for (int trial = 0; trial < trials; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = trial % 3 == 0 ? 2 : 3;
    std::vector<bool> periodic = random.coins(dimension);
    periodic[0] = false;
    const Grid grid(world(),
                    {.cells = random.list(dimension, 8, 13),
                     .stencil = Stencil::named(std::array{"D2Q9", "D3Q19", "D3Q27"}[trial % 3]),
                     .periodic = periodic,
                     .dims = random.dims(dimension, world().size())});
    std::string voxels(grid.domain().size(), 0);
    for (char& voxel : voxels) voxel = random.between(0, 99) < (dimension == 2 ? 36 : 62) ? 1 : 0;
    const Cell start{0, 3, dimension == 3 ? 4 : 0};
    voxels[(std::int64_t{start.z} * grid.domain().end.y + start.y) * grid.domain().end.x] = 0;
    const auto path = folder / std::to_string(trial);
    if (world().rank() == 0) std::ofstream(path, std::ios::binary) << voxels;
    world().barrier();

    FlowProblem problem = in_lattice_units(1);
    for (const Face face : grid.walls()) {
      if (random.coin()) problem.boundaries[face] = SlipWall{};
    }
    problem.boundaries[Face::x_min] =
        VelocityOpening{{formula("0.01*(floor(y) == {} and floor(z) == {})", start.y, start.z)}};
    problem.boundaries[Face::x_max] = PressureOpening{0};
    problem.obstacles.push_back({"rock", Shape::voxels(path, grid.geometry())});
    const auto set_up = [&] { FlowSolver(grid, problem); };
    if (reaches_outlet(voxels, grid, start)) {
      EXPECT_NO_THROW(set_up());
    } else {
      EXPECT_THAT(set_up, is_refused("no way out"));
      ++refusals;
    }
  }
  EXPECT_THAT(refusals, ::testing::AllOf(::testing::Gt(5), ::testing::Lt(trials - 5)));
}

}  // namespace
}  // namespace cartwright::testing
