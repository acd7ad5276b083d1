#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/process_grid.hpp>

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace cartwright::testing {
namespace {

std::int64_t exhaustive_optimum(const ProcessGraph& graph, const std::vector<int>& sizes) {
  std::vector<int> node_of;
  for (int node = 0; node < std::ssize(sizes); ++node)
    node_of.insert(node_of.end(), sizes[node], node);
  std::int64_t least = placement_cost(graph, node_of).j_sum;
  while (std::ranges::next_permutation(node_of).found)
    least = std::min(least, placement_cost(graph, node_of).j_sum);
  return least;
}

TEST(LowerBound, NeverExceedsTheExhaustiveOptimum) {
  Random random(11);
  constexpr int trials = 300;
  int tight = 0;
  int solved = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const int dimension = random.between(1, 3);
    const int ranks = std::array{6, 8, 9, 10, 12}[random.between(0, 4)];
    const CartesianNaming naming(random.dims(dimension, ranks), random.coins(dimension));
    const Stencil stencil = trial % 3 == 0   ? von_neumann(dimension)
                            : trial % 3 == 1 ? moore(dimension)
                                             : random.stencil(dimension, 2);
    std::vector<int> cells = naming.dims();
    for (int& extent : cells) extent = extent * random.between(2, 9) + random.between(0, 2);
    const ProcessGraph graph =
        random.coin() ? ProcessGraph(naming, stencil) : ProcessGraph({cells, naming}, stencil, 8);

    const int nodes = random.between(2, 3);
    std::vector<Location> locations(ranks);
    for (int rank = 0; rank < ranks; ++rank)
      locations[rank].node = rank < nodes ? rank : random.between(0, nodes - 1);
    const Machine machine(locations);

    const std::int64_t optimum = exhaustive_optimum(graph, machine.node_sizes());
    const std::int64_t bound = j_sum_lower_bound(graph, machine.node_sizes());
    EXPECT_LE(bound, optimum) << trial;
    tight += bound == optimum && bound > 0 ? 1 : 0;
    solved += place(graph, machine).cost.j_sum == optimum ? 1 : 0;
  }
  EXPECT_GT(tight, trials / 10);
  EXPECT_GT(solved, trials * 97 / 100);
}

TEST(LowerBound, IsTheIsoperimetricOneForNearestNeighbors) {
  const auto bound = [](const std::vector<int>& dims, int nodes) {
    const CartesianNaming naming(dims);
    return j_sum_lower_bound(ProcessGraph(naming, von_neumann(naming.dimension())),
                             std::vector(nodes, 48));
  };
  // 48 cells expose at least 28 faces in a plane and 80 in space, less the grid's own surface.
  EXPECT_EQ(bound({50, 48}, 50), 50 * 28 - 2 * (50 + 48));
  EXPECT_EQ(bound({20, 12, 10}, 50), 50 * 80 - 2 * (120 + 200 + 240));
}

}  // namespace
}  // namespace cartwright::testing
