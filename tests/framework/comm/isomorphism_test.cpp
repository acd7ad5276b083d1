// Which graphs count as isomorphic, and that both kinds give right results.

#include "framework/comm/model/trial.hpp"

namespace cartwright::testing {
namespace {

/// The collectives that may combine messages, with blocks so small that "auto" would like to.
void expect_right_results(Random& random, const Network& network) {
  const char* algorithm = network.comm.is_isomorphic() ? "combining" : "auto";
  for (const Name name : {Name::alltoall, Name::alltoallv, Name::allgather, Name::allreduce}) {
    Scenario scenario = random_scenario(random, network, collective_named(name));
    scenario.block = 1;
    Trial(network, scenario, {.algorithm = algorithm}).run();
  }
}

void expect_to_be_told_apart(Random& random, const CartesianNaming& naming, const Wiring& wiring) {
  const Network network = listed_network(world().with_naming(naming), wiring);
  EXPECT_FALSE(network.comm.is_isomorphic());
  EXPECT_THAT([&] { network.comm.with_algorithm("combining").barrier(); },
              is_refused("isomorphic"));
  expect_right_results(random, network);
}

int cases() { return world().size() > 8 ? 3 : 12; }

TEST(Isomorphism, EveryStencilGraphHasIt) {
  Random random(21);
  for (int index = 0; index < cases(); ++index) {
    const CartesianNaming naming = random_naming(random, world().size());
    const Network network = stencil_network(world(), naming, random.stencil(naming.dimension(), 3));
    EXPECT_TRUE(network.comm.is_isomorphic()) << index;
  }
}

// On an open grid, there may be no rank that has all the offsets.
TEST(Isomorphism, IsFoundInListsOfAnyOrder) {
  Random random(22);
  for (int index = 0; index < cases(); ++index) {
    SCOPED_TRACE(index);
    const CartesianNaming naming = random_naming(random, world().size());
    Wiring wiring = stencil_graph(naming, random.stencil(naming.dimension(), 2, 10));
    wiring = shuffled(random, index % 2 == 0 ? compacted(wiring) : wiring);
    const Network network = listed_network(world().with_naming(naming), wiring);
    EXPECT_TRUE(network.comm.is_isomorphic());
    expect_right_results(random, network);
  }
}

TEST(Isomorphism, NeedsAGraphOnANaming) {
  const Network torus = moore_torus();
  EXPECT_FALSE(torus.comm.base().is_isomorphic());
  EXPECT_FALSE(listed_network(world(), torus.wiring).comm.is_isomorphic());
}

TEST(Isomorphism, OneEdgeMoreLessOrElsewhereOnATorusEndsIt) {
  const int ranks = world().size();
  if (ranks == 1) GTEST_SKIP() << "one rank agrees with itself";
  Random random(23);
  const Network torus = moore_torus();
  for (const int from : {0, ranks - 1}) {
    const int to = (from + 1) % ranks;
    const int neighbor = torus.comm.naming().offset_rank(from, {1, 0, 0});
    Wiring more = torus.wiring;
    more.add_edge(from, to);
    expect_to_be_told_apart(random, torus.comm.naming(), more);
    Wiring less = torus.wiring;
    less.remove_edge(from, neighbor);
    expect_to_be_told_apart(random, torus.comm.naming(), less);
    Wiring elsewhere = less;
    elsewhere.add_edge(from, from);
    expect_to_be_told_apart(random, torus.comm.naming(), elsewhere);
  }
}

// The swap keeps every rank's number of sources and of destinations.
TEST(Isomorphism, TwoEdgesThatSwapTheirEndsEndIt) {
  const int ranks = world().size();
  if (ranks < 3) GTEST_SKIP() << "needs a third rank to differ from";
  Random random(24);
  const CartesianNaming naming({ranks}, {true});
  Wiring wiring = stencil_graph(naming, Stencil(std::vector<Offset>{{1}}));
  wiring.remove_edge(0, 1);
  wiring.remove_edge(1, 2);
  wiring.add_edge(0, 2);
  wiring.add_edge(1, 1);
  expect_to_be_told_apart(random, naming, wiring);
}

TEST(Isomorphism, AMissingEdgeIsNoOpenEdge) {
  const int ranks = world().size();
  if (ranks < 3) GTEST_SKIP() << "needs an edge that remains";
  Random random(25);
  expect_to_be_told_apart(random, CartesianNaming({ranks}, {true}), chain(ranks));
  Wiring broken = chain(ranks);
  broken.remove_edge(ranks - 2, ranks - 1);
  expect_to_be_told_apart(random, CartesianNaming({ranks}), broken);
}

// On an open grid the new edge may be the only one at its offset, which is isomorphic again.
TEST(Isomorphism, AgreesWithASerialCheckAfterARandomEdgeIsAdded) {
  Random random(26);
  for (int index = 0; index < cases(); ++index) {
    SCOPED_TRACE(index);
    const CartesianNaming naming = random_naming(random, world().size());
    Wiring wiring = stencil_graph(naming, random.stencil(naming.dimension(), 1));
    const std::vector<int> ends = random.list(2, 0, world().size() - 1);
    wiring.add_edge(ends[0], ends[1]);
    const Network network = listed_network(world().with_naming(naming), wiring);
    EXPECT_EQ(network.comm.is_isomorphic(), wiring.is_isomorphic(naming));
    expect_right_results(random, network);
  }
}

}  // namespace
}  // namespace cartwright::testing
