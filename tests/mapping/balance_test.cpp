#include <cartwright/mapping/balance.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cartwright::testing {
namespace {

/// A weight for each place in the unit cube.
using Pattern = float (*)(double x, double y, double z);

float corner_box(double x, double y, double z) { return x < 0.5 && y < 0.6 && z < 0.5 ? 1 : 0; }
float corner_ball(double x, double y, double z) { return x * x + y * y + z * z < 0.5 ? 1 : 0; }
float porous_corner(double x, double y, double z) {
  const double wave = std::sin(90 * x + 3 * std::sin(40 * y)) + std::sin(77 * y + 9 * z * x);
  return wave > 0.5 ? corner_box(x, y, z) : 0;
}
float ramp(double x, double /*y*/, double /*z*/) { return static_cast<float>(0.05 + 0.75 * x); }
float uniform(double /*x*/, double /*y*/, double /*z*/) { return 0.3F; }

Machine node_of(int ranks) { return Machine::parse("1x" + std::to_string(ranks)); }

struct WeighedGrid {
  WeighedGrid(std::vector<int> counts, Pattern pattern) : cells(std::move(counts)) {
    std::ranges::copy(cells, weights.extents.begin());
    const auto [nx, ny, nz] = weights.extents;
    for (int z = 0; z < nz; ++z) {
      for (int y = 0; y < ny; ++y) {
        for (int x = 0; x < nx; ++x)
          weights.values.push_back(pattern(1.0 * x / nx, 1.0 * y / ny, 1.0 * z / nz));
      }
    }
    weigh();
  }

  void weigh() { work = work_sums(cells, weights, std::ranges::max(weights.values)); }

  [[nodiscard]] CutRequest request() const {
    return {cells, von_neumann(static_cast<int>(cells.size()))};
  }

  /// By a plain loop over the cells.
  [[nodiscard]] double imbalance_of(const Decomposition& blocks) const {
    std::array<std::vector<int>, 3> positions{{{0}, {0}, {0}}};
    for (int axis = 0; axis < std::ssize(cells); ++axis) {
      positions[axis].clear();
      for (int coord = 0; coord < blocks.naming().dims()[axis]; ++coord) {
        positions[axis].insert(positions[axis].end(), blocks.block_extent(axis, coord),
                               coord * blocks.naming().stride(axis));
      }
    }
    std::vector<double> sums(blocks.naming().size());
    const float* weight = weights.values.data();
    for (const int z : positions[2]) {
      for (const int y : positions[1]) {
        for (const int x : positions[0]) sums[x + y + z] += *weight++;
      }
    }
    return std::ranges::max(sums) * blocks.naming().size() / std::reduce(sums.begin(), sums.end());
  }

  std::vector<int> cells;
  CellWeights weights;
  WorkSums work;
};

// A prime number of ranks can only take slabs, so the work has enough layers for 61 of them.
TEST(Cuts, TheBusiestOfUpTo64RanksIsNearTheMean) {
  for (const std::vector<int>& cells : {std::vector{120, 1000}, {16, 20, 1000}}) {
    for (const Pattern pattern : {corner_box, corner_ball, porous_corner, ramp}) {
      const WeighedGrid grid(cells, pattern);
      for (int ranks = 2; ranks <= 64; ++ranks) {
        CutRequest request = grid.request();
        request.halos = ranks % 4 < 2 ? Halos::whole : Halos::where_work;
        const Balance found = balance(request, node_of(ranks), grid.work);
        EXPECT_LE(found.imbalance, 1.15) << ranks << " ranks in " << cells.size() << "-D";
        EXPECT_NEAR(found.imbalance, grid.imbalance_of(found.blocks), 1e-8);
      }
    }
  }
}

TEST(Cuts, NoOtherCutsOfALineAreBetter) {
  Random random(3);
  for (int trial = 0; trial < 100; ++trial) {
    WeighedGrid line({random.between(8, 30)}, uniform);
    for (float& weight : line.weights.values) weight = random.one_of({0.F, 1.F, 3.F, 20.F});
    line.weights.values[0] = 5;
    line.weigh();
    CutRequest request = line.request();
    request.stencil = Stencil{{0}};
    double best = HUGE_VAL;
    for (int first = 1; first < line.cells[0]; ++first) {
      for (int second = first + 1; second < line.cells[0]; ++second) {
        best = std::min(best,
                        line.imbalance_of({line.cells, CartesianNaming({3}), {{first, second}}}));
      }
    }
    const Balance found = balance(request, node_of(3), line.work);
    if (!found.blocks.is_even()) {
      EXPECT_NEAR(found.imbalance, best, 1e-9);
    } else if (line.cells[0] % 3 == 0) {
      EXPECT_LE(found.imbalance, 1.04 * best);
    }
  }
}

// Both profiles are flat, and would give two of the four blocks everything.
TEST(Cuts, TheAxesAreCutWithRegardToEachOther) {
  const WeighedGrid grid(
      {100, 100}, [](double x, double y, double) { return (x < 0.5) == (y < 0.5) ? 1.F : 0.F; });
  EXPECT_LE(balance(grid.request(), node_of(4), grid.work).imbalance, 1.001);

  const WeighedGrid wedge({300, 300}, [](double x, double y, double) { return x < y ? 1.F : 0.F; });
  CutRequest request = wedge.request();
  request.dims = {2, 2};
  // The profiles give 1.31, where neither cut gains alone. The best is at 0.2265 and 0.7735.
  EXPECT_NEAR(balance(request, node_of(4), wedge.work).imbalance, 1.197, 0.02);
}

TEST(Cuts, WorkThatIsNearlyUniformGetsEvenCuts) {
  Random random(4);
  for (const std::vector<int>& cells : {std::vector{13, 10, 9}, {301, 47}, {97}}) {
    WeighedGrid grid(cells, uniform);
    for (float& weight : grid.weights.values) weight *= static_cast<float>(random.uniform(1, 1.03));
    grid.weigh();
    for (const char* nodes : {"1x2", "1x7", "3x4", "2x4+1x10"}) {
      const Machine machine = Machine::parse(nodes);
      EXPECT_EQ(balance(grid.request(), machine, grid.work).blocks,
                decompose(cells, grid.request().stencil, machine));
    }
  }
}

TEST(Cuts, BlocksStayThickerThanTheStencilReaches) {
  WeighedGrid grid({60, 60}, [](double x, double y, double) { return x + y < 0.2 ? 9.F : 0.01F; });
  for (int ranks = 2; ranks <= 15; ++ranks) {
    const Decomposition blocks =
        balance({grid.cells, moore(2, 3)}, node_of(ranks), grid.work).blocks;
    EXPECT_FALSE(blocks.is_even()) << ranks;
    EXPECT_GE(std::min(blocks.thinnest(0), blocks.thinnest(1)), 4) << ranks;
  }
}

TEST(Cuts, AnEmptyGapIsCutWhereTheMemoryIsSharedBest) {
  const WeighedGrid line({90},
                         [](double x, double, double) { return x < 0.2 || x >= 0.9 ? 1.F : 0.F; });
  EXPECT_THAT(balance(line.request(), node_of(3), line.work).blocks.cuts()[0], ElementsAre(9, 60));
}

// The work lies in two columns, and nothing crosses the gap between them.
TEST(Cuts, OnlyTheBytesThatCrossChooseTheProcessGrid) {
  const WeighedGrid grid({200, 200}, [](double x, double y, double) {
    return y < 0.4 && (x < 0.2 || x >= 0.8) ? 1.F : 0.F;
  });
  CutRequest request = grid.request();
  const Machine machine = Machine::parse("2x1");
  EXPECT_THAT(balance(request, machine, grid.work).blocks.naming().dims(), ElementsAre(1, 2));
  request.halos = Halos::where_work;
  const Balance found = balance(request, machine, grid.work);
  EXPECT_THAT(found.blocks.naming().dims(), ElementsAre(2, 1));
  EXPECT_DOUBLE_EQ(found.imbalance, 1);
}

TEST(Cuts, ThousandsOfRanksAskForFewSums) {
  const WeighedGrid grid({2000, 2000}, porous_corner);
  std::size_t questions = 0;
  std::size_t longest = 0;
  const WorkSums counted = [&](const Cuts& cuts, Tally tally) {
    std::vector<std::int64_t> sums = grid.work(cuts, tally);
    ++questions;
    longest = std::max(longest, sums.size());
    return sums;
  };
  const Balance found = balance(grid.request(), node_of(2304), counted);
  EXPECT_NEAR(found.imbalance, grid.imbalance_of(found.blocks), 1e-8);
  EXPECT_LT(found.imbalance, 3);  // even cuts give 10
  EXPECT_LE(questions, 200);
  EXPECT_LE(longest, 1 << 16);
}

// One halo of each direction is empty, which says nothing of the others.
TEST(Cuts, PlacementsForGridsGoByTheTypicalHalo) {
  const Decomposition blocks({80, 8000}, CartesianNaming({8, 8}));
  const ProcessGraph whole(blocks, D2Q5, 8);
  std::vector<double> shares(std::size_t{64} * 4, 1);
  std::fill_n(shares.begin(), 4, 0);
  const Machine machine = Machine::parse("8x8");
  for (const char* method : {"tiles", "kdtree", "hyperplane"}) {
    EXPECT_LE(place(whole.thinned(shares), machine, method).cost.j_sum,
              place(whole, machine, method).cost.j_sum)
        << method;
  }
}

TEST(Cuts, GivenCutsSetTheProcessGridOrAreRefused) {
  const auto with = [](const Cuts& cuts, int ranks, const std::vector<int>& dims = {}) {
    return [=] {
      return balance({.cells = {20, 10}, .stencil = moore(2, 2), .dims = dims, .cuts = cuts},
                     node_of(ranks));
    };
  };
  EXPECT_THAT(with({{2, 5}, {}}, 3)().blocks.naming().dims(), ElementsAre(3, 1));
  EXPECT_DOUBLE_EQ(with({{2, 5}, {}}, 3)().imbalance, 2.25);
  EXPECT_EQ(with({{2, 5}, {}}, 6, {3, 2})().blocks.cuts(), (Cuts{{2, 5}, {5}}));
  EXPECT_THAT(with({{2, 5}, {}}, 4), is_refused("make 3x1 blocks", "has 4 ranks", "run it on 3"));
  EXPECT_THAT(with({{2, 5}}, 3), is_refused("1 lists of cuts for 2 axes"));
  EXPECT_THAT(with({{5, 2}, {}}, 3), is_refused("[5, 2] do not fit x", "rising"));
  EXPECT_THAT(with({{}, {10}}, 2), is_refused("[10] do not fit y", "from 1 to 9"));
  EXPECT_THAT(with({{2, 3}, {}}, 3), is_refused("1 thick", "reaches 2"));
  EXPECT_THAT(with({{2, 5}, {}}, 4, {2, 2}), is_refused("in 2 blocks; give 1"));
}

}  // namespace
}  // namespace cartwright::testing
