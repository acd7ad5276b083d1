#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/random_grid.hpp"

#include <climits>

namespace cartwright::testing {
namespace {

struct ReadAt {
  Cell offset;
  int component = 0;

  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n) const {
    return n[component](offset.x, offset.y, offset.z);
  }
};

/// Its offsets are constants, and one cell reads a corner in one step.
struct RareCorner {
  Cell cell;
  std::int64_t step = 0;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    const Cell at = n.cell();
    const bool strays = at.x == cell.x && at.y == cell.y && at.z == cell.z && n.step() == step;
    return strays ? n(1, 1, 0) : n(0, 0, 1);
  }
};

struct StraysFromZero {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const {
    return n() == 0 ? 1 + n(1, 0) : n();
  }
};

TEST(StrayReads, ExactlyThoseThatARandomPlanLacksAreRefused) {
  Random random(91);
  for (int trial = 0; trial < 12; ++trial) {
    const Stencil stencil = random.stencil(1 + trial % 3, 2);
    const Grid grid(world(), random_spec(random, stencil, 3));
    const Field<double> u = patterned<double>("u", grid, 2);
    const Field<double> out("out", grid);
    HaloSpec spec{stencil};
    for (int i = 0; trial % 2 == 1 && i < stencil.size(); ++i)
      spec.components.push_back({random.between(0, 1)});
    const HaloPlan plan(grid, spec);

    std::vector<Offset> offsets = stencil.offsets();
    for (int i = 0; i < 6; ++i) offsets.push_back(random.list(stencil.dimension(), -3, 3));
    for (const Offset& offset : offsets) {
      for (const int component : {0, 1}) {
        SCOPED_TRACE(fmt::format("{}: {} {}", trial, text_of(moved({}, offset)), component));
        const ReadAt kernel{moved({}, offset), component};
        const auto read = [&] { sweep(out, kernel, with_halo(u, plan)); };
        const std::optional<int> index = stencil.index_of(offset);
        if (kernel.offset != Cell{} && !index) {
          EXPECT_THAT(read, is_refused("'u'", text_of(kernel.offset), "outside the declared"));
        } else if (kernel.offset != Cell{} && trial % 2 == 1 &&
                   spec.components[*index][0] != component) {
          EXPECT_THAT(read, is_refused("does not send there"));
        } else {
          read();
          SerialField<double> serial(grid);
          serial.sweep(kernel, SerialField<double>(grid, 2));
          EXPECT_TRUE(serial.equals(out));
        }
      }
    }
  }
}

// Large enough for threads.
TEST(StrayReads, OneCellInOneStepIsEnoughForAllRanksToThrow) {
  const Grid grid(world(), {.cells = {40, 32, 32}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  const Field<double> out("out", grid);
  const auto is_named = is_refused("(1, 1, 0)", "'u'");
  for (const Cell cell : {Cell{0, 0, 0}, {19, 15, 16}, {39, 31, 31}}) {
    u.set_step(0);
    EXPECT_THAT([&] { sweep(out, RareCorner{cell}, u); }, is_named);
    EXPECT_THAT([&] { reduce(op::max, RareCorner{cell}, u); }, is_named);
    EXPECT_NO_THROW(sweep(out, RareCorner{cell, 1}, u));
    for (const Blocking& blocking : {Blocking{1}, {3, false}, {3, true}}) {
      u.set_blocking(blocking);
      u.set_step(0);
      EXPECT_THAT([&] { iterate(u, 6, RareCorner{cell, 4}); }, is_named);
    }
  }
}

TEST(StrayReads, ALongRunEndsSoonAfterOne) {
  const Field<double> u("u", Grid(world(), {.cells = {8, 8, 8}, .stencil = D3Q7}));
  for (const int depth : {1, 2}) {
    u.set_step(0);
    u.set_blocking({.depth = depth});
    EXPECT_THAT([&] { iterate(u, 100'000, RareCorner{{1, 2, 3}, 5}); }, is_refused("(1, 1, 0)"));
    EXPECT_LT(u.step(), 200);
  }
}

// Under AddressSanitizer, this also shows that a near miss stays in the field's memory.
TEST(StrayReads, NoOffsetOrComponentLeavesTheMemory) {
  for (const std::vector<int>& cells : {std::vector{64}, {70, 16}, {70, 16, 8}}) {
    const Field<double> u("u", grid_of(cells));
    for (const int far : {4, -4, 5, 15, -15, 16, 32, 1 << 20, INT_MAX, INT_MIN}) {
      for (const Cell offset : {Cell{far, 0, 0}, {0, far, 0}, {0, 0, far}, {far, far, far}})
        EXPECT_THAT([&] { reduce(op::max, ReadAt{offset}, u); }, is_refused(text_of(offset)));
      EXPECT_THAT([&] { reduce(op::max, ReadAt{{}, far}, u); }, is_refused("has 1 components"));
    }
  }
}

TEST(StrayReads, AVeryWideStencilIsCheckedToo) {
  const Stencil stencil{{1, 0, 0}, {0, 0, 17}, {0, -9, 0}};
  const Grid grid(world(),
                  {{3 * world().size(), 9, 17}, stencil, {}, {}, {}, {world().size(), 1, 1}});
  const Field<double> u = patterned<double>("u", grid);
  SerialField<double> serial(grid);
  for (const Offset& offset : stencil.offsets()) {
    iterate(u, 2, ReadAt{moved({}, offset)});
    serial.iterate(2, ReadAt{moved({}, offset)});
    EXPECT_TRUE(serial.equals(u));
  }
  EXPECT_THAT([&] { iterate(u, 1, ReadAt{{0, 0, 16}}); }, is_refused("(0, 0, 16)"));
  EXPECT_THAT([&] { reduce(op::max, ReadAt{{0, 0, 18}}, u); }, is_refused("(0, 0, 18)"));
}

TEST(StrayReads, TheMessageSaysWhyTheReadIsWrong) {
  const Field<double> u("u", Grid(world(), {.cells = {16, 16}, .stencil = D2Q5}));
  EXPECT_THAT([&] { reduce(op::max, ReadAt{{1, 0}}, pointwise(u)); }, is_refused("pointwise"));
  EXPECT_THAT([&] { iterate(u, 1, ReadAt{{0, 0, 1}}); }, is_refused("grid has 2 axes"));
  // The kernel overwrites what led it astray.
  EXPECT_THAT([&] { sweep(u, StraysFromZero{}, pointwise(u)); }, is_refused("a kernel read"));
}

}  // namespace
}  // namespace cartwright::testing
