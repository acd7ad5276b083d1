// A launch, a fence or a copy costs a GPU some microseconds, and an allocation far more.

#include <cartwright/grid/overlap.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/heat.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "as_on_gpu/device_events.hpp"
#include "support/mpi_test.hpp"

#include <memory>

namespace cartwright::testing {
namespace {

using Step = std::function<void()>;
using MakeStep = std::function<Step(const Communicator& comm, int side)>;

/// What a step takes.
struct Budget {
  DeviceEvents alone;
  DeviceEvents most_on_several;  // a rank that finds its messages there early takes less
};

constexpr int small_side = 16;
constexpr int large_side = 36;

/// The first steps bind the exchanges of both buffers or parities.
DeviceEvents events_of(const Step& step) {
  step();
  step();
  const DeviceEvents even = events_in(step);
  const DeviceEvents odd = events_in(step);
  return {std::max(even.launches, odd.launches), std::max(even.fences, odd.fences),
          std::max(even.copies, odd.copies), std::max(even.allocations, odd.allocations)};
}

void expect_within(const Budget& budget, const MakeStep& make_step) {
  const bool is_alone = world().size() == 1;
  for (const auto& [side, stages] :
       {std::pair{small_side, false}, {small_side, true}, {large_side, true}}) {
    const DeviceEvents events = events_of(make_step(world().with_staging(stages), side));
    SCOPED_TRACE(::testing::Message()
                 << side << " cells a side, staging " << stages << ": " << events);
    if (is_alone) {
      EXPECT_EQ(events, budget.alone);
    } else {
      EXPECT_GT(events.launches, 0);
      EXPECT_TRUE(events.are_within(budget.most_on_several));
    }
  }
}

Grid cube(const Communicator& comm, int side, const Stencil& stencil, bool is_periodic) {
  return {
      comm,
      {.cells = {side, side, side}, .stencil = stencil, .periodic = std::vector(3, is_periodic)}};
}

struct AlongTheDiagonal {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    return n(1, 1, 1) + n(-1, -1, -1);
  }
};

struct DoNothing {
  KOKKOS_INLINE_FUNCTION void operator()(int /*i*/) const {}
};

Step heat_step(const Grid& grid, HeatProblem problem) {
  problem.walls[Face::x_min] = WallTemperature{1};
  const auto solver = std::make_shared<HeatSolver>(grid, problem);
  solver->set_time_steps(TimeSteps(solver->stability_limit() / 2));
  return [solver] { solver->advance(1); };
}

constexpr Fluid fluid{.density = 1, .viscosity = 0.1};

Step flow_step(const Grid& grid, FlowProblem problem) {
  problem.lattice.tau = 0.8;
  const auto solver = std::make_shared<FlowSolver>(grid, problem);
  return [solver] { solver->advance(1); };
}

Shape ball_in(int side) { return Shape::sphere({side / 2.0, side / 2.0, side / 2.0}, 3); }

TEST(DeviceEvents, AreAllSeen) {
  const Kokkos::View<int*> from("from", 8);
  Kokkos::View<int*> to;
  EXPECT_EQ(events_in([&] {
              to = Kokkos::View<int*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "to"), 8);
            }).allocations,
            1);
  EXPECT_EQ(events_in([&] { Kokkos::deep_copy(to, from); }), DeviceEvents{.copies = 1});
  EXPECT_EQ(events_in([] { Kokkos::parallel_for(8, DoNothing{}); }), DeviceEvents{.launches = 1});
  EXPECT_EQ(events_in([] { detail::wait_for({}, "test"); }), DeviceEvents{.fences = 1});
  EXPECT_GT(events_in([] { Kokkos::fence(); }).fences, 0);
}

TEST(StepCosts, HaloWith26Neighbors) {
  expect_within({{1, 1, 0}, {3, 3, 2}}, [](const Communicator& comm, int side) {
    const Field<double> u("u", cube(comm, side, D3Q27, /*is_periodic=*/true), {.components = 3});
    return [u] { exchange_halo(u); };
  });
}

TEST(StepCosts, UsersKernel) {
  expect_within({{2, 1, 1}, {10, 5, 3}}, [](const Communicator& comm, int side) {
    const Field<double> u("u", cube(comm, side, D3Q27, /*is_periodic=*/true));
    return [u] { iterate(u, 1, AlongTheDiagonal{}); };
  });
}

TEST(StepCosts, Sum) {
  expect_within({{3, 1, 1}, {3, 1, 1}}, [](const Communicator& comm, int side) {
    const Field<double> u("u", cube(comm, side, D3Q7, /*is_periodic=*/false));
    return [u] { reduce(op::sum, u); };
  });
}

TEST(StepCosts, Heat) {
  expect_within({{7, 0, 1}, {9, 5, 3}}, [](const Communicator& comm, int side) {
    return heat_step(cube(comm, side, D3Q7, /*is_periodic=*/false),
                     {.materials = {{.conductivity = 1}}});
  });
}

TEST(StepCosts, HeatWithMaterialsAndASource) {
  expect_within({{7, 0, 0}, {9, 5, 2}}, [](const Communicator& comm, int side) {
    return heat_step(cube(comm, side, D3Q7, /*is_periodic=*/false),
                     {.materials = {{1, 1, 1}, {2, 1, 1, ball_in(side)}}, .source = 1});
  });
}

TEST(StepCosts, PeriodicFlow) {
  expect_within({{4, 1, 0}, {18, 5, 2}}, [](const Communicator& comm, int side) {
    return flow_step(cube(comm, side, D3Q19, /*is_periodic=*/true), {.fluid = fluid});
  });
}

TEST(StepCosts, FlowPastAnObstacle) {
  expect_within({{7, 0, 0}, {16, 5, 2}}, [](const Communicator& comm, int side) {
    return flow_step(
        cube(comm, side, D3Q19, /*is_periodic=*/false),
        {.fluid = fluid,
         .boundaries = {{Face::x_min, VelocityOpening{{0.01}}}, {Face::x_max, PressureOpening{0}}},
         .obstacles = {{"ball", ball_in(side)}}});
  });
}

FlowProblem flow_around_a_grain(int side, Stored stored) {
  const Point middle{side / 2.0, side / 2.0, side / 2.0};
  return {.fluid = fluid,
          .lattice = {.tau = 0.8, .stored = stored},
          .obstacles = {{"grain", Shape::sphere(middle, 0.6 * side)}},
          .acceleration = {Expression::parse("1e-6*(2 + sin(y))")}};
}

TEST(StepCosts, TheFluidAlone) {
  expect_within({{2, 0, 0}, {8, 5, 2}}, [](const Communicator& comm, int side) {
    return flow_step(cube(comm, side, D3Q19, /*is_periodic=*/true),
                     flow_around_a_grain(side, Stored::fluid));
  });
}

TEST(DeviceLoops, TheFluidAloneJumpsAsTheFullGridDoes) {
  constexpr int side = 9;
  const Grid grid = cube(world().with_staging(), side, D3Q19, /*is_periodic=*/true);
  const auto energy = [&](Stored stored) {
    FlowSolver solver(grid, flow_around_a_grain(side, stored), {.steps = 103, .steady = 1e-9});
    solver.run();
    return solver.totals().kinetic_energy;
  };
  const double expected = energy(Stored::all);
  EXPECT_GT(expected, 0);
  EXPECT_EQ(energy(Stored::fluid), expected);
}

TEST(StepCosts, AGpuAwareMpiNeedsNoCopy) {
  if (detail::has_device_memory) GTEST_SKIP() << "this MPI may not be one";
  const Field<double> u("u",
                        cube(world().with_staging(false), small_side, D3Q7, /*is_periodic=*/false));
  EXPECT_EQ(events_of([&] { exchange_halo(u); }).copies, 0);
}

TEST(StepCosts, CallsThatAreNotPersistentKeepTheirMemory) {
  const Communicator comm = world().with_staging();
  const auto cut_into = [&](const std::vector<int>& dims) {
    return Field<double>("u", Grid(comm, {.cells = {32, 32}, .stencil = D2Q5, .dims = dims}));
  };
  const Field<double> rows = cut_into({1, comm.size()});
  const Field<double> columns = cut_into({comm.size(), 1});
  const DeviceEvents events = events_of([&] { redistribute(rows, columns); });
  EXPECT_GT(events.launches, 0);
  EXPECT_EQ(events.allocations, 0);
}

// A CPU cuts it into slabs for as long as the messages are away.
TEST(StepCosts, TheCoreIsOneLaunchHoweverLarge) {
  if (world().size() == 1) GTEST_SKIP() << "no message is ever away";
  const Field<double> u("u", cube(world(), small_side, D3Q7, /*is_periodic=*/false));
  start_exchange(u).wait();  // the first is collective
  const Box core{{0, 0, 0}, {1024, 1024, 1024}};
  const bool is_early = world().rank() == 0;
  if (!is_early) world().barrier();
  std::vector<Exchange> exchanges;
  exchanges.push_back(start_exchange(u));
  std::vector<Box> updated;
  update_during(exchanges, u.grid(), core, core, [&](const Box& box) {
    if (is_early && updated.empty()) world().barrier();
    updated.push_back(box);
  });
  EXPECT_THAT(updated, ElementsAre(core));
}

}  // namespace
}  // namespace cartwright::testing
