#include <cartwright/grid/sweep.hpp>

#include "framework/grid/kernels.hpp"
#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

/// Reads faces, an edge and two corners of the cube.
template <class T>
struct Mix {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION T operator()(N n) const {
    if constexpr (std::is_floating_point_v<T>) {
      return T(0.3) * n() + T(0.1) * (n(1, 0, 0) + n(-1, 0, 0) + n(0, -1, 0) + n(0, 0, 1) +
                                      n(1, -1, 0) + n(1, 1, 1) + n(-1, 1, -1));
    } else {
      return n() ^ n(1, 0, 0) ^ (int{n(0, -1, 0)} & int{n(0, 0, 1)}) ^ n(1, 1, 1) ^ n(-1, 1, -1);
    }
  }
};

struct Difference {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class A, class B>
  KOKKOS_INLINE_FUNCTION double operator()(A a, B b) const {
    return a(1, 0) - b(-1, 0) * a(0, -1);
  }
};

struct FarCorner {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n) const {
    return n(2, -2) + n(-1, 1);
  }
};

template <class T>
struct Pattern {
  KOKKOS_INLINE_FUNCTION T operator()(Cell cell) const { return pattern<T>(cell); }
};

TEST(Iterate, GivesTheBitsOfASerialLoopForRandomStencilsAndBoundaries) {
  const DeclaredNodes nodes;
  Random random(22);
  for (int trial = 0; trial < 45; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil stencil = random.stencil(1 + trial % 3, 2);
    const Grid grid(world(), random_spec(random, stencil, trial % 3 == 2 ? 4 : 24));
    const Field<double> u("u", grid);
    SerialField<double> serial(grid);
    set_random_boundaries(random, u, serial);
    fill(u, Pattern<double>{});
    for (int call = 0; call < 2; ++call) {
      const int steps = random.between(0, 3);
      iterate(u, steps, Blend(stencil));
      serial.iterate(steps, Blend(stencil));
      EXPECT_TRUE(serial.equals(u));
      EXPECT_EQ(u.step(), serial.step);
    }
  }
}

template <class T>
void expect_serial_bits(const Grid& grid, int steps) {
  const Field<T> u("u", grid);
  const Field<T> v("v", grid);
  SerialField<T> serial(grid);
  fill(u, Pattern<T>{});
  iterate(u, steps, Mix<T>{});
  sweep(v, Mix<T>{}, u);
  serial.iterate(steps + 1, Mix<T>{});
  EXPECT_TRUE(serial.equals(v)) << sizeof(T) << " bytes";
}

TEST(Corners, EveryValueTypeGivesTheSerialBitsUnderBothMappings) {
  const DeclaredNodes nodes;
  const std::vector<int> dims = even_dims(3);
  for (const char* mapping : {"blocked", "hyperplane"}) {
    const Grid grid(world(), {.cells = {7 * dims[0] + 1, 5, 43},
                              .stencil = D3Q27,
                              .periodic = {true, false, true},
                              .dims = dims,
                              .mapping = mapping});
    expect_serial_bits<double>(grid, 3);
    expect_serial_bits<float>(grid, 2);
    expect_serial_bits<std::uint8_t>(grid, 3);
    expect_serial_bits<bool>(grid, 2);
    if constexpr (!detail::on_gpu) expect_serial_bits<long double>(grid, 1);
  }
}

// Large enough to be updated in slabs and tiles while messages are under way.
TEST(Iterate, LargeBlocksGiveTheSerialBitsWhereverTheyAreCut) {
  const int ranks = world().size();
  for (const std::vector<int>& dims : {std::vector{ranks, 1, 1}, {1, 1, ranks}}) {
    expect_serial_bits<double>(Grid(world(), {.cells = {301, 23, 49},
                                              .stencil = D3Q27,
                                              .periodic = {true, true, false},
                                              .dims = dims}),
                               1);
  }
}

TEST(Iterate, TakesSeveralComponentsAndCoefficientsOfOtherTypes) {
  const Grid grid(world(), {.cells = {37, 29}, .stencil = D2Q9, .periodic = {false, true}});
  const Field<double> u("u", grid, {.components = 3});
  const Field<std::uint8_t> mask = patterned<std::uint8_t>("mask", grid, 1, 3);
  const Field<float> rate("rate", grid, {.ghost_depth = 0});
  fill(u, Patterns<double, 0, 1, 2>{});
  write_pattern(rate, 4);
  u.set_boundary(TellingCondition{});
  iterate(u, 5, Rotate{}, mask, pointwise(rate));

  SerialField<double> serial(grid, 3);
  serial.boundaries.fill(TellingCondition{});
  serial.iterate(5, Rotate{}, SerialField<std::uint8_t>(grid, 1, 3),
                 SerialField<float>(grid, 1, 4));
  EXPECT_TRUE(serial.equals(u));
}

void add_neighbors_in_place(const Field<double>& sum, const Field<double>& u) {
  sweep(
      sum,
      KOKKOS_LAMBDA(double own, Near<double> n) { return own + n.along(0, 1) + n.along(1, -1); },
      pointwise(sum), u);
}

// Seven by five cells divide evenly among few rank counts.
TEST(Sweep, UpdatesEachCellOnceSoThatItCanWorkInPlace) {
  const Grid grid(world(), {.cells = {7, 5}, .stencil = D2Q5});
  const Field<double> sum("sum", grid);
  const Field<double> u("u", grid);
  fill(sum, 100);
  fill(u, 1);
  add_neighbors_in_place(sum, u);
  EXPECT_EQ(gather(sum, grid.domain()), std::vector<double>(35, 102));
}

TEST(Sweep, ExchangesAnInputUnlessItIsMarkedAsExchanged) {
  const Grid grid(world(), {.cells = {19, 17}, .stencil = D2Q5, .periodic = {true, true}});
  const Field<double> u("u", grid);
  const Field<double> out("out", grid);
  SerialField<double> serial(grid);
  serial.sweep(Difference{}, serial, serial);
  write_pattern(u);
  sweep(out, Difference{}, exchanged(u), exchanged(u));
  EXPECT_FALSE(serial.equals(out)) << "the ghosts should still be zero";
  sweep(out, Difference{}, u, u);
  EXPECT_TRUE(serial.equals(out));
  fill(out, 0);
  sweep(out, Difference{}, exchanged(u), exchanged(u));
  EXPECT_TRUE(serial.equals(out));
}

TEST(Sweep, ReadsAnInputWithAnotherPlansStencil) {
  const Grid grid(world(), {.cells = {41, 37}, .stencil = D2Q5, .periodic = {true, false}});
  const Field<double> u("u", grid, {.ghost_depth = 2});
  const Field<double> out("out", grid, {.ghost_depth = 0});
  write_pattern(u);
  sweep(out, FarCorner{}, with_halo(u, HaloPlan(grid, {moore(2, 2)})));
  SerialField<double> serial(grid);
  serial.sweep(FarCorner{}, serial);
  EXPECT_TRUE(serial.equals(out));
}

TEST(Sweep, RefusalsSayWhatToDo) {
  const GridSpec spec{.cells = {16, 16}, .stencil = D2Q5};
  const Grid grid(world(), spec);
  const Field<double> u("u", grid);
  const Field<double> v("v", grid);
  const Field<double> pair("pair", grid, {.components = 2});
  const Field<double> bare("bare", grid, {.ghost_depth = 0});
  const Field<double> stranger("stranger", Grid(world(), spec));
  const Difference kernel;
  EXPECT_THAT([&] { sweep(u, kernel, v, u); }, is_refused("'u'", "iterate(u, ...)"));
  EXPECT_THAT([&] { sweep(u, kernel, v, stranger); }, is_refused("'stranger'", "another grid"));
  EXPECT_THAT([&] { sweep(u, kernel, v, bare); }, is_refused("'bare'", "ghost_depth = 1"));
  EXPECT_THAT([&] { sweep(pair, kernel, u, v); }, is_refused("'pair' has 2 components"));
  EXPECT_THAT([&] { fill(pair, Pattern<double>{}); }, is_refused("'pair' has 2 components"));
  EXPECT_THAT([&] { iterate(u, 1, kernel, u); }, is_refused("'u'", "coefficient"));
  EXPECT_THAT([&] { iterate(u, -1, kernel, v); }, is_refused("not -1"));
}

TEST(Iterate, RanksThatDisagreeAreRefused) {
  if (world().size() == 1) GTEST_SKIP();
  const Grid grid(world(), {.cells = {16, 16}, .stencil = D2Q5});
  const Field<double> u("u", grid);
  const Field<double> v("v", grid);
  const int odd_one = world().rank() == 1 ? 1 : 0;
  EXPECT_THAT([&] { iterate(u, 4 + odd_one, Difference{}, v); }, is_refused("4 to 5 steps"));
  u.set_blocking({.depth = 1 + odd_one});
  EXPECT_THAT([&] { iterate(u, 4, Difference{}, v); }, is_refused("different blockings"));
}

template <class T>
void expect_streaming_to_write_the_box_only(const Grid& grid) {
  Random random(23);
  const Field<T> field("u", grid, {.components = 3});
  const Box owned = grid.owned();
  for (int trial = 0; trial < 12; ++trial) {
    const int left = random.between(0, 70);
    const int right = random.between(left, owned.end.x);
    fill(field, 1);
    detail::store_cells("streaming", owned.with_range(0, left, right),
                        detail::OneOutput<T>(detail::target_of(field)), Patterns<T, 0, 1, 2>{},
                        detail::LoopTuning{.streaming = true});
    for (int component = 0; component < 3; ++component) {
      std::vector<T> expected;
      for (const Cell cell : cells_of(grid.domain())) {
        expected.push_back(cell.x >= left && cell.x < right ? pattern<T>(cell, component) : 1);
      }
      EXPECT_EQ(gather(field, grid.domain(), component), expected) << left << " to " << right;
    }
  }
}

TEST(StreamingStores, HandleOddWidthsAndUnalignedStarts) {
  // Short rows are not padded, so that they start anywhere in a cache line.
  for (const int width : {75, 331}) {
    const Grid grid(
        world(),
        {.cells = {width, 2 * world().size()}, .stencil = D2Q5, .dims = {1, world().size()}});
    expect_streaming_to_write_the_box_only<double>(grid);
    expect_streaming_to_write_the_box_only<std::uint8_t>(grid);
  }
}

}  // namespace
}  // namespace cartwright::testing
