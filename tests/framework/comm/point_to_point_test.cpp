#include "framework/comm/model/network.hpp"

#include <numeric>

namespace cartwright::testing {
namespace {

std::vector<int> message_of(int rank, int length) {
  std::vector<int> values(length);
  std::iota(values.begin(), values.end(), 1000000 * rank);
  return values;
}

void expect_status(const Status& status, int source, int tag, std::size_t count) {
  EXPECT_EQ(status.source, source);
  EXPECT_EQ(status.tag, tag);
  EXPECT_EQ(status.count, count);
}

// The longest message blocks its sender until it is received.
TEST(PointToPoint, EveryCallDeliversAroundARing) {
  for (const Communicator& comm : {world(), ring(), ring().with_staging()}) {
    for (const int length : {0, 1, 50000}) {
      const std::vector<int> out = message_of(comm.rank(), length);
      std::vector<int> in(length, -1);
      const auto expect_delivery = [&](const Status& status, int tag) {
        expect_status(status, previous_rank(), tag, length);
        EXPECT_TRUE(in == message_of(previous_rank(), length)) << "tag " << tag;
        in.assign(length, -1);
      };
      expect_delivery(comm.sendrecv(out, next_rank(), in, previous_rank(), 1), 1);

      Request receive = comm.irecv(in, previous_rank(), 2);
      comm.send(out, next_rank(), 2);
      receive.wait();
      expect_delivery(receive.status(), 2);

      const Request send = comm.isend(out, next_rank(), 3);
      expect_delivery(comm.recv(in, previous_rank(), 3), 3);
    }
  }
}

TEST(PointToPoint, SendrecvMayReplaceWhatItSends) {
  std::vector<int> data = message_of(world().rank(), 50000);
  world().sendrecv(data, next_rank(), data, previous_rank());
  EXPECT_TRUE(data == message_of(previous_rank(), 50000));
}

TEST(PointToPoint, TagsSelectAndEqualTagsKeepTheirOrder) {
  const Communicator graph = ring();
  const Request sends[] = {graph.isend(10, next_rank(), 1), graph.isend(11, next_rank(), 1),
                           graph.isend(20, next_rank(), 2)};
  int got[3] = {};
  graph.recv(got[0], previous_rank(), 2);
  graph.recv(got[1], previous_rank(), 1);
  expect_status(graph.recv(got[2], any_source, any_tag), previous_rank(), 1, 1);
  EXPECT_THAT(got, ElementsAre(20, 10, 11));
}

TEST(PointToPoint, AWildcardDoesNotCatchTheMessagesOfCollectives) {
  for (const Communicator& comm : {ring(), ring().base()}) {
    int got = -1;
    Request receive = comm.irecv(got, any_source, any_tag);
    EXPECT_EQ(comm.with_algorithm("direct").allreduce(5, op::max), 5);
    comm.send(6, next_rank());
    receive.wait();
    EXPECT_EQ(got, 6);
  }
}

TEST(PointToPoint, AListMayReceiveAShorterMessage) {
  for (const bool staging : {false, true}) {
    std::vector in(4, -1);
    const Status status =
        ring().with_staging(staging).sendrecv(std::vector{1, 2}, next_rank(), in, previous_rank());
    EXPECT_EQ(status.count, 2);
    EXPECT_THAT(in, ElementsAre(1, 2, -1, -1));
  }
}

TEST(PointToPoint, AContainerCanTakeTheLengthOfTheMessage) {
  const Communicator graph = ring();
  std::vector<int> in(5);
  for (const int length : {3, 0, 20000}) {
    const Request send = graph.isend(message_of(graph.rank(), length), next_rank(), 4);
    expect_status(graph.recv_resized(in, any_source, any_tag), previous_rank(), 4, length);
    EXPECT_TRUE(in == message_of(previous_rank(), length)) << length;
  }
}

TEST(PointToPoint, NothingHappensWithNoRank) {
  for (const Communicator& comm : {world(), ring(), ring().with_staging()}) {
    int kept = 7;
    comm.send(1, no_rank);
    comm.isend(1, no_rank).wait();
    comm.irecv(kept, no_rank).wait();
    EXPECT_EQ(comm.recv(kept, no_rank).count, 0);
    EXPECT_EQ(comm.sendrecv(1, no_rank, kept, no_rank).source, no_rank);
    EXPECT_EQ(kept, 7);
  }
}

TEST(PointToPoint, BetweenTwoGroupsNamesTheRemoteRanks) {
  if (world().size() == 1) GTEST_SKIP() << "needs two groups";
  const Network groups = even_and_odd_ranks();
  const Communicator& comm = groups.comm;
  for (int remote = 0; remote < comm.remote_size(); ++remote) {
    int process = -1;
    expect_status(comm.sendrecv(world().rank(), remote, process, remote), remote, 0, 1);
    EXPECT_EQ(process, groups.wiring.members[groups.me].sources[remote]);
  }
  EXPECT_THROW(comm.send(1, comm.remote_size()), InputError);
}

TEST(PointToPoint, AgainstTheDirectionOfAnEdgeIsRefusedButWorksOnTheBase) {
  if (world().size() < 3) GTEST_SKIP() << "needs a rank that is no destination";
  const Communicator graph = ring();
  std::vector<int> in(1);
  const auto points_to_base = is_refused("base()");
  EXPECT_THAT([&] { graph.send(1, previous_rank()); }, points_to_base);
  EXPECT_THAT([&] { (void)graph.isend(1, graph.rank()); }, points_to_base);
  EXPECT_THAT([&] { graph.recv(in, next_rank()); }, points_to_base);
  EXPECT_THAT([&] { (void)graph.irecv(in, next_rank()); }, points_to_base);
  EXPECT_THAT([&] { graph.recv_resized(in, next_rank()); }, points_to_base);
  EXPECT_THAT([&] { graph.sendrecv(1, next_rank(), in, next_rank()); }, points_to_base);
  EXPECT_THAT([&] { graph.sendrecv(1, previous_rank(), in, previous_rank()); }, points_to_base);
  graph.base().sendrecv(graph.rank(), previous_rank(), in, next_rank());
  EXPECT_THAT(in, ElementsAre(next_rank()));

  // No half of a refused sendrecv has happened.
  graph.sendrecv(2, next_rank(), in, previous_rank());
  EXPECT_THAT(in, ElementsAre(2));
}

}  // namespace
}  // namespace cartwright::testing
