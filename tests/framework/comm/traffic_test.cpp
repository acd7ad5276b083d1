// The messages that collectives send, as MPI sees them and as a request reports them.

#include "framework/comm/model/trial.hpp"
#include "framework/comm/mpi_spy.hpp"

#include <set>

namespace cartwright::testing {
namespace {

struct Expected {
  Name name;
  std::string_view algorithm;
  int rounds;
  int messages;
  std::size_t blocks;
  int block = 1;  // in words
};

void expect_traffic(const Network& network, const Expected& expected) {
  const Collective& collective = collective_named(expected.name);
  const std::size_t bytes = expected.blocks * expected.block * sizeof(Word);
  SCOPED_TRACE(std::string(collective.text) + " by " + std::string(expected.algorithm));
  for (const Form form : all_forms) {
    Trial trial(network, {.collective = collective, .block = expected.block},
                {.form = form, .algorithm = expected.algorithm, .shared_memory = false});
    const MpiSpy spy;
    trial.run();
    EXPECT_EQ(spy.messages, expected.messages);
    EXPECT_EQ(spy.bytes, bytes);
    EXPECT_EQ(spy.collectives, 0);
    if (form == Form::blocking) continue;
    const ScheduleSummary summary = trial.request().summary();
    EXPECT_EQ(summary.algorithm, expected.algorithm);
    EXPECT_EQ(summary.rounds, expected.rounds);
    EXPECT_EQ(summary.messages, expected.messages);
    EXPECT_EQ(summary.shared_memory_messages, 0);
    EXPECT_EQ(summary.blocks, expected.blocks);
    EXPECT_EQ(summary.bytes, bytes);
  }
}

std::string_view automatic_choice(const Network& network, int block) {
  const Network awaited{network.comm.with_forwarding(), network.wiring, network.me};
  Trial trial(awaited, {.collective = collective_named(Name::alltoall), .block = block},
              {.form = Form::persistent, .shared_memory = false});
  return trial.request().summary().algorithm;
}

TEST(Traffic, On27RanksIsThatOfTraffAndHunold) {
  if (world().size() != 27) GTEST_SKIP() << "needs 3x3x3 ranks";
  const Network torus = moore_torus();
  expect_traffic(torus, {Name::alltoall, "direct", 1, 26, 26});
  expect_traffic(torus, {Name::allgather, "direct", 1, 26, 26});
  expect_traffic(torus, {Name::alltoall, "combining", 3, 6, 54});
  expect_traffic(torus, {Name::allgather, "combining", 3, 6, 26});

  Random random(31);
  const Network listed = listed_network(torus.comm.base(), shuffled(random, torus.wiring));
  expect_traffic(listed, {Name::alltoall, "combining", 3, 6, 54});
}

TEST(Traffic, On27RanksOnlySmallBlocksAreCombined) {
  if (world().size() != 27) GTEST_SKIP() << "needs 3x3x3 ranks";
  const Network torus = moore_torus();
  EXPECT_EQ(automatic_choice(torus, 1), "combining");
  EXPECT_EQ(automatic_choice(torus, 1 << 15), "direct");
}

TEST(Traffic, ShortBlocksForOnePeerShareAMessage) {
  if (world().size() == 1) GTEST_SKIP() << "needs a peer";
  Wiring wiring = without_edges(world().size());
  for (int rank = 0; rank < 3 * wiring.size(); ++rank) {
    wiring.add_edge(rank % wiring.size(), (rank + 1) % wiring.size());
  }
  const Network triple_ring = listed_network(world(), wiring);
  expect_traffic(triple_ring, {Name::alltoall, "direct", 1, 1, 3, 2048});
  expect_traffic(triple_ring, {Name::alltoall, "direct", 1, 3, 3, 2049});
}

TEST(Traffic, EdgesToSelfNeedNoMessages) {
  const CartesianNaming naming({world().size(), 1}, {false, true});
  const Network network = stencil_network(world(), naming, Stencil{{0, 1}, {0, -1}});
  expect_traffic(network, {Name::alltoall, "direct", 0, 0, 0});
  expect_traffic(network, {Name::alltoall, "combining", 0, 0, 0});
}

/// Expects a persistent alltoall to use shared memory for just the peers that are `on_my_node`.
template <class Predicate>
void expect_shared_memory_for(Predicate on_my_node) {
  const Network torus = moore_torus();
  const std::vector<int>& destinations = torus.wiring.members[torus.me].destinations;
  std::set<int> peers(destinations.begin(), destinations.end());
  peers.erase(torus.me);
  const auto near = std::ranges::count_if(peers, on_my_node);

  Trial trial(torus, {.collective = collective_named(Name::alltoall)},
              {.form = Form::persistent, .algorithm = "direct"});
  const MpiSpy spy;
  trial.run();
  EXPECT_EQ(trial.request().summary().messages, std::ssize(peers));
  EXPECT_EQ(trial.request().summary().shared_memory_messages, near);
  EXPECT_EQ(spy.messages, std::ssize(peers) - near);
}

TEST(Traffic, SharedMemoryCarriesJustTheMessagesWithinANode) {
  const int ranks = world().size();
  {
    const DeclaredNodes one("1x" + std::to_string(ranks));
    expect_shared_memory_for([](int /*peer*/) { return true; });
  }
  {
    const DeclaredNodes two;
    const int first_of_second = ranks - ranks / 2;
    expect_shared_memory_for(
        [&](int peer) { return (peer < first_of_second) == (world().rank() < first_of_second); });
  }
  const DeclaredNodes one_each(std::to_string(ranks) + "x1");
  expect_shared_memory_for([](int /*peer*/) { return false; });
}

}  // namespace
}  // namespace cartwright::testing
