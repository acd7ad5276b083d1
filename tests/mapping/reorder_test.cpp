#include <cartwright/mapping/reorder.h>

#include "support/mpi_test.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::testing {
namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

/// Nodes of equal size, as many as the rank count's smallest factor.
int node_count() {
  int nodes = std::min(2, world().size());
  while (world().size() % nodes != 0) ++nodes;
  return nodes;
}

int node_size() { return world().size() / node_count(); }
std::string layout() { return fmt::format("{}x{}", node_count(), node_size()); }

TEST(CartCreate, PutsTheLinesOfTheStencilOnOneNode) {
  const DeclaredNodes nodes(layout());
  const std::array dims{node_size(), node_count()};
  const std::array periods{1, 0};
  MPI_Comm cart = MPI_COMM_NULL;
  ASSERT_EQ(
      cartwright_cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), "1,0;-1,0", &cart),
      MPI_SUCCESS);
  int below = 0;
  int above = 0;
  MPI_Cart_shift(cart, 0, 1, &below, &above);
  const int mine = world().rank() / node_size();
  int theirs = -1;
  MPI_Sendrecv(&mine, 1, MPI_INT, above, 0, &theirs, 1, MPI_INT, below, 0, cart, MPI_STATUS_IGNORE);
  EXPECT_EQ(theirs, mine);
  MPI_Comm_free(&cart);
}

TEST(CartCreate, LeavesOutTheRanksBeyondTheGrid) {
  const DeclaredNodes nodes(layout());
  const int extent = std::max(1, world().size() - 1);
  const int periodic = 0;
  MPI_Comm cart = MPI_COMM_WORLD;
  ASSERT_EQ(cartwright_cart_create(MPI_COMM_WORLD, 1, &extent, &periodic, nullptr, &cart),
            MPI_SUCCESS);
  EXPECT_EQ(cart == MPI_COMM_NULL, world().rank() >= extent);
  if (cart != MPI_COMM_NULL) MPI_Comm_free(&cart);
}

TEST(CartCreate, FailsOnAllRanksWithTheReason) {
  const int extent = world().size();
  const int periodic = 0;
  MPI_Comm cart = MPI_COMM_NULL;
  EXPECT_EQ(cartwright_cart_create(MPI_COMM_WORLD, 1, &extent, &periodic, "D9Q9", &cart),
            MPI_ERR_ARG);
  EXPECT_THAT(cartwright_last_error(), HasSubstr("unknown stencil 'D9Q9'"));
}

TEST(GraphCreate, ANewRankTakesOverTheEdgesThatItsNumberHad) {
  const DeclaredNodes nodes(layout());
  const int size = world().size();
  // Heavy edges join ranks that are equal modulo the node count; a light ring joins all.
  const auto destinations_of = [&](int rank) {
    return std::array{(rank + node_count()) % size, (rank + 1) % size};
  };
  const auto sources_of = [&](int rank) {
    return std::array{(rank + size - node_count()) % size, (rank + size - 1) % size};
  };
  const std::array weights{1000, 1};
  MPI_Comm graph = MPI_COMM_NULL;
  ASSERT_EQ(cartwright_dist_graph_create_adjacent(
                MPI_COMM_WORLD, 2, sources_of(world().rank()).data(), weights.data(), 2,
                destinations_of(world().rank()).data(), weights.data(), MPI_INFO_NULL, &graph),
            MPI_SUCCESS);
  std::array<std::array<int, 2>, 4> lists{};
  MPI_Dist_graph_neighbors(graph, 2, lists[0].data(), lists[1].data(), 2, lists[2].data(),
                           lists[3].data());
  EXPECT_EQ(lists, (std::array{sources_of(rank_in(graph)), weights, destinations_of(rank_in(graph)),
                               weights}));
  const int mine = world().rank() / node_size();
  int theirs = -1;
  MPI_Sendrecv(&mine, 1, MPI_INT, lists[2][0], 0, &theirs, 1, MPI_INT, lists[0][0], 0, graph,
               MPI_STATUS_IGNORE);
  EXPECT_EQ(theirs, mine);
  MPI_Comm_free(&graph);
}

TEST(GraphCreate, KeepsAGraphUnweightedAndTakesRanksWithoutEdges) {
  const int last = world().size() - 1;
  const int first = 0;
  MPI_Comm graph = MPI_COMM_NULL;
  ASSERT_EQ(cartwright_dist_graph_create_adjacent(
                MPI_COMM_WORLD, world().rank() == last ? 1 : 0, &first, MPI_UNWEIGHTED,
                world().rank() == first ? 1 : 0, &last, MPI_UNWEIGHTED, MPI_INFO_NULL, &graph),
            MPI_SUCCESS);
  std::array<int, 3> found{};
  MPI_Dist_graph_neighbors_count(graph, found.data(), &found[1], &found[2]);
  EXPECT_EQ(found,
            (std::array{rank_in(graph) == last ? 1 : 0, rank_in(graph) == first ? 1 : 0, 0}));
  MPI_Comm_free(&graph);
}

}  // namespace
}  // namespace cartwright::testing
