// Every collective, on every topology, against the serial model.

#include "framework/comm/model/trial.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <thread>

namespace cartwright::testing {
namespace {

class Collectives : public ::testing::Test {
 protected:
  /// Large jobs take far longer for each case, and get fewer.
  [[nodiscard]] int cases(int of_a_small_job) const {
    if (ranks > 8) return 1;
    return ranks > 4 ? 2 : of_a_small_job;
  }

  /// Two nodes, so that shared memory and MPI mix, and then those that the machine has.
  [[nodiscard]] static DeclaredNodes nodes_for(int index) {
    return index % 2 == 0 ? DeclaredNodes() : DeclaredNodes("");
  }

  Network random_bipartite_network() {
    std::vector<bool> sides = random.coins(ranks);
    const int one = random.between(0, ranks - 1);
    sides[one] = !sides[(one + 1) % ranks];
    return bipartite_network(world(), sides);
  }

  Network random_stencil_network(std::string_view mapping) {
    const CartesianNaming naming = random_naming(random, ranks);
    return stencil_network(world(), naming, random.stencil(naming.dimension(), 2, 8), mapping);
  }

  /// Adds any collective that the network offers.
  void add_random_trial(std::deque<Trial>& trials, const Network& network) {
    for (;;) {
      const Collective& collective = all_collectives[random.bits() % all_collectives.size()];
      const std::string_view algorithm = all_algorithms[random.bits() % all_algorithms.size()];
      if (!network.offers(collective, algorithm)) continue;
      const Scenario scenario = random_scenario(random, network, collective);
      const Form form = all_forms[random.bits() % all_forms.size()];
      trials.emplace_back(network, scenario, random_manner(random, network, form, algorithm));
      return;
    }
  }

  const int ranks = world().size();
  Random random{static_cast<std::uint64_t>(ranks)};  // each size of job sees other cases
};

TEST_F(Collectives, MatchTheModelWhenFullyConnected) {
  for (int index = 0; index < cases(4); ++index) {
    expect_all_collectives_to_match(random, fully_connected_network(world()));
  }
}

TEST_F(Collectives, MatchTheModelBetweenTwoGroups) {
  if (ranks == 1) GTEST_SKIP() << "needs two groups";
  for (int index = 0; index < cases(3); ++index) {
    expect_all_collectives_to_match(random, random_bipartite_network());
  }
}

TEST_F(Collectives, MatchTheModelOnRandomStencils) {
  for (int index = 0; index < cases(6); ++index) {
    const DeclaredNodes nodes = nodes_for(index);
    expect_all_collectives_to_match(random,
                                    random_stencil_network(index % 3 == 0 ? "best" : "none"));
  }
}

// Periodic extents of 1 and 2 give self edges and duplicate ones, which some MPI libraries swap.
TEST_F(Collectives, MatchTheModelOnAMooreTorus) {
  expect_all_collectives_to_match(random, moore_torus());
}

// Blocks for corners pass through ranks for which that corner does not exist.
TEST_F(Collectives, MatchTheModelOnAnOpenMooreGrid) {
  const DeclaredNodes nodes;
  const CartesianNaming open(moore_torus().comm.naming().dims());
  expect_all_collectives_to_match(random, stencil_network(world(), open, moore(3)));
}

TEST_F(Collectives, MatchTheModelOnRandomGraphs) {
  for (int index = 0; index < cases(4); ++index) {
    const DeclaredNodes nodes = nodes_for(index);
    const Wiring wiring = random_graph(random, ranks, /*with_duplicates=*/index % 3 == 0);
    expect_all_collectives_to_match(
        random, listed_network(world(), wiring, index % 2 == 0 ? "best" : "none"));
  }
}

// The first rank has no source slots and the last no destination slots, so their buffers do not
// tell the size of a block.
TEST_F(Collectives, MatchTheModelWhereRanksLackSlots) {
  expect_all_collectives_to_match(random, listed_network(named_line(), chain(ranks)));
}

TEST_F(Collectives, MatchTheModelOnAGraphWithoutEdges) {
  expect_all_collectives_to_match(random, listed_network(world(), without_edges(ranks)));
}

TEST_F(Collectives, ManyInFlightMayBeWaitedForInAnyOrder) {
  const DeclaredNodes nodes;
  std::vector<Network> networks{fully_connected_network(world()), moore_torus(),
                                random_stencil_network("best"),
                                listed_network(world(), random_graph(random, ranks, true))};
  if (ranks > 1) networks.push_back(random_bipartite_network());
  Random own(world().rank());
  for (int index = 0; index < cases(4); ++index) {
    std::deque<Trial> trials;
    for (int left = 30; left > 0; --left)
      add_random_trial(trials, networks[random.bits() % networks.size()]);
    for (int run = 0; run < 3; ++run) {
      std::vector<Trial*> started;
      for (Trial& trial : trials) {
        trial.start();
        started.push_back(&trial);
        own.shuffle(started);
        // Some ranks wait while others go on to later calls, among them blocking ones.
        if (own.between(0, 3) > 0) continue;
        started.back()->finish();
        started.pop_back();
      }
      for (Trial* trial : started) trial->finish();
    }
  }
}

// Nothing comes back along a chain to hold a sender up, so it could overwrite what is not yet read.
TEST_F(Collectives, ARankThatRunsAheadOverwritesNothing) {
  const Network network = listed_network(named_line(), chain(ranks));
  for (const Form form : all_forms) {
    for (const char* algorithm : {"direct", "combining"}) {
      for (const int block : {2, 1500}) {
        Trial trial(network, {.collective = collective_named(Name::allgather), .block = block},
                    {.form = form, .algorithm = algorithm});
        for (int run = 0; run < 12; ++run) {
          if (network.me == ranks - 1 && run % 6 == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(3));
          trial.run();
        }
      }
    }
  }
}

// Shared memory takes such a block only if it is packed, which its two ends may differ on.
TEST_F(Collectives, LongBlocksMeetWhicheverEndIsStrided) {
  const Network network = listed_network(world(), chain(ranks));
  for (const int send_stride : {1, 2}) {
    for (const int receive_stride : {1, 3}) {
      Trial trial(
          network, {.collective = collective_named(Name::alltoall), .block = 9000},
          {.form = Form::persistent, .send_stride = send_stride, .receive_stride = receive_stride});
      for (int run = 0; run < 3; ++run) trial.run();
    }
  }
}

// A remembered schedule must not keep the addresses, lengths or operator of an earlier call.
TEST_F(Collectives, RepeatedCallsFollowTheirArguments) {
  const Network network = moore_torus();
  for (const char* algorithm : {"auto", "combining"}) {
    for (const Name name : {Name::alltoall, Name::alltoallv, Name::allreduce, Name::gather}) {
      std::deque<Trial> trials;
      for (int index = 0; index < 6; ++index) {
        Scenario scenario = random_scenario(random, network, collective_named(name));
        scenario.block = 1 + index % 2;
        if (!network.offers(scenario.collective, algorithm)) continue;
        trials.emplace_back(network, scenario, Manner{.algorithm = algorithm});
      }
      for (int run = 0; run < 2; ++run) std::ranges::for_each(trials, &Trial::run);
    }
  }
}

}  // namespace
}  // namespace cartwright::testing
