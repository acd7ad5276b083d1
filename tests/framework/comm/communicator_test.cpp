#include <cartwright/comm/communicator.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "framework/comm/model/trial.hpp"
#include "framework/comm/mpi_spy.hpp"

namespace cartwright::testing {
namespace {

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

TEST(Communicator, ANamingIsALocalAttribute) {
  // A collective call that only one rank makes would hang.
  if (!is_last()) return;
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
                                 random.order()};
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
  Random random(14);
  const Wiring wiring = compacted(random_graph(random, world().size(), /*with_duplicates=*/true));
  const auto& [sources, destinations] = wiring.members[world().rank()];
  const std::vector<int> weights(sources.size() + destinations.size() + 1, 1);
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, static_cast<int>(sources.size()), sources.data(),
                                 weights.data(), static_cast<int>(destinations.size()),
                                 destinations.data(), weights.data(), MPI_INFO_NULL, 0, &graph);
  {
    const Network adopted{Communicator(graph), wiring, world().rank()};
    EXPECT_EQ(adopted.comm.topology(), Topology::graph);
    EXPECT_EQ(adopted.comm.handle(), graph);
    EXPECT_EQ(adopted.comm.neighborhood(), wiring.members[world().rank()]);
    EXPECT_EQ(adopted.comm.base().allreduce(1, op::sum), world().size());
    expect_all_collectives_to_match(random, adopted);
  }
  EXPECT_EQ(MPI_Comm_free(&graph), MPI_SUCCESS);
}

TEST(Communicator, AdoptsAnInterCommunicator) {
  if (world().size() == 1) GTEST_SKIP() << "needs two groups";
  const int parity = world().rank() % 2;
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, parity, 0, &group);
  MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, 1 - parity, 0, &inter);
  {
    const Network adopted{Communicator(inter), even_and_odd_ranks().wiring, world().rank()};
    EXPECT_EQ(adopted.comm.topology(), Topology::bipartite);
    EXPECT_EQ(adopted.comm.handle(), inter);
    EXPECT_EQ(processes_of(adopted.comm.base()), processes_of(Communicator(group)));
    Random random(15);
    expect_all_collectives_to_match(random, adopted);
  }
  EXPECT_EQ(MPI_Comm_free(&inter), MPI_SUCCESS);
  MPI_Comm_free(&group);
}

TEST(Communicator, ABipartiteOneIsAnInterCommunicatorWhoseBaseIsTheOwnGroup) {
  if (world().size() == 1) GTEST_SKIP() << "needs two groups";
  const Network network = even_and_odd_ranks();
  const Communicator& comm = network.comm;
  const std::vector<int>& others = network.wiring.members[world().rank()].sources;
  EXPECT_EQ(comm.topology(), Topology::bipartite);
  EXPECT_EQ(comm.rank(), world().rank() / 2);
  EXPECT_EQ(comm.remote_size(), std::ssize(others));
  EXPECT_EQ(comm.size(), world().size() - std::ssize(others));
  EXPECT_EQ(comm.neighborhood(), fully_connected(comm.remote_size()).members[0]);
  EXPECT_EQ(comm.base().topology(), Topology::fully_connected);
  EXPECT_EQ(comm.base().allreduce(1, op::sum), comm.size());

  const int me = world().rank();
  std::vector<int> from_mpi(others.size());
  MPI_Allgather(&me, 1, MPI_INT, from_mpi.data(), 1, MPI_INT, comm.handle());
  EXPECT_EQ(from_mpi, others);
}

TEST(Communicator, SplitsByColorInTheOrderOfTheKeys) {
  std::vector<int> alike;
  for (int rank = world().rank() % 3; rank < world().size(); rank += 3) alike.push_back(rank);
  EXPECT_EQ(processes_of(world().split(world().rank() % 3)), alike);
  std::ranges::reverse(alike);
  const Communicator part = ring().split(world().rank() % 3, -world().rank());
  EXPECT_EQ(part.topology(), Topology::fully_connected);
  EXPECT_EQ(processes_of(part), alike);
}

TEST(Communicator, ReorderingAListedGraphFollowsTheWeights) {
  const int ranks = world().size();
  if (ranks < 4 || ranks % 2 != 0) GTEST_SKIP() << "needs two nodes of two ranks or more";
  const DeclaredNodes nodes;
  // The heavy edges join all even ranks, and all odd ones.
  const auto at = [&](int rank, int step) { return (rank + ranks + step) % ranks; };
  const int me = world().rank();
  const Communicator graph = world().make_graph({{at(me, -1), 1}, {at(me, -2), 100}},
                                                {{at(me, 1), 1}, {at(me, 2), 100}}, "best");
  const int rank = graph.rank();
  EXPECT_EQ(graph.neighborhood(),
            (Neighborhood{{at(rank, -1), at(rank, -2)}, {at(rank, 1), at(rank, 2)}}));
  const std::vector<int> processes = processes_of(graph);
  EXPECT_EQ(processes[at(rank, 2)] / (ranks / 2), me / (ranks / 2));
  EXPECT_EQ(processes_of(graph.base()), processes);
  EXPECT_EQ(graph.placement()->cost.j_sum, ranks);
}

TEST(Communicator, OnesMadeFromItChooseTheirOwnAlgorithm) {
  // Neither collective could run with the parent's.
  const Communicator graph = named_line().with_algorithm("mpi").make_graph(D1Q3);
  EXPECT_NO_THROW(graph.barrier());
  EXPECT_NO_THROW(graph.with_algorithm("combining").base().barrier());
}

/// Returns a request that is all that remains of communicators of every kind.
Request sum_over_forgotten_neighbors(int& sum) {
  const CartesianNaming line({world().size()}, {true});
  const Communicator graph = Communicator(MPI_COMM_WORLD).with_naming(line).make_graph(D1Q3);
  if (world().size() > 1) graph.make_bipartite(graph.rank() == 0).base().barrier();
  graph.split(0).barrier();
  return graph.allreduce_init(1, sum, op::sum);
}

TEST(Communicator, FreesAllThatItMadeWithItsLastCopyOrRequest) {
  int sum = 0;
  // The first makes a shared-memory window, which stays for later requests.
  sum_over_forgotten_neighbors(sum).start();
  const MpiSpy spy;
  for (int round = 0; round < 3; ++round) {
    sum = 0;
    Request request = sum_over_forgotten_neighbors(sum);
    EXPECT_FALSE(spy.communicators.empty());
    request.start();
    request.wait();
    EXPECT_EQ(sum, 2);
  }
  EXPECT_THAT(spy.communicators, IsEmpty());
  EXPECT_THAT(spy.windows, IsEmpty());
}

// A Grid is placed ranks with a graph, and a HaloPlan another graph on them.
TEST(Communicator, HoldsAsManyOfMpisAsTheManualSays) {
  const Communicator line = named_line();
  (void)line.ranks_on_node();  // all communicators of these processes share one for the node
  const MpiSpy spy;
  const Communicator placed = line.make_graph(D1Q3, "best");
  (void)placed.ranks_on_node();
  EXPECT_EQ(spy.communicators.size(), 6U);
  const Communicator another = placed.make_graph(D1Q3, "none");
  EXPECT_EQ(spy.communicators.size(), 9U);
}

TEST(Communicator, ItsMessagesDoNotMixWithThoseOnItsHandle) {
  const Communicator graph = ring();
  int stolen = 0;
  MPI_Request pending[2];
  MPI_Irecv(&stolen, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, graph.handle(), &pending[0]);
  MPI_Irecv(&stolen, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, graph.base().handle(), &pending[1]);
  for (const Communicator& comm : {graph, graph.base()}) {
    int got = 0;
    comm.sendrecv(7, next_rank(), got, previous_rank());
    EXPECT_EQ(got, 7);
    EXPECT_EQ(comm.with_algorithm("direct").allreduce(8, op::max), 8);
  }
  for (MPI_Request& request : pending) {
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  EXPECT_EQ(stolen, 0);
  MPI_Barrier(MPI_COMM_WORLD);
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
