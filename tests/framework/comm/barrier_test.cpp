// A barrier moves no data, so the serial model cannot tell whether it waits.

#include "framework/comm/model/trial.hpp"

#include <chrono>
#include <thread>

namespace cartwright::testing {
namespace {

/// Rank 0 enters late, and no destination of it may report to have left before that.
void expect_barrier_to_wait_for_rank_0(const Network& network) {
  const Collective& barrier = collective_named(Name::barrier);
  std::vector<int> waiting = network.wiring.members[0].destinations;
  std::erase(waiting, 0);
  for (const std::string_view algorithm : all_algorithms) {
    if (!network.offers(barrier, algorithm)) continue;
    for (const Form form : all_forms) {
      Trial trial(network, {.collective = barrier}, {.form = form, .algorithm = algorithm});
      trial.run();  // what it leaves behind must not open the next one
      if (network.me == 0) {
        int left_early = 0;
        for (int tries = 0; tries < 3 && left_early == 0; ++tries) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
          MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &left_early, MPI_STATUS_IGNORE);
        }
        EXPECT_EQ(left_early, 0) << algorithm << " in form " << static_cast<int>(form);
      }
      trial.run();
      for (const int rank : waiting) {
        if (network.me == rank) MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        if (network.me == 0)
          MPI_Recv(nullptr, 0, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    }
  }
}

TEST(Barrier, WaitsForTheSourcesOnEveryTopology) {
  if (world().size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  expect_barrier_to_wait_for_rank_0(fully_connected_network(world()));
  expect_barrier_to_wait_for_rank_0(even_and_odd_ranks());
  expect_barrier_to_wait_for_rank_0(moore_torus());
}

// If it did, this would hang.
TEST(Barrier, OnAGraphDoesNotWaitForRanksThatAreNoNeighbors) {
  if (world().size() < 3) GTEST_SKIP() << "needs a rank beside an edge";
  Wiring wiring = without_edges(world().size());
  wiring.add_edge(0, 1);
  const Communicator graph = listed_network(world(), wiring).comm.with_checks(false);
  if (graph.rank() < 2) graph.barrier();
  MPI_Barrier(MPI_COMM_WORLD);
  if (graph.rank() >= 2) graph.barrier();
}

}  // namespace
}  // namespace cartwright::testing
