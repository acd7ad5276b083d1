// When the members of a group run calls. Most faults here would show as a hang.

#include <cartwright/cartwright.hpp>
#include <cartwright/comm/group.hpp>

#include "support/mpi_test.hpp"

#include <thread>

namespace cartwright::testing {
namespace {

struct Node {
  template <auto Method>
  [[nodiscard]] auto next() const {
    return group->stub<Method>().on((group->rank() + 1) % group->size());
  }

  void count() { ++*calls; }
  [[nodiscard]] int counted() const { return *calls; }

  /// Goes round the ring of members, and sums their ranks.
  int walk(int steps) {
    count();
    return group->rank() + (steps > 0 ? next<&Node::walk>()(steps - 1) : 0);
  }
  void pass_on(int steps) {
    count();
    if (steps > 0) next<&Node::pass_on>().discarded()(steps - 1);
  }
  int fibonacci(int n) {
    if (n < 2) return n;
    const Future<int> first = next<&Node::fibonacci>().async(n - 1);
    return next<&Node::fibonacci>()(n - 2) + first.get();
  }
  void wait_inside(int number) {
    log.push_back(number);
    next<&Node::count>()();
    log.push_back(-number);
  }
  void pass_on_a_wait() { next<&Node::wait_for_another>().discarded()(); }
  void wait_for_another() {
    deepest = std::max(deepest, ++depth);
    group->stub<&Node::count>().on((group->rank() + group->size() - 1) % group->size())();
    --depth;
  }
  void ask(int member) const { group->stub<&Node::counted>().on(member)(); }
  void stop() { is_stopped = true; }
  void fail_far_away(int steps) {
    if (steps == 0) throw std::runtime_error("deep down");
    next<&Node::fail_far_away>()(steps - 1);
  }

  std::shared_ptr<int> calls = std::make_shared<int>(0);
  const Group<Node>* group = nullptr;
  std::vector<int> log;
  int depth = 0;
  int deepest = 0;
  bool is_stopped = false;
};

struct Nodes : Group<Node> {
  explicit Nodes(const Communicator& comm) : Group(comm) { object().group = this; }
};

void be_late() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

TEST(Serving, ACallIsMadeFromInsideACall) {
  const Nodes nodes(world());
  const int ranks = nodes.size();
  if (nodes.rank() == 0) {
    EXPECT_EQ(nodes.stub<&Node::walk>()(3 * ranks - 1), 3 * ranks * (ranks - 1) / 2);
    EXPECT_THAT([&] { nodes.stub<&Node::fail_far_away>()(3); },
                fails_with<MemberError>(std::to_string(3 % ranks) + " of a group: deep down"));
  }
  nodes.serve();
  EXPECT_EQ(nodes.object().counted(), 3);
  EXPECT_EQ(nodes.stub<&Node::fibonacci>()(9), 34);
}

TEST(Serving, TwoRanksCallEachOther) {
  const Nodes pair(world().split(world().rank() / 2));
  const int other = pair.size() - 1 - pair.rank();
  for (int i = 0; i < 200; ++i)
    EXPECT_EQ(pair.stub<&Node::walk>().on(other)(3), 2 * (pair.size() - 1));
  pair.serve();
  EXPECT_EQ(pair.object().counted(), 800);
}

TEST(Serving, ACallThatWaitsIsNotOvertakenByTheCallersNext) {
  const Nodes nodes(world());
  for (int i = 1; nodes.rank() == 0 && i <= 3; ++i)
    nodes.stub<&Node::wait_inside>().on_all().discarded()(i);
  nodes.serve();
  EXPECT_EQ(nodes.object().log, (std::vector{1, -1, 2, -2, 3, -3}));
}

TEST(Serving, ALongQueueOfCallsThatWaitDoesNotFillTheStack) {
  const Nodes nodes(world());
  constexpr int calls = 5000;
  if (nodes.rank() > 0) be_late();
  for (int i = 0; nodes.rank() == 0 && i < calls; ++i)
    nodes.object().next<&Node::pass_on_a_wait>().discarded()();
  nodes.serve();
  EXPECT_EQ(world().allreduce(nodes.object().counted(), op::sum), calls);
  EXPECT_LT(nodes.object().deepest, 1000);
}

using Wait = std::function<void(const Communicator&)>;

std::vector<Wait> ways_to_wait(const std::filesystem::path& folder) {
  return {
      [](const Communicator& comm) { comm.barrier(); },
      [](const Communicator& comm) { EXPECT_EQ(comm.allreduce(1, op::sum), comm.size()); },
      [](const Communicator& comm) {
        EXPECT_EQ(comm.allgather(comm.rank()).back(), comm.size() - 1);
      },
      [](const Communicator& comm) {
        std::string text = comm.rank() == 0 ? "text" : "";
        comm.bcast(text);
        EXPECT_EQ(text, "text");
      },
      [](const Communicator& comm) { EXPECT_EQ(comm.exscan(1, op::sum), comm.rank()); },
      [](const Communicator& comm) { comm.ibarrier().wait(); },
      [](const Communicator& comm) {
        EXPECT_EQ(comm.with_algorithm("ring").allreduce(1, op::max), 1);
      },
      [](const Communicator& comm) {
        int token = 0;
        if (comm.rank() > 0) comm.recv(token, comm.rank() - 1);
        if (comm.rank() + 1 < comm.size()) comm.send(token + 1, comm.rank() + 1);
        EXPECT_EQ(token, comm.rank());
      },
      [](const Communicator& comm) {
        std::vector<int> data;
        comm.alltoall_crs({}, data, data);
        comm.with_algorithm("non-blocking").alltoall_crs({}, data, data);
      },
      [](const Communicator& comm) { EXPECT_EQ(comm.split(0).size(), comm.size()); },
      [](const Communicator& comm) { EXPECT_EQ(Communicator(comm.handle()).size(), comm.size()); },
      [](const Communicator& comm) { const Nodes others(comm); },
      [folder](const Communicator& comm) {
        const Field<double> u("u", Grid(comm, {.cells = {60}, .stencil = D1Q3}));
        start_exchange(u).wait();
        write_hdf5(folder / (std::to_string(comm.allreduce(world().rank(), op::min)) + ".hdf"), u);
      }};
}

/// The others are already waiting when member 0 calls them, and so is it when they call back.
void expect_served_in_waits(const Communicator& members, const Communicator& waiting) {
  const ScratchFolder folder;
  const std::vector<Wait> waits = ways_to_wait(folder.path());
  const Nodes nodes(members);
  for (const Wait& wait : waits) {
    if (nodes.rank() == 0) {
      be_late();
      nodes.stub<&Node::count>().on_all()();
      nodes.stub<&Node::walk>().discarded()(nodes.size() - 1);
    }
    wait(waiting);
    nodes.serve();
  }
  EXPECT_EQ(nodes.object().counted(), 2 * std::ssize(waits));
}

TEST(Serving, GoesOnInEveryWaitOfTheMembers) { expect_served_in_waits(world(), world()); }

TEST(Serving, GoesOnInEveryWaitOfSomeMembers) {
  expect_served_in_waits(world(), world().split(world().rank() % 2));
}

TEST(Serving, GoesOnInEveryWaitWithRanksOfOtherGroups) {
  expect_served_in_waits(world().split(world().rank() % 2), world());
}

TEST(Serving, GoesOnInEveryWaitWithRanksThatHaveNoGroup) {
  const ScratchFolder folder;
  const Communicator part = world().split(world().rank() % 3 == 1 ? 1 : 0, -world().rank());
  std::optional<Nodes> nodes;
  if (world().rank() % 3 != 1) nodes.emplace(part);
  for (const Wait& wait : ways_to_wait(folder.path())) {
    if (nodes && nodes->rank() == 0) {
      be_late();
      EXPECT_EQ(nodes->stub<&Node::walk>()(part.size() - 1), part.size() * (part.size() - 1) / 2);
    }
    wait(world());
    if (nodes) nodes->serve();
  }
}

TEST(Serving, GoesOnInEveryWaitWithSomeRanksOfEachGroup) {
  expect_served_in_waits(world().split(world().rank() % 2), world().split(world().rank() / 2));
}

TEST(Serving, GoesOnInEveryWaitWhileAnOutsiderKeepsCalling) {
  if (world().size() < 3) GTEST_SKIP() << "needs three ranks";
  const ScratchFolder folder;
  const bool is_outsider = world().rank() == 2;
  const Communicator team = world().split(is_outsider ? 1 : 0);
  const Nodes nodes(world());
  if (is_outsider) {
    while (!nodes.object().is_stopped) nodes.stub<&Node::ask>().on(0)(1);
    return;
  }
  for (const Wait& wait : ways_to_wait(folder.path())) wait(team);
  if (team.rank() == 0) nodes.stub<&Node::stop>().on(2)();
}

struct Leader {
  [[nodiscard]] int walk_team() const { return team->stub<&Node::walk>()(team->size() - 1); }

  const Nodes* team;
};

TEST(Serving, GoesOnInEveryWaitOfTwoTiersOfGroups) {
  const ScratchFolder folder;
  const Nodes team(world().split(world().rank() / 2));
  const Group<Leader> tier(world().split(team.rank()), Leader{&team});
  for (const Wait& wait : ways_to_wait(folder.path())) {
    if (world().rank() == 0) {
      be_late();
      EXPECT_EQ(tier.stub<&Leader::walk_team>().on_all().combined(op::sum)(), world().size() / 2);
    }
    wait(world());
  }
}

struct Worker {
  void work(int way) {
    ways.at(way)(team);
    done.push_back(way);
  }

  Communicator team;
  std::vector<Wait> ways;
  std::vector<int> done = {};
};

TEST(Serving, MethodsMakeCollectivesWhileMoreCallsAreQueued) {
  const ScratchFolder folder;
  for (const int teams : {1, 2}) {
    const Group<Worker> workers(
        world(), Worker{world().split(world().rank() % teams), ways_to_wait(folder.path())});
    std::vector<int> all(workers.object().ways.size());
    for (int way = 0; way < std::ssize(all); ++way) {
      all[way] = way;
      if (workers.rank() == 0) workers.stub<&Worker::work>().on_all().discarded()(way);
    }
    workers.serve();
    EXPECT_EQ(workers.object().done, all);
  }
}

TEST(Serving, AMethodMakesACommunicatorWhileAnotherGroupEnds) {
  const Wait split = [](const Communicator& comm) { EXPECT_EQ(comm.split(0).size(), comm.size()); };
  const Group<Worker> workers(world(), Worker{world().split(0), {split}});
  for (int i = 0; i < 30; ++i) {
    static_cast<void>(Nodes(world()));
    if (workers.rank() == 0) workers.stub<&Worker::work>().on_all()(0);
    workers.serve();
  }
}

TEST(Serving, AMemberCanServeAloneWithoutWaiting) {
  const Nodes nodes(world());
  const auto count = nodes.object().next<&Node::count>().discarded();
  count();
  nodes.serve_until([&] { return nodes.object().counted() >= 1; });
  count();
  while (nodes.object().counted() < 2) nodes.serve_pending();
  EXPECT_EQ(nodes.object().counted(), 2);
}

TEST(GroupsEnd, FinishesPendingCallsAndThoseThatTheyMake) {
  std::shared_ptr<int> calls;
  Future<int> future;
  Stub<void()> stub;
  {
    const Nodes nodes(world());
    calls = nodes.object().calls;
    stub = nodes.stub<&Node::count>();
    if (nodes.rank() == 0) be_late();
    nodes.stub<&Node::pass_on>().discarded()(49);
    future = nodes.stub<&Node::walk>().on(0).async(nodes.size() - 1);
  }
  EXPECT_EQ(*calls, 50 + world().size());
  EXPECT_EQ(future.get(), world().size() * (world().size() - 1) / 2);
  EXPECT_THAT(stub, fails_with<std::logic_error>("destroyed"));
}

TEST(GroupsEnd, OnOneMemberEndsServeOnTheOthersAndStillServes) {
  const Nodes nodes(world());
  if (nodes.rank() == 0) return;
  nodes.serve();
  EXPECT_EQ(nodes.stub<&Node::counted>().on(0)(), 0);
  nodes.serve();
}

TEST(GroupsEnd, ByAnExceptionOnOneRankLetsSlowMembersEndToo) {
  if (world().size() != 2) GTEST_SKIP() << "it takes seconds, and two ranks are enough";
  const auto run = [] {
    const Nodes nodes(world());
    if (nodes.rank() == 0) throw std::runtime_error("only here");
    world().barrier();  // which rank 0 reaches only after it has left the group
    nodes.stub<&Node::count>().on(0)();
  };
  EXPECT_THAT(
      run, fails_with<std::runtime_error>(world().rank() == 0 ? "only here" : "out of the group"));
  if (world().rank() == 0) world().barrier();
  world().barrier();
}

TEST(GroupsEnd, FailsACombinedCallThatNotAllHaveMade) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  std::optional<Future<int>> future;
  {
    const Nodes nodes(world());
    if (nodes.rank() != 1) future = nodes.stub<&Node::counted>().combined(op::sum).async();
  }
  if (future) {
    EXPECT_THAT([&] { future->get(); }, fails_with<MemberError>("every member"));
  }
}

TEST(GroupsStart, FailsOnAllIfAnObjectCannotBeMade) {
  struct Picky {
    explicit Picky(int rank) {
      if (rank + 1 == world().size()) throw InputError("not on the last");
    }
  };
  EXPECT_THAT([] { Group<Picky>(world(), world().rank()); }, is_refused("not on the last"));
  EXPECT_THAT(
      [] { Group<Node>(world(), world().rank() == 0 ? nullptr : std::make_unique<Node>()); },
      is_refused("rank 0", "null"));
}

}  // namespace
}  // namespace cartwright::testing
