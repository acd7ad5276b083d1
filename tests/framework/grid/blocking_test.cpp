#include <cartwright/detail/plan_race.hpp>
#include <cartwright/detail/skewed_tiles.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/kernels.hpp"
#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

Blocking random_blocking(Random& random) {
  return {.depth = random.between(2, 6),
          .deep_halo = random.coin(),
          .tile_bytes = random.one_of({1, 3000, 20'000, 1 << 20})};
}

TEST(Blocking, GivesTheBitsOfASerialLoopForRandomStencilsWallsAndTiles) {
  const DeclaredNodes nodes;
  Random random(81);
  int deep_passes = 0;
  for (int trial = 0; trial < 90; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil stencil = random.stencil(1 + trial % 3, 1 + trial % 4);
    const Grid grid(world(), random_spec(random, stencil, trial % 3 == 2 ? 9 : 40));
    const Field<double> u = patterned<double>("u", grid);
    SerialField<double> serial(grid);
    set_random_boundaries(random, u, serial);
    for (int call = 0; call < 2; ++call) {
      const int steps = random.between(2, 7);
      u.set_blocking(random_blocking(random));
      iterate(u, steps, Blend(stencil));
      serial.iterate(steps, Blend(stencil));
      EXPECT_TRUE(serial.equals(u));
      EXPECT_EQ(u.step(), serial.step);
      deep_passes += u.last_blocking().deep_halo == true ? 1 : 0;
    }
  }
  EXPECT_GT(deep_passes, 20);
}

/// Whole rows between walls, and blocks that are thick enough for a few steps.
GridSpec spec_for_shifting(Random& random, const Stencil& stencil) {
  std::vector<int> splits;
  for (int i = 1; i <= world().size(); ++i) {
    if (world().size() % i == 0) splits.push_back(i);
  }
  const int along_y = splits[random.between(0, static_cast<int>(splits.size()) - 1)];
  GridSpec spec{.cells = {random.between(3, 27)}, .stencil = stencil, .periodic = {false}};
  spec.dims = {1, along_y, world().size() / along_y};
  std::vector<int> least{1};
  const bool is_uneven = random.coin();
  for (const int axis : {1, 2}) {
    const int blocks = spec.dims[axis];
    const int thinnest = 2 * std::max(1, stencil.radius(axis)) * random.between(1, 4);
    least.push_back(thinnest);
    spec.cells.push_back(blocks * thinnest + random.between(0, is_uneven ? 20 : 5));
    spec.periodic.push_back(blocks % 2 == 0 && random.coin());
  }
  if (is_uneven) spec.cuts = random_cuts(random, spec.cells, spec.dims, least);
  return spec;
}

TEST(Blocking, StepsInPlaceGiveTheBitsOfASerialLoop) {
  if (detail::on_gpu) GTEST_SKIP();
  Random random(85);
  int in_place = 0;
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const int r = random.between(1, 3);
    const Stencil star{{1, 0, 0}, {-r, 0, 0}, {0, r, 0}, {0, -r, 0}, {0, 0, 1}, {0, 0, -1}};
    const Stencil stencil = trial % 3 == 0 ? star : random.stencil(3, r);
    const Grid grid(world(), spec_for_shifting(random, stencil));
    const Field<double> u = patterned<double>("u", grid);
    SerialField<double> serial(grid);
    set_random_boundaries(random, u, serial);
    for (int call = 0; call < 4; ++call) {
      const int steps = random.between(1, 7);
      Blocking blocking = random_blocking(random);
      blocking.in_place = call != 2;
      u.set_blocking(blocking);
      iterate(u, steps, Blend(stencil));
      serial.iterate(steps, Blend(stencil));
      EXPECT_TRUE(serial.equals(u)) << call;
      in_place += u.last_blocking().in_place == true ? 1 : 0;
    }
  }
  EXPECT_EQ(in_place, 120);
}

TEST(Blocking, AFieldWithAViewOutStaysWhereItIs) {
  const int ranks = world().size();
  const Stencil stencil{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
  const Grid grid(world(), {{9, 9, 8 * ranks}, stencil, {}, {}, {}, {1, 1, ranks}});
  const Field<double> u = patterned<double>("u", grid);
  SerialField<double> serial(grid);
  u.set_blocking({.depth = 3, .in_place = true});
  iterate(u, 4, Blend(stencil));
  const FieldView<double> view = u.view();
  const void* home = detail::target_of(u).data;
  iterate(u, 5, Blend(stencil));
  serial.iterate(9, Blend(stencil));
  EXPECT_EQ(u.last_blocking().in_place, false);
  EXPECT_EQ(detail::target_of(u).data, home);
  EXPECT_TRUE(serial.equals(u));
}

TEST(Blocking, OneNoisyTrialDoesNotDecideThePlan) {
  for (const std::size_t truly_fastest : {0, 1}) {
    detail::PlanRace race(2, 0);
    std::array<std::int64_t, 2> steps{};
    for (int call = 0; call < 100; ++call) {
      race.run(48, std::array{16, 2}, [&](std::size_t plan, std::int64_t count, bool /*timed*/) {
        const double noise = plan == truly_fastest && steps.at(plan) == 0 ? 5 : 1;
        steps.at(plan) += count;
        return static_cast<double>(count) * noise * (plan == truly_fastest ? 1 : 1.3);
      });
    }
    EXPECT_EQ(steps[0] + steps[1], 4800);
    EXPECT_GT(steps.at(truly_fastest), 4500);
  }
}

// Large enough for threads, and for tiles that cut the rows.
TEST(Corners, BlockedStepsOnLargeBlocksGiveTheSerialBits) {
  Random random(82);
  for (const std::vector<int>& cells : {std::vector{41, 37, 43}, {2200, 31}}) {
    const int dimension = static_cast<int>(cells.size());
    const Stencil stencil =
        dimension == 3 ? Stencil{{1, 1, 1}, {-1, 0, -1}, {0, -1, 0}} : Stencil{{2, 1}, {-1, -1}};
    for (const bool deep : {false, true}) {
      const Grid grid(world(),
                      {cells, stencil, random.coins(dimension), {}, {}, even_dims(dimension)});
      const Field<double> u = patterned<double>("u", grid);
      SerialField<double> serial(grid);
      set_random_boundaries(random, u, serial);
      u.set_blocking({.depth = 3, .deep_halo = deep, .tile_bytes = 30'000});
      iterate(u, 5, Blend(stencil));
      serial.iterate(5, Blend(stencil));
      EXPECT_TRUE(serial.equals(u));
      EXPECT_EQ(u.last_blocking().depth, 3);
    }
  }
}

TEST(Blocking, ThreadsFollowEachOtherThroughOneBuffer) {
  const int ranks = world().size();
  const Stencil stencil{{1, 1, 1}, {-1, -1, -1}, {1, -1, 1}, {0, 1, -1}};
  const Grid grid(world(), {{41, 37, 12 * ranks}, stencil, {}, {}, {}, {1, 1, ranks}});
  const Field<double> u = patterned<double>("u", grid);
  SerialField<double> serial(grid);
  u.set_blocking({.depth = 3, .tile_bytes = 10'000, .in_place = true});
  iterate(u, 8, Blend(stencil));
  serial.iterate(8, Blend(stencil));
  EXPECT_TRUE(serial.equals(u));
}

// A machine may have fewer cores than this needs, so the threads' parts run one after another.
TEST(Blocking, ThePartsOfARoundOfThreadsMayRunInAnyOrder) {
  Random random(84);
  for (int trial = 0; trial < 40; ++trial) {
    const int steps = random.between(1, 3);
    const Cell reach{1, random.between(0, 2), random.between(0, 2)};
    const Box box{{0, 0, 0}, {3, random.between(9, 40), random.between(9, 40)}};
    const int threads = random.between(2, 9);
    std::vector<int> level(box.size());  // how many steps each cell has taken
    const auto level_of = [&](Cell c) -> int& { return level[(c.z * box.end.y + c.y) * 3 + c.x]; };
    const auto update = [&](int step, const Box& part) {
      for (const Cell c : cells_of(part)) {
        const Box near{{0, c.y - reach.y, c.z - reach.z},
                       {3, c.y + reach.y + 1, c.z + reach.z + 1}};
        for (const Cell other : cells_of(intersection(near, box)))
          ASSERT_TRUE(level_of(other) == step || level_of(other) == step + 1) << trial;
        ASSERT_EQ(level_of(c)++, step) << trial;
      }
    };
    for (auto round : detail::share_out({box, {}}, steps, reach, 3, threads)) {
      random.shuffle(round);
      for (const detail::Frustum& part : round)
        detail::Tiles(part, steps, {{99, random.between(1, 9), 1}, reach, 2}).walk(update);
    }
    EXPECT_EQ(std::ranges::count(level, steps), box.size());
  }
  EXPECT_EQ(detail::share_out({{{}, {9, 99, 30}}, {}}, 4, {1, 1, 1}, 3, 12).front().size(), 12);
}

TEST(Blocking, CoefficientsMayChangeBetweenCallsAndKeepTheirViews) {
  Random random(83);
  for (int trial = 0; trial < 8; ++trial) {
    const Grid grid(world(), {.cells = {37, 41}, .stencil = D2Q9, .periodic = random.coins(2)});
    const Field<double> u("u", grid, {.components = 3});
    const Field<std::uint8_t> mask("mask", grid);
    const Field<float> rate("rate", grid, {.ghost_depth = 0});
    const void* before = detail::target_of(mask).data;
    write_pattern(u);
    u.set_boundary(TellingCondition{});
    u.set_blocking(random_blocking(random));
    SerialField<double> serial(grid, 3);
    serial.boundaries.fill(TellingCondition{});
    for (const int first : {3, 7}) {
      write_pattern(mask, first);
      write_pattern(rate, first + 1);
      iterate(u, 7, Rotate{}, mask, pointwise(rate));
      serial.iterate(7, Rotate{}, SerialField<std::uint8_t>(grid, 1, first),
                     SerialField<float>(grid, 1, first + 1));
      EXPECT_TRUE(serial.equals(u)) << trial;
    }
    EXPECT_EQ(detail::target_of(mask).data, before);
  }
}

TEST(Blocking, ThinBlocksGetAShallowerHalo) {
  const Stencil stencil{{2, 0}, {0, -1}};
  const int ranks = world().size();
  const Grid grid(world(), {{7 * ranks, 9}, stencil, {true, false}, {}, {}, {ranks, 1}});
  const Field<double> u("u", grid);
  u.set_blocking({.depth = 10, .deep_halo = true});
  iterate(u, 20, Blend(stencil));
  EXPECT_EQ(u.last_blocking().depth, 3);
  EXPECT_EQ(u.ghost_depth(0), 6);
  EXPECT_THAT([&] { u.set_blocking({.depth = 0}); }, is_refused("1 to 64", "not 0"));
}

struct WallFromAView {
  FieldView<double> values;
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return values(ghost.cell);
  }
};

struct KernelWithAView {
  FieldView<double> values;
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n() + values(n.cell()); }
};

struct Shift {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n(1, 0); }
};

TEST(Blocking, ASlowNetworkGetsDeepHalosUnlessAFunctionDiffersOrHoldsAView) {
  if (world().size() == 1 || detail::on_gpu) GTEST_SKIP();
  const Grid grid(adopted_on(fmt::format("1x1/{}x1", world().size() - 1)),
                  {.cells = {96, 96}, .stencil = D2Q5});
  const Field<double> u("u", grid);
  const Field<double> other("other", grid);
  iterate(u, 100, pure(Shift{}));
  EXPECT_EQ(u.last_blocking().deep_halo, true);
  iterate(u, 100, pure(KernelWithAView{other.view()}));
  EXPECT_EQ(u.last_blocking().deep_halo, false);
  u.set_boundary(Face::y_min, FixedValue{1.0 * grid.comm().rank()});
  iterate(u, 100, pure(Shift{}));
  EXPECT_EQ(u.last_blocking().deep_halo, false);
  u.set_boundary(Face::y_min, FixedValue{1.0});
  iterate(u, 100, pure(Shift{}));
  EXPECT_EQ(u.last_blocking().deep_halo, true);
  if (grid.comm().rank() == 0) u.set_boundary(Face::x_min, pure(WallFromAView{other.view()}));
  iterate(u, 100, pure(Shift{}));
  EXPECT_EQ(u.last_blocking().deep_halo, false);
}

#ifndef KOKKOS_ENABLE_CUDA  // where no kernel can read a global of the host
double gain = 0;            // of this rank

struct AddGain {
  double operator()(Near<double> n) const { return n(1, 0) + n(0, 1) + gain; }
};

struct GainAtWall {
  double operator()(const Ghost<double>& /*ghost*/) const { return gain; }
};

TEST(Blocking, AFunctionThatMayReadAGlobalGetsNoDeepHaloUnasked) {
  if (world().size() == 1) GTEST_SKIP();
  const Grid grid(adopted_on(fmt::format("1x1/{}x1", world().size() - 1)),
                  {.cells = {96, 96}, .stencil = D2Q5});
  gain = grid.comm().rank();
  const Field<double> u("u", grid);
  const Field<double> single("single", grid);
  single.set_blocking({.depth = 1});
  iterate(u, 30, AddGain{});
  iterate(single, 30, AddGain{});
  EXPECT_EQ(gather(u, grid.domain()), gather(single, grid.domain()));
  u.set_boundary(Face::y_max, GainAtWall{});
  iterate(u, 100, pure(Shift{}));
  EXPECT_EQ(u.last_blocking().deep_halo, false);
}
#endif

}  // namespace
}  // namespace cartwright::testing
