#include <cartwright/grid/balance.hpp>
#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/memory.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

/// Rough, and nothing outside a box in the lowest corner.
struct CornerWork {
  KOKKOS_INLINE_FUNCTION float operator()(Cell cell) const {
    if (cell.x >= 20 || cell.y >= 48 || cell.z >= 9) return 0;
    return 0.1F * static_cast<float>((cell.x * 7 + cell.y * 3 + cell.z * 5) % 11);
  }
};

struct OneOddCell {
  float odd;
  float others;

  KOKKOS_INLINE_FUNCTION float operator()(Cell cell) const {
    return cell.x == 40 && cell.y == 90 && cell.z == 3 ? odd : others;
  }
};

GridSpec plain_spec() { return {.cells = {44, 96, 20}, .stencil = D3Q19}; }

template <class Work>
Field<float> field_of(const Grid& grid, const Work& work) {
  const Field<float> field("work", grid);
  fill(field, work);
  return field;
}

template <class Work>
Grid weighed_by(const Work& work) {
  GridSpec spec = plain_spec();
  spec.weights = work;
  return {world(), spec};
}

double counted_imbalance(const Grid& grid) {
  double own = 0;
  for (const Cell cell : cells_of(grid.owned())) own += CornerWork{}(cell);
  return grid.comm().allreduce(own, op::max) * grid.comm().size() /
         grid.comm().allreduce(own, op::sum);
}

TEST(Balance, WeightsInACornerAreSharedOut) {
  const DeclaredNodes nodes;
  const Grid grid = weighed_by(CornerWork{});
  EXPECT_NEAR(grid.imbalance(), counted_imbalance(grid), 1e-9);
  EXPECT_LE(grid.imbalance(), 1.15);
}

TEST(Balance, TheCutsDoNotDependOnWhoHoldsTheWeights) {
  const Decomposition expected = weighed_by(CornerWork{}).decomposition();
  Random random(1);
  for (int trial = 0; trial < 4; ++trial) {
    GridSpec other = plain_spec();
    other.dims = random.dims(3, world().size());
    other.cuts = random_cuts(random, other.cells, other.dims, {1, 1, 1});
    const Grid held(world().split(0, -world().rank()), other);
    EXPECT_EQ(balanced(world(), plain_spec(), field_of(held, CornerWork{})).decomposition(),
              expected);
  }
}

TEST(Balance, GivenDimsAndCutsAreKeptAndWeighed) {
  const Field<float> work = field_of(Grid(world(), plain_spec()), CornerWork{});
  GridSpec spec = plain_spec();
  spec.dims = {world().size(), 1, 1};
  const Grid slabs = balanced(world(), spec, work);
  EXPECT_EQ(slabs.decomposition().naming().dims(), spec.dims);
  EXPECT_EQ(slabs.decomposition().is_even(), world().size() == 1);

  spec.dims = {};
  spec.cuts = work.grid().decomposition().cuts();
  const Grid even = balanced(world(), spec, work);
  EXPECT_EQ(even.decomposition(), work.grid().decomposition());
  EXPECT_NEAR(even.imbalance(), counted_imbalance(even), 1e-9);
  EXPECT_NEAR(imbalance(work), counted_imbalance(even), 1e-9);
}

TEST(Balance, ARunningGridIsCutAnewAndKeepsAllElse) {
  GridSpec spec = plain_spec();
  spec.periodic = {false, true, false};
  spec.size = {1, 2, 3};
  const Field<float> before = field_of(Grid(world(), spec), CornerWork{});
  const Grid grid = balanced(before);
  EXPECT_LE(counted_imbalance(grid), 1.15);
  EXPECT_TRUE(grid.is_periodic(1));
  EXPECT_EQ(grid.geometry().size, (Point{1, 2, 3}));
  const Field<float> after("work", grid);
  redistribute(before, after);
  const Box sample{{0, 0, 7}, {44, 96, 8}};
  EXPECT_EQ(gather(after, sample), gather(before, sample));
}

TEST(Balance, CellsWithoutWorkAddNoBytesWhereTheyAreNotSent) {
  if (world().size() == 1) return;
  const DeclaredNodes nodes(std::to_string(world().size()) + "x1");
  const Communicator& comm = world();
  GridSpec spec{.cells = {44, 96, 20}, .stencil = D3Q7, .dims = {1, world().size(), 1}};
  const Field<float> work = field_of(Grid(comm, spec), CornerWork{});
  const Grid grid = balanced(comm, spec, work, Halos::where_work);
  std::int64_t bytes = 0;
  for (const int cut : grid.decomposition().cuts()[1]) {
    for (const Cell cell : cells_of(grid.domain().with_range(1, cut - 1, cut + 1)))
      bytes += CornerWork{}(cell) > 0 ? 8 : 0;
  }
  EXPECT_EQ(grid.comm().placement()->cost.j_sum, bytes);
  EXPECT_EQ(balanced(comm, spec, work).comm().placement()->cost.j_sum,
            (world().size() - 1) * 2 * 44 * 20 * 8);
}

TEST(Balance, ANodeNeedsOnlyTheMemoryOfItsOwnBlocks) {
  if (detail::on_gpu) return;
  GridSpec spec{.cells = {100'000}, .stencil = D1Q3, .cuts = {{}}};
  for (int cut = 1; cut < world().size(); ++cut) spec.cuts[0].push_back(cut);
  const Grid grid(world(), spec);
  const double free = world().allreduce(available_memory(), op::min);
  EXPECT_NO_THROW(grid.require_memory(0.6 * free, "it"));
  EXPECT_THAT([&] { grid.require_memory(3 * free, "it"); }, is_refused("use more nodes"));
}

TEST(Balance, BadWeightsAreRefusedOnAllRanks) {
  const Grid plain(world(), plain_spec());
  const auto expect_refusal = [&](OneOddCell work, const char* message) {
    const Field<float> field = field_of(plain, work);
    EXPECT_THAT([&] { weighed_by(work); }, is_refused(message));
    EXPECT_THAT([&] { balanced(field); }, is_refused(message));
    EXPECT_THAT([&] { imbalance(field); }, is_refused(message));
  };
  expect_refusal({-2, 1}, "the cell (40, 90, 3) has the weight -2;");
  expect_refusal({NAN, 1}, "the cell (40, 90, 3) has the weight nan;");
  expect_refusal({HUGE_VALF, 1}, "the cell (40, 90, 3) has the weight inf;");
  expect_refusal({0, 0}, "the weights of all cells are 0");

  const Field<float> work = field_of(plain, CornerWork{});
  GridSpec other = plain_spec();
  other.dims = {world().size() + 1, 1, 1};
  EXPECT_THAT([&] { balanced(world(), other, work); }, is_refused("would work"));
  other.cells[2] = 21;
  EXPECT_THAT([&] { balanced(world(), other, work); }, is_refused("44x96x20", "44x96x21"));
  EXPECT_THAT([&] { balanced(Field<float>("flux", plain, {.components = 2})); },
              is_refused("'flux'", "one component"));
}

}  // namespace
}  // namespace cartwright::testing
