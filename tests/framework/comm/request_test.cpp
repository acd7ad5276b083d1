#include "framework/comm/model/trial.hpp"

#include <algorithm>
#include <functional>
#include <memory>

namespace cartwright::testing {
namespace {

TEST(Request, WithoutAnOperationIsComplete) {
  Request request;
  EXPECT_TRUE(request.test());
  request.wait();
  EXPECT_THROW(request.start(), std::logic_error);
}

TEST(Request, TestAloneCompletesALargeMessageAndNotBeforeItIsSent) {
  const std::vector out(1 << 18, world().rank());
  for (const bool shared_memory : {false, true}) {
    std::vector in(out.size(), -1);
    Request request = ring().with_shared_memory(shared_memory).alltoall_init(out, in);
    if (world().rank() == 0) {
      request.start();
      EXPECT_EQ(request.test(), world().size() == 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world().rank() != 0) request.start();
    while (!request.test()) {
    }
    EXPECT_EQ(std::ranges::count(in, previous_rank()), std::ssize(out));
  }
}

TEST(Request, APersistentOneDoesNothingUntilItIsStarted) {
  int got = -1;
  {
    Request request = ring().allgather_init(world().rank(), got);
    EXPECT_TRUE(request.test());
    request.wait();
  }
  EXPECT_EQ(got, -1);
}

TEST(Request, CannotStartWhileActiveAndFinishesWhenItEnds) {
  int got = -1;
  {
    Request request = ring().allgather_init(world().rank(), got);
    request.start();
    EXPECT_THAT([&] { request.start(); }, fails_with<std::logic_error>("wait for it first"));
  }
  EXPECT_EQ(got, previous_rank());
}

TEST(Request, ANonBlockingOneCannotStartAgain) {
  Request request = world().ibarrier();
  request.wait();
  EXPECT_THROW(request.start(), std::logic_error);
}

TEST(Request, MovesWithItsOperationAndFinishesTheOneItReplaces) {
  const Communicator graph = ring();
  int first = -1;
  int second = -1;
  Request request = graph.iallgather(1, first);
  request = graph.iallgather(2, second);
  EXPECT_EQ(first, 1);
  Request moved = std::move(request);
  moved.wait();
  EXPECT_EQ(second, 2);
}

// A rank that left a combining schedule lying would not pass on the blocks of the others.
TEST(Request, MovesAlongWhileItsRankWaitsInAnotherCall) {
  if (world().size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  const Network torus = moore_torus();
  const int last = world().size() - 1;
  for (const Form form : {Form::non_blocking, Form::persistent}) {
    Trial trial(torus, {.collective = collective_named(Name::alltoall)},
                {.form = form, .algorithm = "combining"});
    const auto run_around = [&](const std::function<void()>& call) {
      trial.start();
      if (torus.me != 0) trial.finish();
      call();
      if (torus.me == 0) trial.finish();
    };
    std::vector<int> token(1);
    run_around([&] { world().barrier(); });
    run_around([&] { world().bcast(token, last); });
    run_around([&] { world().allreduce(token, token, op::sum); });
    run_around([&] {
      if (torus.me == last) world().send(token, 0);
      if (torus.me == 0) world().recv(token, last);
    });
    run_around([&] {
      if (torus.me == last) world().send(token, 0);
      if (torus.me == 0) world().recv_resized(token, last);
    });
  }
}

TEST(Request, PersistentOnesMayEndInAnyOrderWhileOthersGoOn) {
  const Network torus = moore_torus();
  Random random(41);
  std::vector<std::unique_ptr<Trial>> trials(5);
  for (int step = 0; step < 25; ++step) {
    const Scenario scenario = random_scenario(random, torus, collective_named(Name::alltoallv));
    trials[random.bits() % trials.size()] =
        std::make_unique<Trial>(torus, scenario, Manner{.form = Form::persistent});
    for (const auto& trial : trials) {
      if (trial) trial->run();
    }
  }
  Random(world().rank()).shuffle(trials);
  while (!trials.empty()) trials.pop_back();
}

TEST(Request, WaitAllFinishesTheOthersWhenOneFails) {
  const Communicator graph = ring();
  int too_small = 0;
  std::vector<int> got(3);
  Request requests[] = {graph.irecv(too_small, previous_rank(), 1),
                        graph.with_staging().irecv(got, previous_rank(), 2),
                        graph.isend(std::vector{1, 2}, next_rank(), 1),
                        graph.isend(std::vector{4, 5, 6}, next_rank(), 2)};
  EXPECT_THROW(wait_all(requests), InputError);
  EXPECT_THAT(got, ElementsAre(4, 5, 6));
}

TEST(Request, OfOneMpiCallCanBeCompletedByTheProgram) {
  const int me = world().rank();
  int got = -1;
  int ranks = 0;
  Request receive = world().irecv(got, previous_rank(), 3);
  Request send = world().isend(me, next_rank(), 3);
  Request sum = world().with_algorithm("mpi").iallreduce(1, ranks, op::sum);
  MPI_Request handles[] = {receive.release_handle(), send.release_handle(), sum.release_handle()};
  MPI_Status statuses[3];
  MPI_Waitall(3, handles, statuses);
  EXPECT_EQ(got, previous_rank());
  EXPECT_EQ(statuses[0].MPI_SOURCE, previous_rank());
  EXPECT_EQ(ranks, world().size());
  EXPECT_THAT([&] { send.wait(); }, fails_with<std::logic_error>("MPI_Wait"));
}

TEST(Request, ThoseOfTwoGraphsMayStartInEitherOrder) {
  const Communicator graphs[] = {ring(), ring()};
  int got[] = {-1, -1};
  std::vector<Request> requests;
  for (const int turn : {0, 1}) {
    const int which = (turn + world().rank()) % 2;
    requests.push_back(graphs[which].with_checks(false).iallgather(int{which}, got[which]));
  }
  wait_all(requests);
  EXPECT_THAT(got, ElementsAre(0, 1));
}

TEST(Request, OfAScheduleOrOfStagedDataHasNoHandle) {
  int got = -1;
  Request scheduled = ring().with_algorithm("direct").iallgather(1, got);
  EXPECT_THROW((void)scheduled.release_handle(), InputError);
  scheduled.wait();
  Request staged = world().with_staging().irecv(got, previous_rank());
  EXPECT_THROW((void)staged.release_handle(), InputError);
  world().send(2, next_rank());
  staged.wait();
  EXPECT_EQ(got, 2);
}

}  // namespace
}  // namespace cartwright::testing
