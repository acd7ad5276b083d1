// Graphs of which no rank knows all its edges.

#include "support/mpi_test.hpp"

#include <array>

namespace cartwright::testing {
namespace {

using Edges = std::vector<GraphEdge>;

/// With loops and duplicates.
Edges random_edges(Random& random) {
  Edges edges(random.between(0, 3 * world().size()));
  for (GraphEdge& edge : edges)
    edge = {random.between(0, world().size() - 1), random.between(0, world().size() - 1),
            random.between(0, 99)};
  return edges;
}

std::vector<Neighbor> ends_at(const Edges& edges, int rank, bool outgoing, bool sorted) {
  std::vector<Neighbor> ends;
  for (const auto& [from, to, weight] : edges) {
    if ((outgoing ? from : to) == rank) ends.emplace_back(outgoing ? to : from, weight);
  }
  if (sorted) std::ranges::stable_sort(ends, {}, &Neighbor::rank);
  return ends;
}

/// As the MPI library has it.
void expect_graph(const Communicator& graph, const Edges& edges, bool sorted_in, bool sorted_out) {
  const std::array expected{ends_at(edges, graph.rank(), false, sorted_in),
                            ends_at(edges, graph.rank(), true, sorted_out)};
  std::array<int, 2> counts{};
  int is_weighted = 0;
  MPI_Dist_graph_neighbors_count(graph.handle(), counts.data(), &counts[1], &is_weighted);
  std::array ranks{std::vector<int>(counts[0] + 1), std::vector<int>(counts[1] + 1)};
  std::array weights = ranks;
  MPI_Dist_graph_neighbors(graph.handle(), counts[0], ranks[0].data(), weights[0].data(), counts[1],
                           ranks[1].data(), weights[1].data());
  for (const int side : {0, 1}) {
    ASSERT_EQ(counts[side], std::ssize(expected[side]));
    for (int i = 0; i < counts[side]; ++i) {
      EXPECT_EQ(ranks[side][i], expected[side][i].rank);
      EXPECT_EQ(weights[side][i], expected[side][i].weight);
    }
  }
}

TEST(ListedGraph, IsMadeFromEitherEndOrByAnyRank) {
  Random random(1);
  const int self = world().rank();
  for (const char* mapping : {"none", "best", "none", "best"}) {
    const DeclaredNodes nodes(random_layout(random));
    const Edges edges = random_edges(random);
    expect_graph(world().make_graph_from_destinations(ends_at(edges, self, true, false), mapping),
                 edges, true, false);
    expect_graph(world().make_graph_from_sources(ends_at(edges, self, false, false), mapping),
                 edges, false, true);
    const auto share = [&](int rank) {
      return edges.begin() + std::ssize(edges) * rank / world().size();
    };
    expect_graph(world().make_graph_from_edges({share(self), share(self + 1)}, mapping), edges,
                 true, true);
  }
}

TEST(ListedGraph, NoRankKeepsItsPlaceAtTheEndThatListsIt) {
  const int self = world().rank();
  EXPECT_EQ(world().make_graph_from_sources({no_rank, self}).neighborhood(),
            (Neighborhood{{no_rank, self}, {self}}));
}

TEST(ListedGraph, AnEdgeThatCannotBeFailsOnAllRanks) {
  const int rank = is_last() ? 99 : 0;
  const auto names_both = is_refused(last_rank(), "99");
  EXPECT_THAT([&] { (void)world().make_graph_from_destinations({rank}); }, names_both);
  EXPECT_THAT([&] { (void)world().make_graph_from_sources({{0, -rank}}); }, names_both);
  EXPECT_THAT([&] { (void)world().make_graph_from_edges({{rank, 0}}); }, names_both);
  EXPECT_THAT([&] { (void)world().make_graph_from_edges({{0, rank}}); }, names_both);
  EXPECT_THAT([&] { (void)world().make_graph_from_edges({{0, 0, -rank}}); }, names_both);
}

}  // namespace
}  // namespace cartwright::testing
