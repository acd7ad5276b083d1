// Mistakes must end in a clear error, never in a hang or a wrong answer.

#include "framework/comm/model/trial.hpp"

#include <functional>

namespace cartwright::testing {
namespace {

using Ints = std::vector<int>;

TEST(BadCommunicator, RefusalsSayWhatToDo) {
  EXPECT_THAT([] { (void)Communicator(MPI_COMM_NULL); }, is_refused("MPI_COMM_NULL"));
  EXPECT_THAT([] { (void)world().make_graph(D1Q3); }, is_refused("with_naming"));
  EXPECT_THAT([] { (void)world().with_naming(CartesianNaming({10, 10})); },
              is_refused("10x10", "100 ranks"));
  EXPECT_THAT([] { (void)named_line().make_graph(D2Q5); }, is_refused("2 entries"));
  EXPECT_THAT([] { (void)named_line().make_graph(D1Q3, "magic"); }, is_refused("'magic'"));
  EXPECT_THAT([] { (void)world().with_algorithm("magic"); }, is_refused("'magic'", "combining"));
  EXPECT_THAT([] { (void)world().remote_size(); }, is_refused("bipartite"));
  EXPECT_THAT([] { (void)world().make_bipartite(true); }, is_refused("side"));
  EXPECT_THAT([] { (void)world().split(is_last() ? -1 : 0); }, is_refused("color"));
}

TEST(BadGraph, RanksThatDisagreeOnTheNamingAllFail) {
  const int ranks = world().size();
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  const CartesianNaming usual({ranks, 1});
  for (const CartesianNaming& odd :
       {CartesianNaming({1, ranks}), CartesianNaming({ranks, 1}, {true, false}),
        CartesianNaming({ranks})}) {
    const Communicator named = world().with_naming(is_last() ? odd : usual);
    EXPECT_THAT([&] { (void)named.make_graph(D2Q5); }, is_refused("naming"));
    EXPECT_THAT([&] { (void)listed_network(named, chain(ranks)); }, is_refused("naming"));
  }
  const Communicator partly_named = is_last() ? world() : world().with_naming(usual);
  EXPECT_THAT([&] { (void)partly_named.make_graph(D2Q5); }, is_refused("naming"));
  EXPECT_THAT([&] { (void)listed_network(partly_named, chain(ranks)); }, is_refused("naming"));
}

TEST(BadGraph, RanksThatDisagreeOnTheStencilAllFail) {
  if (world().size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  const Stencil own(std::vector<Offset>{{is_last() ? -1 : 1}});
  EXPECT_THAT([&] { (void)named_line().make_graph(own); }, is_refused("stencil"));
}

/// A ring, but for the sources and destinations of the last rank.
std::function<void()> making_a_ring_with(const std::vector<Neighbor>& sources,
                                         const std::vector<Neighbor>& destinations,
                                         const char* mapping = "none") {
  return [=] {
    (void)(is_last() ? world().make_graph(sources, destinations, mapping)
                     : world().make_graph({previous_rank()}, {next_rank()}, mapping));
  };
}

TEST(BadGraph, AnEdgeThatItsEndsDisagreeOnFailsOnAllRanks) {
  const int from = previous_rank();
  const int to = next_rank();
  const auto names_the_rank = is_refused(last_rank());
  for (const char* mapping : {"none", "best"}) {
    EXPECT_NO_THROW(making_a_ring_with({from}, {to}, mapping)());
    EXPECT_THAT(making_a_ring_with({}, {to}, mapping), names_the_rank);
    EXPECT_THAT(making_a_ring_with({from}, {}, mapping), names_the_rank);
    EXPECT_THAT(making_a_ring_with({from, from}, {to}, mapping), names_the_rank);
    EXPECT_THAT(making_a_ring_with({from}, {to, to}, mapping), names_the_rank);
    EXPECT_THAT(making_a_ring_with({from}, {{to, 77}}, mapping), is_refused("weight", "77"));
  }
}

TEST(BadGraph, ANeighborThatCannotBeFailsOnAllRanks) {
  EXPECT_THAT(making_a_ring_with({previous_rank()}, {next_rank(), 99}),
              is_refused(last_rank(), "99"));
  EXPECT_THAT(making_a_ring_with({previous_rank(), -5}, {next_rank()}),
              is_refused(last_rank(), "-5"));
  EXPECT_THAT([] { (void)world().make_graph({{previous_rank(), -3}}, {{next_rank(), -3}}); },
              is_refused("weight", "-3"));
}

TEST(BadCall, ARootOutOfRangeIsRefused) {
  for (const Network& network : all_topologies()) {
    const Communicator& comm = network.comm;
    const bool has_groups = comm.topology() == Topology::bipartite;
    Ints data(1);
    for (const int rank : {-1, comm.size()}) {
      const Root root = has_groups ? Root::local(rank) : rank;
      const auto names_it = is_refused("root " + std::to_string(rank));
      EXPECT_THAT([&] { comm.bcast(data, root); }, names_it);
      EXPECT_THAT([&] { (void)comm.igather(data, data, root); }, names_it);
      EXPECT_THAT([&] { (void)comm.reduce_init(data, data, op::sum, root); }, is_refused("root"));
    }
    EXPECT_THAT([&] { comm.bcast(data, Root::remote(99)); }, is_refused("remote"));
    if (has_groups) {
      EXPECT_THAT([&] { comm.bcast(data, 0); }, is_refused("Root::local(0)", "Root::remote(0)"));
    }
  }
}

TEST(BadCall, ABufferOfTheWrongSizeIsRefused) {
  const Communicator graph = ring();
  Ints two(2);
  Ints three(3);
  EXPECT_THAT([&] { world().allreduce(three, two, op::sum); }, is_refused("needs 3", "has 2"));
  EXPECT_THAT([&] { graph.allreduce(two, three, op::sum); }, is_refused("needs 2", "has 3"));
  EXPECT_THAT([&] { graph.allgather(three, two); }, is_refused("needs 3", "has 2"));
  EXPECT_THAT([&] { graph.alltoall(three, two); }, is_refused("needs 3", "has 2"));
  EXPECT_THAT([&] { moore_torus().comm.alltoall(three, two); }, is_refused("3 elements", "26"));
  EXPECT_THAT([&] { graph.alltoallw({two, two}, {two}); }, is_refused("2 send buffers"));
  Ints one_short(2 * static_cast<std::size_t>(world().size()) - 1);
  EXPECT_THAT([&] { world().allgather(two, one_short); }, is_refused("receive buffer"));
  EXPECT_THAT([&] { world().gather(two, one_short, world().rank()); },
              is_refused("receive buffer"));
  EXPECT_THAT([&] { world().scatter(one_short, two, world().rank()); }, is_refused("buffer"));
  double same_bytes = 0;
  EXPECT_THAT([&] { graph.allgather(two, same_bytes); }, is_refused("one type"));
  EXPECT_THAT([&] { graph.allgather(std::int64_t{1}, same_bytes); }, is_refused("one type"));
}

TEST(BadCall, CountsThatDoNotFitAreRefused) {
  const Communicator graph = world().make_graph(std::vector<Neighbor>(2, previous_rank()),
                                                std::vector<Neighbor>(2, next_rank()));
  const Ints out(4);
  Ints in(4);
  const auto receiving = [&](const Counts& counts) {
    return [&, counts] { graph.alltoallv(out, {2, 2}, in, counts); };
  };
  EXPECT_THAT(receiving({4}), is_refused("1 receive counts", "2 sources"));
  EXPECT_THAT(receiving({2, 3}), is_refused("block 1", "has 4"));
  EXPECT_THAT(receiving({-2, 2}), is_refused("block 0", "-2"));
  EXPECT_THAT(receiving(Counts{2, 2}.placed_at({0})), is_refused("displacements"));
  EXPECT_THAT(receiving(Counts{2, 2}.placed_at({3, 0})), is_refused("block 0", "from 3"));
  EXPECT_THAT(receiving(Counts{2, 2}.placed_at({0, 1})), is_refused("two blocks", "element 1"));
  EXPECT_THAT([&] { graph.alltoallv(out, {2, 3}, in, {2, 2}); }, is_refused("send buffer"));
}

TEST(BadCall, AGraphRefusesAFunctionThatIsNotDeclaredCommutative) {
  const Communicator graph = ring();
  const auto first = [](int a, int /*b*/) { return a; };
  const auto says_how = is_refused("op::commutative", "base()");
  int result = 0;
  EXPECT_THAT([&] { graph.allreduce(1, result, first); }, says_how);
  EXPECT_THAT([&] { (void)graph.ireduce(1, result, first); }, says_how);
  EXPECT_THAT([&] { (void)graph.reduce_scatter_init(1, result, first); }, says_how);
  EXPECT_THAT([&] { (void)graph.scan(1, op::sum); }, is_refused("base().scan"));
}

TEST(BadCall, APeerOrTagOutOfRangeIsRefused) {
  int value = 0;
  EXPECT_THAT([&] { world().send(value, 99); }, is_refused("99"));
  EXPECT_THAT([&] { world().recv(value, -5); }, is_refused("-5"));
  EXPECT_THAT([&] { world().recv(value, MPI_ANY_SOURCE); }, is_refused("any_source"));
  EXPECT_THAT([&] { world().recv(value, MPI_PROC_NULL); }, is_refused("no_rank"));
  EXPECT_THROW(world().send(value, any_source), InputError);
  EXPECT_THAT([&] { world().send(value, 0, any_tag); }, is_refused("tag"));
  EXPECT_THAT([&] { world().recv(value, 0, -5); }, is_refused("tag", "-5"));
}

TEST(WrongLength, InACollectiveFailsOnTheReceiverAtCompletion) {
  if (world().size() == 1) GTEST_SKIP() << "needs a message";
  for (const bool staging : {false, true}) {
    const Communicator graph =
        past_first_checks(ring().with_checks(false)).with_staging(staging).with_algorithm("direct");
    for (const int room : {0, 2, 4}) {
      const Ints out(3, 5);
      Ints memory(8, -1);
      const std::span in(memory.data(), is_last() ? room : 3);
      Request request = graph.ialltoallw({out}, {in});
      const std::string refusal = refusal_of([&] { request.wait(); }).what();
      EXPECT_EQ(refusal.empty(), !is_last()) << room << ": " << refusal;
      EXPECT_EQ(memory[in.size()], -1);
      EXPECT_EQ(graph.allreduce(graph.rank(), op::sum), previous_rank());
    }
  }
}

TEST(WrongLength, OfAMessageFailsOnItsReceiver) {
  for (const bool staging : {false, true}) {
    const Communicator graph = ring().with_staging(staging);
    const auto receiving = [&](const auto& out, auto& in) {
      return [&] { graph.sendrecv(out, next_rank(), in, previous_rank()); };
    };
    const Ints three(3);
    const Ints none;
    const std::string five_bytes = "12345";
    Ints two(2);
    int single = 0;
    EXPECT_THAT(receiving(three, two), is_refused("buffer of 8"));
    EXPECT_THAT(receiving(none, single), is_refused("0 bytes", "buffer of 4"));
    EXPECT_THAT(receiving(five_bytes, two), is_refused("5 bytes"));
    const Request send = graph.isend(five_bytes, next_rank());
    EXPECT_THAT([&] { graph.recv_resized(two, previous_rank()); }, is_refused("5 bytes"));
  }
}

// Open MPI has a way of its own for each of these lengths.
TEST(WrongLength, OfAMessageToSelfFailsOnAReceiveThatWasPostedFirst) {
  const int me = world().rank();
  for (const int length : {2, 50, 250, 1000}) {
    for (const int source : {me, any_source}) {
      const Ints out(length, 5);
      Ints memory(length, -1);
      Request receive = world().irecv(std::span(memory).first(length / 2), source, 9);
      world().send(out, me, 9);
      EXPECT_THAT([&] { receive.wait(); }, is_refused("to a buffer of")) << length;
      EXPECT_EQ(memory[length / 2], -1) << length;
    }
  }
}

}  // namespace
}  // namespace cartwright::testing
