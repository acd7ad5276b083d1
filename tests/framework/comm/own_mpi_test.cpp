// A program may block in MPI while a request is open. A fault here shows as a hang.

#include "framework/comm/model/trial.hpp"

namespace cartwright::testing {
namespace {

/// One rank waits for its request while all others are in a call of MPI, which needs that rank.
void expect_requests_to_end_beside_mpi(const Network& network) {
  Random random(7);
  for (const Collective& collective : all_collectives) {
    if (!network.offers(collective, "auto")) continue;
    for (const Form form : {Form::non_blocking, Form::persistent}) {
      Trial trial(network, random_scenario(random, network, collective), {.form = form});
      for (const int early : {0, world().size() - 1}) {
        trial.start();
        if (world().rank() == early) trial.finish();
        MPI_Barrier(MPI_COMM_WORLD);
        if (world().rank() != early) trial.finish();
      }
    }
  }
}

TEST(OwnMpi, MayBlockBesideRequestsBetweenSites) {
  expect_requests_to_end_beside_mpi(fully_connected_network(world_on_two_sites()));
}

TEST(OwnMpi, MayBlockBesideRequestsOnATorus) { expect_requests_to_end_beside_mpi(moore_torus()); }

TEST(OwnMpi, MayBlockInASenderThatIsAheadInSharedMemory) {
  if (world().size() == 1) GTEST_SKIP() << "needs a receiver";
  Wiring wiring = without_edges(world().size());
  wiring.add_edge(0, 1);
  const Network network = listed_network(world(), wiring);
  Trial trial(network, {.collective = collective_named(Name::allgather)},
              {.form = Form::persistent});
  // The sender gets as far as it can before the receiver begins.
  constexpr int runs = 5;
  int started = 0;
  if (network.me == 0) {
    for (trial.start(); ++started < runs && trial.request().test();) trial.start();
  }
  MPI_Bcast(&started, 1, MPI_INT, 0, MPI_COMM_WORLD);
  for (int run = 0; network.me == 1 && run < started; ++run) trial.run();
  MPI_Barrier(MPI_COMM_WORLD);
  if (network.me == 0) trial.finish();
}

TEST(OwnMpi, AndCollectivesOnOtherCommunicatorsMayComeBeforeOrAfterARequest) {
  const Communicator sites = world_on_two_sites();
  const Communicator other = world().split(0);
  std::vector<int> data(50'000, sites.rank() == 0 ? 7 : 0);
  Request request;
  if (sites.rank() != 0) request = sites.ibcast(data);
  EXPECT_EQ(other.allreduce(1, op::sum), other.size());
  if (sites.rank() == 0) request = sites.ibcast(data);
  request.wait();
  EXPECT_EQ(data.back(), 7);
}

}  // namespace
}  // namespace cartwright::testing
