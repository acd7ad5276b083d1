#include <cartwright/comm/communicator.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/scoped.hpp"
#include "support/world.hpp"

namespace cartwright::testing {
namespace {

using ::testing::ElementsAre;

int topology_of(MPI_Comm comm) {
  int kind = 0;
  MPI_Topo_test(comm, &kind);
  return kind;
}

/// The world rank of each rank of `comm`.
std::vector<int> processes_of(const Communicator& comm) {
  const int me = world().rank();
  std::vector<int> processes(comm.size());
  MPI_Allgather(&me, 1, MPI_INT, processes.data(), 1, MPI_INT, comm.handle());
  return processes;
}

Neighborhood as_mpi_sees_it(MPI_Comm graph) {
  int in = 0;
  int out = 0;
  int weighted = 0;
  MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
  Neighborhood edges{std::vector<int>(in + 1), std::vector<int>(out + 1)};
  std::vector<int> weights(in + out + 1);
  MPI_Dist_graph_neighbors(graph, in, edges.sources.data(), weights.data(), out,
                           edges.destinations.data(), weights.data() + in);
  edges.sources.pop_back();
  edges.destinations.pop_back();
  return edges;
}

Communicator line_of_ranks() { return world().with_naming(CartesianNaming({world().size()})); }

TEST(Communicator, ANamingIsALocalAttribute) {
  // A collective call that only one rank makes would hang.
  if (world().rank() != world().size() - 1) return;
  const Communicator named = world().with_naming(CartesianNaming({1, world().size()}));
  EXPECT_EQ(named.handle(), MPI_COMM_WORLD);
  EXPECT_EQ(named.base().handle(), MPI_COMM_WORLD);
  EXPECT_EQ(named.topology(), Topology::fully_connected);
  EXPECT_THAT(named.coords(), ElementsAre(0, world().rank()));
  EXPECT_EQ(named.placement(), nullptr);
  EXPECT_FALSE(world().has_naming());
}

// Also makes far more than the nine graphs after which some libraries hang, with open edges.
TEST(Communicator, AGraphIsADistGraphOfTheStencilAndItsBaseKeepsTheNaming) {
  const DeclaredNodes nodes;
  Random random(12);
  std::vector<Communicator> graphs;
  for (int trial = 0; trial < 24; ++trial) {
    const int dimension = random.between(1, 4);
    const CartesianNaming naming{random.dims(dimension, world().size()), random.coins(dimension),
                                 random.coin() ? Order::row_major : Order::column_major};
    const Stencil stencil = random.stencil(dimension, 2);
    const Communicator graph = graphs.emplace_back(world().with_naming(naming).make_graph(stencil));
    EXPECT_EQ(graph.topology(), Topology::graph);
    EXPECT_EQ(topology_of(graph.handle()), MPI_DIST_GRAPH);
    Neighborhood expected = naming.stencil_neighborhood(graph.rank(), stencil);
    EXPECT_EQ(graph.neighborhood(), expected);
    std::erase(expected.sources, no_rank);
    std::erase(expected.destinations, no_rank);
    EXPECT_EQ(as_mpi_sees_it(graph.handle()), expected);

    const Communicator base = graph.base();
    EXPECT_EQ(base.topology(), Topology::fully_connected);
    EXPECT_EQ(topology_of(base.handle()), MPI_UNDEFINED);
    EXPECT_EQ(base.naming(), naming);
    EXPECT_EQ(processes_of(base), graph.placement()->rank_at);
    EXPECT_EQ(processes_of(graph), graph.placement()->rank_at);
  }
}

TEST(Communicator, MakingAGraphMovesRanksSoThatNeighborsShareANode) {
  const int ranks = world().size();
  if (ranks < 4 || ranks % 2 != 0) GTEST_SKIP() << "needs two nodes of two ranks or more";
  const DeclaredNodes nodes;
  // Only columns talk, so each node should get one, instead of half the rows.
  const Stencil along_columns{{1, 0}, {-1, 0}};
  const Communicator named = world().with_naming(CartesianNaming({ranks / 2, 2}));
  const Communicator graph = named.make_graph(along_columns);
  const std::vector<int> processes = processes_of(graph);
  for (int position = 2; position < ranks; ++position) {
    EXPECT_EQ(processes[position] / (ranks / 2), processes[position - 2] / (ranks / 2));
  }
  EXPECT_EQ(graph.placement()->cost.j_sum, 0);
  EXPECT_EQ(graph.placement()->blocked_cost.j_sum, 4);
  EXPECT_EQ(named.make_graph(along_columns, "blocked").rank(), world().rank());
  EXPECT_EQ(named.make_graph(along_columns, "none").rank(), world().rank());

  // The nodes are those of the processes, whatever their ranks have become.
  const Communicator again = graph.make_graph(along_columns, "blocked");
  EXPECT_EQ(processes_of(again)[ranks / 2 - 1] / (ranks / 2), 0);
  EXPECT_EQ(processes_of(again)[ranks / 2] / (ranks / 2), 1);
}

TEST(Communicator, AdoptsACartesianCommunicatorAndMakesGraphsOnIt) {
  const int dims[] = {world().size(), 1};
  const int periods[] = {1, 0};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &cart);
  {
    const Communicator comm(cart);
    EXPECT_EQ(comm.naming(), CartesianNaming({world().size(), 1}, {true, false}));
    for (const char* mapping : {"none", "best"}) {
      const Communicator graph = comm.make_graph(Stencil{{1, 0}}, mapping);
      EXPECT_THAT(as_mpi_sees_it(graph.handle()).destinations,
                  ElementsAre((graph.rank() + 1) % graph.size()));
    }
  }
  EXPECT_EQ(MPI_Comm_free(&cart), MPI_SUCCESS);
}

TEST(Communicator, AdoptsADistGraph) {
  const Communicator ours = line_of_ranks().make_graph(D1Q3);
  const Communicator adopted(ours.handle());
  EXPECT_EQ(adopted.topology(), Topology::graph);
  EXPECT_EQ(adopted.neighborhood(), as_mpi_sees_it(ours.handle()));
  EXPECT_EQ(adopted.base().allreduce(1, op::sum), world().size());
}

TEST(Communicator, RefusalsSayWhatToDo) {
  EXPECT_THAT([] { (void)Communicator(MPI_COMM_NULL); }, is_refused("MPI_COMM_NULL"));
  EXPECT_THAT([] { (void)world().make_graph(D1Q3); }, is_refused("with_naming"));
  EXPECT_THAT([] { (void)world().with_naming(CartesianNaming({10, 10})); },
              is_refused("10x10", "100 ranks"));
  EXPECT_THAT([] { (void)line_of_ranks().make_graph(D2Q5); }, is_refused("2 entries"));
  EXPECT_THAT([] { (void)line_of_ranks().make_graph(D1Q3, "magic"); }, is_refused("'magic'"));
}

TEST(DetectMachine, AgreesWithMpiOnWhoSharesANode) {
  const DeclaredNodes none("");
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int sharing = 0;
  MPI_Comm_size(node, &sharing);
  MPI_Comm_free(&node);
  const Machine machine = detect_machine(MPI_COMM_WORLD);
  EXPECT_EQ(machine.node_sizes()[machine.location(world().rank()).node], sharing);
}

TEST(DetectMachine, RankZeroDeclaresTheNodesForAll) {
  const std::string ranks = std::to_string(world().size());
  const DeclaredNodes nodes(world().rank() == 0 ? ranks + "x1" : "nonsense");
  EXPECT_EQ(detect_machine(MPI_COMM_WORLD).nodes(), world().size());
  const DeclaredNodes too_many("10x10");
  EXPECT_THAT([] { detect_machine(MPI_COMM_WORLD); },
              is_refused("CARTWRIGHT_NODES", "100 ranks", "'1x" + ranks + "' would work"));
}

}  // namespace
}  // namespace cartwright::testing
