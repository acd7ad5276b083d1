#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/process_grid.hpp>

#include "mapping/baselines.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

#include <cmath>
#include <numeric>
#include <ostream>
#include <set>

namespace cartwright {

void PrintTo(const PlacementCost& cost, std::ostream* out) {
  *out << cost.j_sum << "/" << cost.j_max;
}

namespace testing {
namespace {

/// Nodes of equal or uneven sizes, with their ranks scattered.
Machine random_machine(Random& random, int ranks) {
  int nodes = random.between(1, std::min(ranks, 9));
  const bool equal = random.coin();
  while (equal && ranks % nodes != 0) --nodes;
  std::vector<Location> locations(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    locations[rank] = {.node = equal ? rank % nodes : random.between(1, nodes),
                       .package = random.between(-1, 1)};
  }
  return Machine(locations);
}

PlacementCost cost_of(const std::map<int, std::int64_t>& leaving) {
  PlacementCost cost;
  for (const auto& [node, weight] : leaving) {
    cost = {cost.j_sum + weight, std::max(cost.j_max, weight)};
  }
  return cost;
}

PlacementCost count_cut_edges(const CartesianNaming& naming, const Stencil& stencil,
                              const std::vector<int>& node_of) {
  std::map<int, std::int64_t> leaving;
  for (int from = 0; from < naming.size(); ++from) {
    for (const Offset& offset : stencil.offsets()) {
      const int to = naming.offset_rank(from, offset);
      if (to != no_rank && node_of[to] != node_of[from]) ++leaving[node_of[from]];
    }
  }
  return cost_of(leaving);
}

/// Visits every read of every cell. A block fetches each ghost cell once.
PlacementCost count_bytes_read(const Decomposition& blocks, const Stencil& stencil,
                               const std::vector<int>& node_of, int bytes_per_cell) {
  const CartesianNaming cells(blocks.cells(), blocks.naming().periods());
  const auto owner_of = [&](int cell) {
    Coords block(cells.dimension(), 0);
    for (int axis = 0; axis < cells.dimension(); ++axis) {
      while (blocks.block_begin(axis, block[axis] + 1) <= cells.coords(cell)[axis]) ++block[axis];
    }
    return blocks.naming().rank(block);
  };
  std::set<std::pair<int, Coords>> fetched;
  std::map<int, std::int64_t> leaving;
  for (int cell = 0; cell < cells.size(); ++cell) {
    const int reader = owner_of(cell);
    for (const Offset& offset : stencil.offsets()) {
      Coords ghost = cells.coords(cell);
      std::ranges::transform(ghost, offset, ghost.begin(), std::plus{});
      if (cells.rank(ghost) == no_rank) continue;
      const int sender = node_of[owner_of(cells.rank(ghost))];
      if (sender != node_of[reader] && fetched.emplace(reader, ghost).second) {
        leaving[sender] += bytes_per_cell;
      }
    }
  }
  return cost_of(leaving);
}

TEST(Placement, ReproducesThePublishedMethods) {
  const std::vector<Baseline> rows = read_baselines(CARTWRIGHT_BASELINES);
  ASSERT_EQ(rows.size(), 32);
  for (const Baseline& row : rows) {
    SCOPED_TRACE(row.label);
    for (const char* method : {"blocked", "nodecart", "hyperplane", "kdtree", "strips"}) {
      const auto published = row.costs.find(method == std::string("kdtree") ? "kd" : method);
      ASSERT_EQ(published != row.costs.end(),
                why_not_applicable(row.graph, row.machine, method).empty());
      if (published == row.costs.end()) continue;
      const Placement placement = place(row.graph, row.machine, method);
      EXPECT_EQ(placement.method, method);
      EXPECT_EQ(placement.cost, published->second) << method;
      EXPECT_EQ(placement.blocked_cost, row.costs.at("blocked"));
    }
  }
}

TEST(Placement, BestBeatsThePublishedFigures) {
  const std::vector<Baseline> rows = read_baselines(CARTWRIGHT_BASELINES);
  double log_ratios = 0;
  for (const Baseline& row : rows) {
    const std::int64_t ours = place(row.graph, row.machine, "best", Objective::sum).cost.j_sum;
    std::int64_t least = row.costs.at("blocked").j_sum;
    for (const auto& [method, cost] : row.costs) least = std::min(least, cost.j_sum);
    EXPECT_LE(ours, least) << row.label;
    EXPECT_LE(j_sum_lower_bound(row.graph, row.machine.node_sizes()), ours) << row.label;
    log_ratios += std::log(static_cast<double>(ours) / static_cast<double>(least));
  }
  EXPECT_LE(std::exp(log_ratios / static_cast<double>(rows.size())), 0.96);
}

TEST(Placement, TheObjectiveMaxRelievesTheBusiestNode) {
  const ProcessGraph graph(CartesianNaming({23, 17}), moore(2));
  const Machine machine = Machine::parse("6x30+5x24+7x13");
  const PlacementCost by_sum = place(graph, machine, "best", Objective::sum).cost;
  const PlacementCost by_max = place(graph, machine, "best", Objective::max).cost;
  EXPECT_LT(by_max.j_max, by_sum.j_max);
  EXPECT_LE(by_sum.j_sum, by_max.j_sum);
}

TEST(Placement, TheDefaultBeatsThePublishedFiguresForTheSumAndTheBusiestNodeTogether) {
  const std::vector<Baseline> rows = read_baselines(CARTWRIGHT_BASELINES);
  for (std::size_t i = 0; i < rows.size(); i += 4) {
    const auto& row = rows[i];
    const auto time = [&](const PlacementCost& cost) {
      return cost.j_sum + row.machine.nodes() * cost.j_max;
    };
    const PlacementCost ours = place(row.graph, row.machine).cost;
    for (const auto& [method, cost] : row.costs)
      EXPECT_LE(time(ours), time(cost)) << row.label << method;
  }
}

TEST(Placement, KeepsThePiecesOfAGraphWhole) {
  // Eleven rings of 10 on ten nodes of 11: ten stay whole and one is dealt out.
  const ProcessGraph rings(CartesianNaming({10, 11}, {true, true}), Stencil{{1, 0}});
  EXPECT_EQ(place(rings, Machine::parse("10x11"), "bands").cost.j_sum, 10);
  // The diagonals never change a position's color on the chessboard.
  const ProcessGraph colors(CartesianNaming({8, 8}), baseline_stencil("diagonal", 2));
  EXPECT_EQ(place(colors, Machine::parse("2x32"), "bands").cost.j_sum, 0);
}

TEST(Placement, EveryMethodUsesEachRankOnceAndReportsItsTrueCost) {
  Random random(5);
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const CartesianNaming naming = random.naming(4, trial % 10 == 0 ? 6 : 4);
    const Stencil stencil = random.stencil(naming.dimension(), 3);
    const Machine machine = random_machine(random, naming.size());
    const ProcessGraph graph(naming, stencil);
    const Placement best = place(graph, machine, "best", Objective::sum);
    std::vector<int> all_ranks(naming.size());
    std::iota(all_ranks.begin(), all_ranks.end(), 0);
    for (const std::string& method : placement_methods()) {
      if (!why_not_applicable(graph, machine, method).empty()) continue;
      const Placement placement = place(graph, machine, method, Objective::sum);
      ASSERT_TRUE(std::ranges::is_permutation(placement.rank_at, all_ranks)) << method;
      std::vector<int> filled(machine.nodes());
      for (int position = 0; position < naming.size(); ++position) {
        ASSERT_EQ(placement.node_of[position], machine.location(placement.rank_at[position]).node);
        ++filled[placement.node_of[position]];
      }
      EXPECT_EQ(filled, machine.node_sizes()) << method;
      EXPECT_EQ(placement.cost, count_cut_edges(naming, stencil, placement.node_of)) << method;
      EXPECT_LE(best.cost, placement.cost) << method;
    }
    EXPECT_EQ(best.rank_at, place(graph, machine, "best", Objective::sum).rank_at);
  }
}

TEST(Placement, BlockedGathersRanksThatWereDealtRoundRobin) {
  std::vector<Location> locations(6);
  for (int rank = 0; rank < 6; ++rank) locations[rank].node = rank % 2;
  const Placement placement =
      place(ProcessGraph(CartesianNaming({6}), D1Q3), Machine(locations), "blocked");
  EXPECT_THAT(placement.rank_at, ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_EQ(placement.cost, (PlacementCost{2, 1}));
}

TEST(Placement, CostInBytesIsWhatTheCatalogsStencilsRead) {
  Random random(6);
  const std::vector<Stencil> stencils{D1Q3,           D2Q5,  D2Q9,        D3Q7,
                                      D3Q19,          D3Q27, moore(2, 2), Stencil{{-2, 0}, {0, -1}},
                                      Stencil{{1, 1}}};
  for (int trial = 0; trial < 90; ++trial) {
    SCOPED_TRACE(trial);
    const Stencil& stencil = stencils[trial % stencils.size()];
    const int dimension = stencil.dimension();
    const CartesianNaming naming{random.list(dimension, 1, 3), random.coins(dimension)};
    const Decomposition blocks(random.list(dimension, 6, 11), naming);
    const std::vector<int> node_of = random.list(naming.size(), 0, 3);
    EXPECT_EQ(placement_cost(ProcessGraph(blocks, stencil, 12), node_of),
              count_bytes_read(blocks, stencil, node_of, 12));
  }
}

// What is sent is a box around the cells that are read.
TEST(Placement, CostInBytesCoversWhatAnyStencilReads) {
  Random random(7);
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const CartesianNaming naming = random.naming(3, 3);
    const Stencil stencil = random.stencil(naming.dimension(), 2, trial % 2 == 0 ? 1 : 6);
    const Decomposition blocks(random.list(naming.dimension(), 6, 9), naming);
    const std::vector<int> node_of = random.list(naming.size(), 0, 3);
    const PlacementCost cost = placement_cost(ProcessGraph(blocks, stencil, 1), node_of);
    const PlacementCost read = count_bytes_read(blocks, stencil, node_of, 1);
    EXPECT_GE(cost.j_sum, read.j_sum);
    if (stencil.size() == 1) {
      EXPECT_EQ(cost, read);
    }
  }
}

TEST(Placement, BestSavesAThirdOfTheBytesOnASquareGrid) {
  const Decomposition blocks({2400, 2400}, CartesianNaming({12, 8}));
  const Placement best = place(ProcessGraph(blocks, D2Q5, 8), Machine::parse("12x8"));
  EXPECT_EQ(best.blocked_cost.j_sum, 11 * 2 * 2400 * 8);
  EXPECT_LE(3 * best.cost.j_sum, 2 * best.blocked_cost.j_sum);
}

TEST(Placement, RefusesWhatDoesNotFit) {
  const ProcessGraph graph(CartesianNaming({3, 4}), D2Q5);
  const Machine machine = Machine::parse("3x4");
  EXPECT_EQ(place(graph, machine, " Hyperplane ").method, "hyperplane");
  EXPECT_THAT([&] { place(graph, machine, "magic"); }, is_refused("'magic'", "best", "blocked"));
  EXPECT_THAT([&] { place(graph, Machine::parse("2x4")); }, is_refused("12 positions", "8 ranks"));
  EXPECT_THAT([&] { placement_cost(graph, std::vector(11, 0)); }, is_refused("12 positions"));
  EXPECT_THAT([&] { placement_cost(graph, std::vector(12, -1)); }, is_refused("0 or more"));
  EXPECT_THAT([&] { ProcessGraph(graph.naming(), D3Q7); }, is_refused("3 entries", "2 axes"));
  EXPECT_THAT([&] { ProcessGraph(Decomposition({9, 9}, graph.naming()), D2Q5, 0); },
              is_refused("bytes, not 0"));
}

}  // namespace
}  // namespace testing
}  // namespace cartwright
