#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/random_grid.hpp"

#include <bit>
#include <cmath>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace cartwright::testing {
namespace {

/// Spans forty orders of magnitude, so that a plain sum depends on the order of its terms.
struct WildTerm {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n) const {
    return (n(1, -1, 1) - n()) * (n(0, 1, 0) > 3 ? 1e20 : n(-1, 0, 0) < 0 ? 1e-20 : 1);
  }
};

template <class T>
struct OneOddCell {
  Cell where;
  T odd;
  T usual;
  KOKKOS_INLINE_FUNCTION T operator()(Cell c) const {
    return c.x == where.x && c.y == where.y ? odd : usual;
  }
};

struct ColumnOfCell {
  KOKKOS_INLINE_FUNCTION int operator()(Cell cell) const { return cell.x; }
};

struct ThreeTerms {
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell cell) const {
    return {1, 1.0 * cell.x * cell.y, cell.x == 0 ? 1e30 : cell.x == 52 ? -1e30 : 0.5};
  }
};

/// Each row adds up what its cells and its two hooks contribute, in an order that matters.
struct RowWork {
  FieldView<float> values;
  int length;

  KOKKOS_INLINE_FUNCTION void begin_row(Cell first) const { values(first) += 1; }
  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const { values(cell) = 2 * values(cell) + 1; }
  KOKKOS_INLINE_FUNCTION void end_row(Cell first) const {
    values(first.x + length - 1, first.y) += 10 * values(first);
  }
  KOKKOS_INLINE_FUNCTION void prefetch(Cell cell) const { cartwright::prefetch(&values(cell)); }
};

Grid small_grid() { return {world(), {.cells = {53, 47}, .stencil = D2Q5}}; }

TEST(Reduce, ASumOverNeighborsHasTheSerialBitsOnAnyDecomposition) {
  const DeclaredNodes nodes;
  Random random(24);
  for (int trial = 0; trial < 8; ++trial) {
    const Grid grid(world(), random_spec(random, D3Q27, 20));
    const Field<double> u = patterned<double>("u", grid);
    SerialField<double> terms(grid);
    terms.sweep(WildTerm{}, terms);
    ExactSum expected;
    for (const Cell cell : cells_of(grid.domain())) expected.add(terms.at(cell));
    EXPECT_EQ(reduce(op::sum, WildTerm{}, u), expected.value()) << trial;
  }
}

TEST(Reduce, ASumKeepsSmallTermsBesideLargeOnesThatCancel) {
  const Grid grid(world(), {.cells = {300, 200}, .stencil = D2Q5});
  const Field<double> u("u", grid);
  fill(u, OneOddCell<double>{{299, 199}, -59999 * 0x1p30 + 0x1p-7, 0x1p30});
  EXPECT_EQ(reduce(op::sum, u), 0x1p-7);
}

template <class T>
void expect_serial_results() {
  const Field<T> field = patterned<T>("u", small_grid());
  std::vector<T> values;
  std::uint64_t wrapping_sum = 0;
  for (const Cell cell : cells_of(field.grid().domain())) {
    values.push_back(pattern<T>(cell));
    if constexpr (std::integral<T>) wrapping_sum += pattern<T>(cell);
  }
  EXPECT_EQ(reduce(op::min, field), *std::ranges::min_element(std::as_const(values)));
  EXPECT_EQ(reduce(op::max, field), *std::ranges::max_element(std::as_const(values)));
  if constexpr (std::integral<T>) {
    EXPECT_EQ(static_cast<std::uint64_t>(reduce(op::sum, field)), wrapping_sum);
  }
}

TEST(Reduce, EveryValueTypeMatchesASerialLoop) {
  expect_serial_results<double>();
  expect_serial_results<float>();
  expect_serial_results<std::uint8_t>();
  expect_serial_results<int>();
  expect_serial_results<std::uint64_t>();
  expect_serial_results<bool>();
}

TEST(Reduce, OneCellDecidesTheLogicalOperators) {
  const Field<bool> flags("flags", small_grid());
  for (const bool odd : {false, true}) {
    for (const bool usual : {false, true}) {
      fill(flags, OneOddCell<bool>{{52, 46}, odd, usual});
      EXPECT_EQ(reduce(op::logical_and, flags), odd && usual);
      EXPECT_EQ(reduce(op::logical_or, flags), odd || usual);
    }
  }
}

TEST(Reduce, OneNanOrInfinityShowsOnAllRanks) {
  const Field<double> u("u", small_grid());
  for (const double nan : {std::nan(""), -std::nan("")}) {
    fill(u, OneOddCell<double>{{30, 40}, nan, -1});
    EXPECT_TRUE(std::isnan(reduce(op::sum, u)));
    EXPECT_TRUE(std::isnan(reduce(op::min, u)));
    EXPECT_TRUE(std::isnan(reduce(op::max, u)));
  }
  fill(u, OneOddCell<double>{{30, 40}, -HUGE_VAL, -1});
  EXPECT_EQ(reduce(op::sum, u), -HUGE_VAL);
  EXPECT_EQ(reduce(op::min, u), -HUGE_VAL);
  EXPECT_EQ(reduce(op::max, u), -1);
}

TEST(Reduce, OverAFaceThatMostRanksDoNotTouch) {
  const Grid grid = small_grid();
  const Box face = grid.owned_along(Face::y_max);
  EXPECT_EQ(reduce_cells(op::sum, grid.comm(), face, ColumnOfCell{}), 52 * 53 / 2);
  EXPECT_EQ(reduce_cells(op::max, grid.comm(), face, ColumnOfCell{}), 52);
}

TEST(Reduce, SeveralExactSumsInOnePass) {
  const Grid grid = small_grid();
  const auto sums = reduce_cells(op::sum, grid.comm(), grid.owned(), ThreeTerms{});
  EXPECT_EQ(sums[0], 53 * 47);
  EXPECT_EQ(sums[1], (26 * 53) * (23 * 47));
  EXPECT_EQ(sums[2], 0.5 * 51 * 47);
}

#ifdef __SSE2__
TEST(Reduce, SumsStayExactInAProgramThatIsLinkedWithFastMath) {
  if (detail::on_gpu && !detail::has_device_memory)
    GTEST_SKIP() << "a real GPU ignores these flags";
  const Field<double> u("u", small_grid());
  fill(u, std::bit_cast<double>(std::int64_t{3}));
  constexpr unsigned flush_to_zero = 0x8040;  // as such a program sets it when it starts
  const unsigned usual = _mm_getcsr();
  _mm_setcsr(usual | flush_to_zero);
  const double sum = reduce(op::sum, u);
  EXPECT_EQ(_mm_getcsr() & flush_to_zero, flush_to_zero);
  _mm_setcsr(usual);
  EXPECT_EQ(std::bit_cast<std::int64_t>(sum), 3 * u.grid().domain().size());
}
#endif

TEST(Rows, TheHooksEncloseEachCellOfARowOfAnyLength) {
  const Grid grid(world(), {.cells = {53, 9}, .stencil = D2Q5, .dims = {1, world().size()}});
  for (const int length : {2, 15, 16, 17, 48, 50}) {
    const Field<float> u("u", grid);
    for_each_cell_in_rows<float>("rows", grid.owned().with_range(0, 3, 3 + length),
                                 RowWork{u.view(), length});
    std::vector<float> expected(53);
    std::fill_n(expected.begin() + 3, length, 1);
    expected[3] = 3;
    expected[2 + length] = 31;
    for (const int y : {0, 4, 8})
      EXPECT_EQ(gather(u, grid.domain().with_range(1, y, y + 1)), expected) << length;
  }
}

TEST(Reduce, RefusesAFieldOfSeveralComponentsWithoutAKernel) {
  const Field<double> pair("pair", small_grid(), {.components = 2});
  EXPECT_THAT([&] { reduce(op::sum, pair); }, is_refused("'pair' has 2 components"));
}

}  // namespace
}  // namespace cartwright::testing
