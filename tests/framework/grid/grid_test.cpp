#include <cartwright/grid/grid.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/grid/random_grid.hpp"

namespace cartwright::testing {
namespace {

TEST(Grid, EachCellHasOneOwnerAndCoreAndShellTileTheBlock) {
  const DeclaredNodes nodes;
  Random random(20);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const Grid grid(world(), random_spec(random, random.stencil(1 + trial % 3, 2), 4));
    std::vector<Box> boxes = grid.shell();
    boxes.push_back(grid.core());
    std::vector<int> owners;
    int misplaced = 0;
    for (const Cell cell : cells_of(grid.domain())) {
      owners.push_back(grid.owned().contains(cell) ? 1 : 0);
      const auto holds = [&](const Box& box) { return box.contains(cell); };
      misplaced += std::ranges::count_if(boxes, holds) != owners.back();
    }
    EXPECT_EQ(misplaced, 0);
    MPI_Allreduce(MPI_IN_PLACE, owners.data(), static_cast<int>(owners.size()), MPI_INT, MPI_SUM,
                  grid.comm().handle());
    EXPECT_THAT(owners, Each(1));
    for (const Face face : grid.walls()) {
      EXPECT_EQ(grid.comm().allreduce(grid.owned_along(face).size(), op::sum),
                grid.domain().size() / grid.domain().extent(axis_of(face)));
    }
  }
}

TEST(Grid, TheCoreIsAllThatReadsNothingFromOtherRanks) {
  Random random(21);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const Grid grid(world(), random_spec(random, random.stencil(1 + trial % 3, 2), 4));
    const Box owned = grid.owned();
    const auto is_local = [&](Cell cell) {
      for (int axis = 0; axis < 3; ++axis) {
        const int size = grid.domain().end[axis];
        const int at = grid.is_periodic(axis) ? (cell[axis] + 2 * size) % size
                                              : std::clamp(cell[axis], 0, size - 1);
        if (at < owned.begin[axis] || at >= owned.end[axis]) return false;
      }
      return true;
    };
    int wrong = 0;
    for (const Cell cell : cells_of(owned)) {
      const auto reads_locally = [&](const Offset& offset) {
        return is_local(moved(cell, offset));
      };
      wrong += grid.core().contains(cell) !=
               std::ranges::all_of(grid.stencil().offsets(), reads_locally);
    }
    EXPECT_EQ(wrong, 0);
  }
}

TEST(Grid, KnowsItsGeometryAndWalls) {
  const Grid grid(world(), {.cells = {32, 8},
                            .stencil = D2Q5,
                            .periodic = {true, false},
                            .size = {8, 4},
                            .origin = {1, 2}});
  EXPECT_EQ(grid.geometry().center({0, 7, 0}), (Point{1.125, 5.75, 0}));
  EXPECT_EQ(grid.geometry().cell_volume(), 0.125);
  EXPECT_EQ(grid.geometry().coordinate_of(Face::y_max), 6);
  EXPECT_THAT(grid.walls(), ElementsAre(Face::y_min, Face::y_max));
  EXPECT_EQ(grid.neighbors().base().handle(), grid.comm().handle());
  EXPECT_EQ(grid.neighbors().topology(), Topology::graph);
}

TEST(Grid, TheMappingMovesBlocksBetweenProcesses) {
  if (world().size() != 4 && world().size() != 8) GTEST_SKIP() << "needs two even nodes";
  const DeclaredNodes nodes;
  const auto moved_ranks = [](const char* mapping) {
    // A cut across x is far longer than one across y.
    const Grid grid(
        world(),
        {.cells = {8, 800}, .stencil = D2Q5, .dims = {world().size() / 2, 2}, .mapping = mapping});
    return world().allreduce(grid.comm().rank() != world().rank() ? 1 : 0, op::sum);
  };
  EXPECT_EQ(moved_ranks("none"), 0);
  EXPECT_EQ(moved_ranks("blocked"), 0);
  EXPECT_GT(moved_ranks("best"), 0);
}

TEST(Grid, RefusalsNameTheSettingAtFault) {
  const auto blamed = [](const GridSpec& spec) {
    return refusal_of([&] { Grid(world(), spec); }).setting();
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(blamed({.cells = {8, 8, 8, 8}, .stencil = moore(4)}), "cells");
  EXPECT_EQ(blamed({.cells = {-8}, .stencil = D1Q3}), "cells");
  EXPECT_EQ(blamed({.cells = {1}, .stencil = moore(1, 2)}), "cells");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D2Q5}), "stencil");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .size = {0}}), "size");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .size = {nan}}), "size");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .size = {1, 1}}), "size");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .origin = {HUGE_VAL}}), "origin");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .dims = {99}}), "dims");
  EXPECT_EQ(blamed({.cells = {8}, .stencil = D1Q3, .mapping = "magic"}), "mapping");
}

TEST(Grid, AHaloWiderThanABlockIsRefusedWithARankCountThatWorks) {
  if (world().size() == 1) GTEST_SKIP() << "one rank works";
  EXPECT_THAT([] { Grid(world(), {.cells = {3, 3}, .stencil = moore(2, 2)}); },
              is_refused("use 1 rank"));
}

TEST(Field, OneTooLargeForMemoryIsSizedSanelyAndRefused) {
  const Grid large(world(), {.cells = {2048, 2048, 2048}, .stencil = D3Q7});
  EXPECT_EQ(large.domain().size(), 8589934592);
  EXPECT_NEAR(Field<double>::bytes_per_rank(large) * world().size() / 8589934592, 8.1, 0.1);

  const Grid huge(world(), {.cells = {1 << 16, 1 << 16, 1 << 16}, .stencil = D3Q7});
  EXPECT_THAT([&] { Field<double>("u", huge); }, is_refused("'u'", "cells", "use "));
}

TEST(Field, StartsAtZeroAndCopiesShareItsValues) {
  const Grid grid(world(), {.cells = {7, 9}, .stencil = Stencil{{2, 0}}});
  const Field<int> field("n", grid, {.components = 2});
  EXPECT_EQ(field.ghost_depth(0), 2);
  EXPECT_EQ(field.ghost_depth(1), 0);
  EXPECT_THAT(gather(field, grid.domain(), 1), Each(0));
  fill(Field<int>(field), 5);
  for (const int component : {0, 1}) EXPECT_THAT(gather(field, grid.domain(), component), Each(5));
}

TEST(Grid, RanksThatGiveDifferentOnesAreRefused) {
  if (world().size() == 1) GTEST_SKIP();
  const int more = is_last() ? 3 : 0;
  EXPECT_THAT([&] { Grid(world(), {.cells = {40 + more}, .stencil = D1Q3}); },
              is_refused("cells [40]", "cells [43]"));
  EXPECT_THAT([&] { Grid(world(), {.cells = {40}, .stencil = D1Q3, .size = {1.0 + more}}); },
              is_refused("size [4]"));
}

TEST(Field, ItsKokkosViewHoldsTheOwnedCells) {
  const Grid grid(world(), {.cells = {9, 8, 7}, .stencil = D3Q7});
  const Field<float> field = patterned<float>("u", grid, 2);
  const Cell low = grid.owned().begin;
  const auto view = field.kokkos_view();
  const Kokkos::View<float****> packed("packed", view.extent(0), view.extent(1), view.extent(2), 2);
  Kokkos::deep_copy(packed, view);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packed);
  EXPECT_EQ(view.size(), 2 * grid.owned().size());
  for (const Cell c : cells_of(grid.owned())) {
    ASSERT_EQ(host(c.x - low.x, c.y - low.y, c.z - low.z, 1), pattern<float>(c, 1));
  }
}

TEST(Field, RefusalsSayWhatIsWrong) {
  const Grid grid(world(), {.cells = {8, 8}, .stencil = D2Q5, .periodic = {true, false}});
  const Field<double> u("u", grid);
  EXPECT_THAT([&] { Field<int>("n", grid, {.components = 0}); }, is_refused("not 0"));
  EXPECT_THAT([&] { Field<int>("n", grid, {.ghost_depth = -1}); }, is_refused("and -1"));
  EXPECT_THAT([&] { u.set_boundary(Face::x_max, Mirror{}); }, is_refused("x_max", "periodic"));
  EXPECT_THAT([&] { u.set_boundary(Face::z_min, Mirror{}); }, is_refused("z_min", "lacks"));
  EXPECT_THAT([&] { gather(u, std::vector<Cell>{{8, 0, 0}}); }, is_refused("(8, 0, 0)", "8x8"));
  EXPECT_THAT([&] { gather(u, grid.domain(), 1); }, is_refused("not 1"));
  EXPECT_THAT(gather(u, Box{}), IsEmpty());
}

}  // namespace
}  // namespace cartwright::testing
