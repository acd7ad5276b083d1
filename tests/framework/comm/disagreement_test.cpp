// Ranks that disagree on a collective.

#include "framework/comm/model/trial.hpp"
#include "framework/comm/mpi_spy.hpp"

#include <functional>

namespace cartwright::testing {
namespace {

using Ints = std::vector<int>;

/// The mistake is in `call`, which is given a checked communicator and whether to make it.
void expect_failure_on_all(const Communicator& comm,
                           const std::function<void(const Communicator&, bool)>& call,
                           const std::string& word) {
  const Communicator checked = comm.with_checks();
  EXPECT_THAT([&] { call(checked, is_last()); }, is_refused(word));
  // Nothing of the failed call remains to disturb the next.
  EXPECT_NO_THROW(call(checked, false)) << word;
}

TEST(Disagreement, OnAnyArgumentFailsOnAllRanksUnderChecks) {
  if (world().size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  for (const Network& network : all_topologies()) {
    SCOPED_TRACE(static_cast<int>(network.comm.topology()));
    const auto fails = [&](const std::string& word, const auto& call) {
      expect_failure_on_all(network.comm, call, word);
    };
    Ints one(1);
    Ints two(2);
    fails("root", [&](const Communicator& comm, bool wrong) {
      comm.bcast(one, network.root_at(wrong ? 1 : 0));
    });
    fails("root 99", [&](const Communicator& comm, bool wrong) {
      comm.bcast(one, wrong ? Root::local(99) : network.root_at(0));
    });
    fails("allreduce", [&](const Communicator& comm, bool wrong) {
      wrong ? comm.barrier() : comm.allreduce(one, one, op::sum);
    });
    fails("op::max", [&](const Communicator& comm, bool wrong) {
      wrong ? comm.allreduce(one, one, op::max) : comm.allreduce(one, one, op::sum);
    });
    fails("allreduce", [&](const Communicator& comm, bool wrong) {
      comm.iallreduce(wrong ? two : one, wrong ? two : one, op::sum).wait();
    });
    fails("algorithm", [&](const Communicator& comm, bool wrong) {
      comm.with_algorithm(wrong ? "direct" : "auto").barrier();
    });
  }
}

TEST(Disagreement, ABufferTooSmallOnOneRankFailsOnAllUnderChecks) {
  const int last = world().size() - 1;
  expect_failure_on_all(
      world(),
      [&](const Communicator& comm, bool wrong) {
        Ints all(comm.size() - (wrong ? 1 : 0));
        comm.gather(1, all, last);
      },
      last_rank());
  if (last == 0) return;
  expect_failure_on_all(
      world(),
      [&](const Communicator& comm, bool wrong) {
        Ints data(wrong ? 5000 : 6000);
        comm.bcast(data, 0);
      },
      last_rank());
}

TEST(Disagreement, APersistentCallFailsOnAllRanksEvenWithoutChecks) {
  for (const char* algorithm : {"auto", "direct", "combining", "mpi"}) {
    SCOPED_TRACE(algorithm);
    const Communicator graph = ring().with_checks(false).with_algorithm(algorithm);
    const Ints out(2);
    Ints in(is_last() ? 3 : 2);
    EXPECT_THAT([&] { (void)graph.alltoallw_init({out}, {in}); },
                is_refused(last_rank(), "12 bytes", "sends 8"));
    EXPECT_THAT(
        [&] {
          (void)graph.alltoallw_init(std::vector<ConstBuffer>(is_last() ? 2 : 1), {Buffer()});
        },
        is_refused(last_rank(), "2 send"));
  }
  if (world().size() == 1) return;
  int value = 0;
  EXPECT_THAT([&] { (void)world().bcast_init(value, is_last() ? 1 : 0); }, is_refused("root"));
}

/// Under default settings, on the first calls of a communicator.
class DefaultChecks : public ::testing::Test {
 protected:
  void SetUp() override {
    if (world().size() == 1) GTEST_SKIP() << "one rank agrees with itself";
  }
};

TEST_F(DefaultChecks, FindEverySizeThatDiffersBeforeDataMoves) {
  std::vector<Network> networks = all_topologies();
  networks.push_back(fully_connected_network(world_on_two_sites()));
  for (const Network& network : networks) {
    const Communicator& comm = network.comm;
    const std::size_t peers = comm.neighborhood().sources.size();
    for (const std::size_t odd : {0, 3, 5, 3000}) {
      SCOPED_TRACE(::testing::Message() << static_cast<int>(comm.topology()) << ", " << odd);
      const std::size_t block = is_last() ? odd : 4;
      const Ints own(block, 1);
      const Ints for_all(block * peers, 1);
      Ints one(block, -1);
      Ints many(block * peers, -1);
      const std::vector counts(peers, block);
      const Root root = network.root_at(world().size() - 1);
      const auto is_found = is_refused("bytes", "rank");
      EXPECT_THAT([&] { comm.bcast(one, root); }, is_found);
      EXPECT_THAT([&] { comm.reduce(own, one, op::sum, root); }, is_found);
      EXPECT_THAT([&] { comm.allreduce(own, one, op::sum); }, is_found);
      EXPECT_THAT([&] { comm.reduce_scatter(for_all, one, op::sum); }, is_found);
      EXPECT_THAT([&] { comm.gather(own, many, root); }, is_found);
      EXPECT_THAT([&] { comm.allgather(own, many); }, is_found);
      EXPECT_THAT([&] { comm.allgatherv(own, many, counts); }, is_found);
      EXPECT_THAT([&] { comm.alltoall(for_all, many); }, is_found);
      EXPECT_THAT([&] { comm.alltoallv(for_all, counts, many, counts); }, is_found);
      EXPECT_THAT(one, Each(-1));
      EXPECT_THAT(many, Each(-1));
      EXPECT_EQ(comm.allreduce(1, op::sum), peers);
    }
  }
}

TEST_F(DefaultChecks, FindAnotherRootOperatorOrCall) {
  for (const Network& network : all_topologies()) {
    const Communicator& comm = network.comm;
    const auto last_or_others = [](const auto& last, const auto& others) {
      return [=] { is_last() ? void(last()) : void(others()); };
    };
    const auto sum = [&] { return comm.allreduce(1, op::sum); };
    Ints data(1);
    EXPECT_THAT([&] { comm.bcast(data, network.root_at(is_last() ? 1 : 0)); }, is_refused("root"));
    EXPECT_THAT(last_or_others([&] { return comm.allreduce(1, op::max); }, sum),
                is_refused("op::max", "op::sum"));
    EXPECT_THAT(last_or_others([&] { return comm.allreduce(1.0F, op::sum); }, sum),
                is_refused("reals", "integers"));
    EXPECT_THAT(last_or_others([&] { return comm.allgather(1); }, sum),
                is_refused("allgather", "allreduce"));
    EXPECT_THAT(last_or_others([&] { return comm.allreduce_init(data, data, op::sum); }, sum),
                is_refused("allreduce_init"));
    EXPECT_THAT(last_or_others([&] { comm.fail_together([] {}); }, sum),
                is_refused("fail_together"));
    EXPECT_THAT(last_or_others([&] { return comm.alltoall_crs({}, Ints(), data); }, sum),
                is_refused("sparse"));
    EXPECT_EQ(sum(), comm.neighborhood().sources.size());
  }
}

// The two blocks share a message, whose length is right.
TEST_F(DefaultChecks, FindBlocksThatAreCutDifferently) {
  const Communicator graph = world().make_graph(std::vector<Neighbor>(2, previous_rank()),
                                                std::vector<Neighbor>(2, next_rank()));
  Ints in(4);
  EXPECT_THAT(
      [&] { graph.alltoallv(Ints(4), {2, 2}, in, is_last() ? Counts{1, 3} : Counts{2, 2}); },
      is_refused("block 0 of " + last_rank(), "4 bytes", "sends 8"));
}

TEST_F(DefaultChecks, FailARequestOnAllRanksAtItsWait) {
  Ints data(is_last() ? 3 : 2);
  const Communicator all = world().split(0);
  Request request = all.ibcast(data);
  EXPECT_THAT([&] { request.wait(); },
              is_refused("ibcast of 8", last_rank() + " has ibcast of 12"));
  EXPECT_THAT([&] { all.barrier(); }, is_refused("ibcast of 8"));

  EXPECT_THAT([&] { ring().ialltoallw({Ints(2)}, {data}).wait(); },
              is_refused("ialltoallw", "not as long"));
}

TEST_F(DefaultChecks, FindLaterWhatPassedBetweenTwoOfThem) {
  if (world().size() > 2) GTEST_SKIP() << "it takes thousands of calls";
  const Communicator all = past_first_checks(world().split(0));
  Ints data(is_last() ? 3 : 2);
  const std::function<void()> mistakes[] = {
      [&] { all.bcast(data); },
      [&] { (void)(is_last() ? all.allreduce(1, op::max) : all.allreduce(1, op::min)); }};
  for (const auto& mistake : mistakes) {
    mistake();
    for (int call = 2; call < calls_per_check; ++call) all.barrier();
    EXPECT_THAT([&] { all.barrier(); },
                is_refused("disagreed", "before barrier", "CARTWRIGHT_CHECK"));
  }
}

// Only the last rank takes the general way, which must count as the quick one does.
TEST_F(DefaultChecks, AreRareAndPassRanksThatAgree) {
  if (world().size() > 2) GTEST_SKIP() << "it takes thousands of calls";
  const Communicator all = past_first_checks(world().split(0));
  const Communicator own = all.with_staging(is_last());
  const Ints out(all.size(), 1);
  Ints in(all.size());
  int value = 0;
  const MpiSpy spy;
  for (int round = 0; round < calls_per_check / 10; ++round) {
    const int root = round % all.size();
    own.bcast(value, root);
    own.reduce(1, value, op::max, root);
    own.allreduce(out, in, op::sum);
    own.scan(1, value, op::min);
    own.gather(1, in, root);
    own.scatter(out, value, root);
    own.allgather(1, in);
    own.alltoall(out, in);
    own.allreduce(in, in, op::max);
    own.barrier();
  }
  EXPECT_EQ(spy.comparisons, 1);
}

}  // namespace
}  // namespace cartwright::testing
