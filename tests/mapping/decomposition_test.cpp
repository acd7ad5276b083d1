#include <cartwright/mapping/process_grid.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

namespace cartwright::testing {
namespace {

std::vector<int> dims_for(const std::vector<int>& cells, const Stencil& stencil, int ranks) {
  return decompose(cells, stencil, ranks).naming().dims();
}

/// Whether any process grid leaves all blocks as thick as the stencil reaches.
bool can_be_cut(const std::vector<int>& cells, const Stencil& stencil, int ranks, int axis = 0) {
  if (axis == stencil.dimension()) return ranks == 1;
  for (int blocks = 1; blocks <= ranks; ++blocks) {
    const bool thick = blocks == 1 || cells[axis] / blocks >= std::max(1, stencil.radius(axis));
    if (ranks % blocks == 0 && thick && can_be_cut(cells, stencil, ranks / blocks, axis + 1)) {
      return true;
    }
  }
  return false;
}

TEST(Decomposition, DealsTheCellsOutWithLargerBlocksFirst) {
  for (int cells = 1; cells <= 20; ++cells) {
    for (int ranks = 1; ranks <= cells; ++ranks) {
      const Decomposition blocks({cells}, CartesianNaming({ranks}));
      std::vector<int> dealt(ranks);
      for (int cell = 0; cell < cells; ++cell) ++dealt[cell % ranks];
      // Two laps below the grid and one above it continue it periodically.
      for (int coord = -2 * ranks, begin = -2 * cells; coord < 2 * ranks; ++coord) {
        const int extent = dealt[(coord + 2 * ranks) % ranks];
        ASSERT_EQ(blocks.block_begin(0, coord), begin);
        ASSERT_EQ(blocks.block_extent(0, coord), extent);
        begin += extent;
      }
      EXPECT_EQ(blocks.thinnest(0), dealt.back());
    }
  }
}

TEST(Decomposition, CountsBeyondTheRangeOfInt) {
  EXPECT_EQ(decompose({2048, 2048, 2048}, D3Q7, 4096).cell_count(), 8589934592);
}

TEST(Decompose, LeavesXUncutWhenThatCostsLittle) {
  EXPECT_THAT(dims_for({256, 256, 256}, D3Q7, 2), ElementsAre(1, 1, 2));
  EXPECT_THAT(dims_for({256, 256, 256}, D3Q7, 4), ElementsAre(1, 2, 2));
  EXPECT_THAT(dims_for({256, 256, 256}, D3Q7, 8), ElementsAre(1, 2, 4));
  EXPECT_THAT(dims_for({1000, 1000}, D2Q9, 2), ElementsAre(1, 2));
}

TEST(Decompose, FollowsTheGridsShapeAndTheStencil) {
  EXPECT_THAT(dims_for({10000, 10}, D2Q5, 4), ElementsAre(4, 1));
  EXPECT_THAT(dims_for({100, 100}, Stencil{{0, 1}, {0, -1}}, 4), ElementsAre(4, 1));
}

TEST(Decompose, WeightedDimsGiveThePapersExamples) {
  EXPECT_EQ(weighted_dims({1. / 6, 1. / 18}, std::vector{12}), (std::vector{2, 6}));
  EXPECT_EQ(weighted_dims({1. / 40, 1. / 240, 1. / 30}, std::vector{288}), (std::vector{4, 24, 3}));
  EXPECT_EQ(weighted_dims({1, 1}, std::vector{3, 8}), (std::vector{6, 4}));
}

TEST(Decompose, KnowingTheNodesSendsLessBetweenThem) {
  const std::vector<int> cells{600, 600, 600};
  const Machine machine = Machine::parse("27x8");
  const auto sent = [&](const Decomposition& blocks) {
    return place(ProcessGraph(blocks, D3Q7, 1), machine).cost.j_sum;
  };
  // One cube a node: six planes, crossed both ways.
  EXPECT_EQ(sent(decompose(cells, D3Q7, machine)), 12 * 600 * 600);
  EXPECT_GT(sent(decompose(cells, D3Q7, machine.ranks())), 12 * 600 * 600);
}

TEST(Decompose, AdvisesToLeaveOneOf97RanksIdle) {
  const auto advice_for = [](const char* nodes) {
    const Machine machine = Machine::parse(nodes);
    return advise_fewer_ranks(decompose({4096, 4096}, D2Q5, machine), D2Q5, machine);
  };
  EXPECT_EQ(advice_for("2x48+1x1").value_or(FewerRanks{}).ranks, 96);
  EXPECT_EQ(advice_for("1x97").value_or(FewerRanks{}).ranks, 96);
  EXPECT_FALSE(advice_for("2x48"));
  EXPECT_FALSE(advice_for("1x7"));
}

TEST(Decompose, TakesPrimeRankCounts) {
  EXPECT_THAT(dims_for({100, 100}, D2Q5, 31), ElementsAre(1, 31));
  EXPECT_THAT(dims_for({100, 6, 6}, D3Q7, 7), ElementsAre(7, 1, 1));
}

TEST(Decompose, SucceedsWheneverACutExistsAndOtherwiseNamesTheMostRanksThatWork) {
  Random random(8);
  int refusals = 0;
  for (int trial = 0; trial < 500; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = random.between(1, 3);
    const std::vector<int> cells = random.list(dimension, 1, 14);
    const Stencil stencil = random.stencil(dimension, 3);
    const std::vector<bool> periodic = random.coins(dimension);
    const int ranks = random.between(1, 24);
    int working = ranks;
    while (!can_be_cut(cells, stencil, working)) --working;
    if (working < ranks) {
      ++refusals;
      EXPECT_THAT([&] { decompose(cells, stencil, ranks, periodic); },
                  is_refused("use " + std::to_string(working) + " rank"));
    }
    const Decomposition blocks = decompose(cells, stencil, working, periodic);
    EXPECT_EQ(blocks.naming().size(), working);
    EXPECT_EQ(blocks.naming().periods(), periodic);
    for (int axis = 0; axis < dimension; ++axis) {
      EXPECT_GE(blocks.thinnest(axis), std::min(cells[axis], stencil.radius(axis)));
    }
  }
  EXPECT_GT(refusals, 50);
}

TEST(Decompose, KeepsAGivenProcessGridOrNamesOneThatWorks) {
  EXPECT_THAT(decompose({40, 40}, D2Q5, 4, {}, {4, 1}).naming().dims(), ElementsAre(4, 1));
  EXPECT_THAT([] { decompose({4, 40}, D2Q5, 4, {}, {3, 1}); },
              is_refused("needs 3 ranks", "1x4 would work"));
  EXPECT_THAT([] { decompose({4, 40}, moore(2, 2), 4, {}, {4, 1}); },
              is_refused("thinner", "1x4 would work"));
}

TEST(Decompose, RefusalsNameTheSettingAtFault) {
  const auto blamed = [](const std::vector<int>& cells, const std::vector<bool>& periodic = {},
                         const std::vector<int>& dims = {}) {
    return refusal_of([&] { decompose(cells, D2Q5, 4, periodic, dims); }).setting();
  };
  EXPECT_EQ(blamed({}), "cells");
  EXPECT_EQ(blamed({8, 0}), "cells");
  EXPECT_EQ(blamed({1, 3}), "cells");
  EXPECT_EQ(blamed({max_cells_per_axis + 1, 8}), "cells");
  EXPECT_EQ(blamed({max_cells_per_axis, max_cells_per_axis}), "cells");
  EXPECT_EQ(blamed({8, 8, 8}), "stencil");
  EXPECT_EQ(blamed({8, 8}, {true}), "periodic");
  EXPECT_EQ(blamed({8, 8}, {}, {4}), "dims");
  EXPECT_EQ(blamed({8, 8}, {}, {-2, -2}), "dims");
  EXPECT_THAT([] { decompose({8, 8}, D2Q5, 0); }, is_refused("not 0"));
}

}  // namespace
}  // namespace cartwright::testing
