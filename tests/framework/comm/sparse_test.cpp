// Sparse exchanges, against a dense MPI_Alltoallv.

#include "framework/comm/mpi_spy.hpp"
#include "sparse/exchange.hpp"
#include "support/mpi_test.hpp"

#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <numeric>
#include <thread>

namespace {
std::size_t allocated_bytes = 0;
}

#ifndef __CUDA_ARCH__
void* operator new(std::size_t bytes) {
  allocated_bytes += bytes;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace cartwright::testing {
namespace {

using Ints = std::vector<int>;
using ::testing::ElementsAreArray;

constexpr std::array algorithms{"auto", "personalized", "non-blocking", "locality-personalized",
                                "locality-non-blocking"};

struct Blocks {
  Ints ranks = {};
  Ints counts = {};
  Ints data = {};

  void add(Random& random, int rank, int count) {
    ranks.push_back(rank);
    counts.push_back(count);
    for (const int value : random.list(count, 0, 1'000'000)) data.push_back(value);
  }
  bool operator==(const Blocks&) const = default;
};

/// Each block travels as its count and then its data.
Blocks by_dense_exchange(const Communicator& comm, const Blocks& sent) {
  const int ranks = comm.topology() == Topology::bipartite ? comm.remote_size() : comm.size();
  Ints out;
  Ints out_counts(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    auto next = sent.data.begin();
    for (std::size_t i = 0; i < sent.ranks.size(); next += sent.counts[i++]) {
      if (sent.ranks[i] != rank) continue;
      out.push_back(sent.counts[i]);
      out.insert(out.end(), next, next + sent.counts[i]);
      out_counts[rank] += 1 + sent.counts[i];
    }
  }
  Ints in_counts(ranks);
  MPI_Alltoall(out_counts.data(), 1, MPI_INT, in_counts.data(), 1, MPI_INT, comm.handle());
  Ints out_places(ranks + 1);
  Ints in_places(ranks + 1);
  std::partial_sum(out_counts.begin(), out_counts.end(), out_places.begin() + 1);
  std::partial_sum(in_counts.begin(), in_counts.end(), in_places.begin() + 1);
  Ints in(in_places.back() + 1);
  out.push_back(0);
  MPI_Alltoallv(out.data(), out_counts.data(), out_places.data(), MPI_INT, in.data(),
                in_counts.data(), in_places.data(), MPI_INT, comm.handle());
  Blocks received;
  for (int rank = 0; rank < ranks; ++rank) {
    for (int at = in_places[rank]; at < in_places[rank + 1]; at += 1 + in[at]) {
      received.ranks.push_back(rank);
      received.counts.push_back(in[at]);
      received.data.insert(received.data.end(), &in[at + 1], &in[at + 1 + in[at]]);
    }
  }
  return received;
}

Blocks by_sparse_exchange(const Communicator& comm, const Blocks& sent, bool are_equal) {
  Ints data{-1, -1, -1};
  const Arrivals arrivals = are_equal
                                ? comm.alltoall_crs(sent.ranks, std::span(sent.data), data)
                                : comm.alltoallv_crs(sent.ranks, sent.data, sent.counts, data);
  return {arrivals.sources, {arrivals.counts.begin(), arrivals.counts.end()}, data};
}

enum class Kind {
  none,
  to_self,
  to_one,
  to_all,
  empty_blocks,
  long_blocks,
  repeated,
  random,
  count
};

/// `block` is the length of all blocks, unless it is negative.
Blocks pattern(Random& random, Kind kind, int self, int ranks, int block) {
  Blocks blocks;
  const int count = kind == Kind::none ? 0 : kind == Kind::to_all ? ranks : random.between(0, 7);
  const int favourite = random.between(0, ranks - 1);
  for (int i = 0; i < count; ++i) {
    const int rank = kind == Kind::to_self                     ? self % ranks
                     : kind == Kind::to_one                    ? ranks / 2
                     : kind == Kind::to_all                    ? ranks - 1 - i
                     : kind == Kind::repeated && random.coin() ? favourite
                                                               : random.between(0, ranks - 1);
    const int length = block >= 0 ? block : random.between(0, 4);
    blocks.add(random, kind == Kind::random && i == 3 ? no_rank : rank,
               kind == Kind::empty_blocks  ? 0
               : kind == Kind::long_blocks ? 5000 * length
                                           : length);
  }
  return blocks;
}

void expect_like_dense(const Communicator& comm, int ranks) {
  Random random(world().rank());
  for (int kind = 0; kind < static_cast<int>(Kind::count); ++kind) {
    for (const int block : {-1, 3}) {
      const Blocks sent = pattern(random, static_cast<Kind>(kind), comm.rank(), ranks, block);
      const Blocks expected = by_dense_exchange(comm, sent);
      for (const char* algorithm : algorithms) {
        EXPECT_TRUE(by_sparse_exchange(comm.with_algorithm(algorithm), sent, block >= 0) ==
                    expected)
            << algorithm << ", pattern " << kind << ", block " << block;
      }
    }
  }
}

TEST(Sparse, EqualsADenseExchangeOnAnyNodes) {
  expect_like_dense(world(), world().size());
  Random random(1);
  for (int trial = 0; trial < 3; ++trial)
    expect_like_dense(scattered_over(random_layout(random), random), world().size());
}

TEST(Sparse, CrossesBetweenTwoGroups) {
  if (world().size() < 2) GTEST_SKIP() << "needs two ranks";
  Random random(2);
  const Communicator all = scattered_over(random_layout(random), random);
  const Communicator both = all.make_bipartite(all.rank() % 3 == 0);
  expect_like_dense(both, both.remote_size());
}

TEST(Sparse, AThousandExchangesInARowDoNotMix) {
  Random shared(3);
  const Communicator comm = scattered_over(random_layout(shared), shared);
  Random own(world().rank());
  std::vector<Blocks> sent;
  std::vector<Blocks> expected;
  for (int i = 0; i < 23; ++i) {
    const Kind kind = i % 5 == 0 ? Kind::none : Kind::random;
    expected.push_back(
        by_dense_exchange(comm, sent.emplace_back(pattern(own, kind, 0, comm.size(), -1))));
  }
  // The last run changes the algorithm at random.
  for (std::size_t run = 0; run <= algorithms.size(); ++run) {
    int wrong = 0;
    for (int i = 0; i < 1000; ++i) {
      if (own.between(0, 99) == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
      const char* algorithm = algorithms[run < algorithms.size() ? run : shared.between(0, 4)];
      if (by_sparse_exchange(comm.with_algorithm(algorithm), sent[i % 23], false) !=
          expected[i % 23])
        ++wrong;
    }
    EXPECT_EQ(wrong, 0) << "run " << run;
  }
}

Ints all_ranks_of(const Communicator& comm) {
  Ints ranks(comm.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

TEST(Sparse, LocalityAwareFormsSendOneMessageToEachOtherNode) {
  Random random(4);
  const std::string layout = random_layout(random);
  const Machine machine = Machine::parse(layout);
  const Communicator comm = scattered_over(layout, random);
  const Ints node_of = comm.allgather(machine.location(world().rank()).node);
  const Ints everyone = all_ranks_of(comm);
  for (const std::string_view algorithm : algorithms) {
    if (algorithm == "auto") continue;
    Ints data = everyone;
    const MpiSpy spy;
    comm.with_algorithm(algorithm).alltoall_crs(everyone, data, data);
    EXPECT_EQ(data, Ints(comm.size(), comm.rank()));
    Ints messages(machine.nodes());
    for (const auto& [peer, bytes] : spy.sends) {
      if (bytes > 1) ++messages[node_of[peer]];  // and so is not the barrier's
    }
    for (int node = 0; node < machine.nodes(); ++node) {
      if (node == node_of[comm.rank()]) continue;
      EXPECT_EQ(messages[node], algorithm.starts_with("locality") ? 1 : machine.node_sizes()[node])
          << algorithm << " on " << layout;
    }
  }
}

TEST(Sparse, NonBlockingFormsTakeNoMoreMemoryOnMoreRanks) {
  if (world().size() < 8 || world().size() % 2 != 0) GTEST_SKIP() << "needs 4 nodes of 2 ranks";
  const Communicator all = adopted_on(std::to_string(world().size() / 2) + "x2");
  const Communicator four = all.split(all.rank() < 4 ? 0 : 1);
  const Ints destinations = all.rank() == 0 ? Ints{2, 3} : Ints{};
  const auto bytes_on = [&](const Communicator& comm) {
    Ints received;
    comm.alltoall_crs(destinations, destinations, received);
    const std::size_t before = allocated_bytes;
    comm.alltoall_crs(destinations, destinations, received);
    return allocated_bytes - before;
  };
  for (const std::string_view algorithm : algorithms) {
    const std::size_t on_four = bytes_on(four.with_algorithm(algorithm));
    const std::size_t on_all = bytes_on(all.with_algorithm(algorithm));
    if (all.rank() < 4) {
      EXPECT_EQ(on_all == on_four, algorithm.ends_with("non-blocking")) << algorithm;
    }
  }
}

TEST(Sparse, AutoChoosesByTheMachineAndThePattern) {
  if (world().size() < 8 || world().size() % 4 != 0) GTEST_SKIP() << "needs 2 nodes of 4 ranks";
  const auto choice = [](const Communicator& comm, const Ints& destinations, int block) {
    Ints data(destinations.size() * block, comm.rank());
    const Arrivals arrivals = comm.alltoall_crs(destinations, data, data);
    for (std::size_t i = 0; i < arrivals.sources.size(); ++i)
      EXPECT_EQ(data[i * block], arrivals.sources[i]);
    return arrivals.algorithm;
  };
  const Ints everyone = all_ranks_of(world());
  const Communicator nodes = adopted_on(std::to_string(world().size() / 4) + "x4");
  const Communicator one_node = adopted_on("1x" + std::to_string(world().size()));
  for (const std::string plain : {"personalized", "non-blocking"}) {
    EXPECT_EQ(choice(one_node, everyone, 2), plain);
    EXPECT_EQ(choice(nodes, everyone, 2), "locality-" + plain);
    EXPECT_EQ(choice(nodes, everyone, 20'000), plain);
    EXPECT_EQ(choice(nodes, {world().size() - 1 - nodes.rank()}, 2), plain);
    // One rank alone would choose otherwise.
    EXPECT_EQ(choice(nodes, nodes.rank() == 0 ? Ints{} : everyone, 2), "locality-" + plain);
    for (const Communicator& comm : {nodes, one_node})
      comm.state().group->sparse->most_counted_ranks = 4;
  }
}

TEST(Sparse, TakesViewsOfAnyLayoutAndFitsTheirRows) {
  const int self = world().rank();
  const Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> whole("whole", 3, 5);
  for (int i = 0; i < 15; ++i) whole(i / 5, i % 5) = 100 * self + i;
  const auto rows = Kokkos::subview(whole, Kokkos::ALL, std::pair(1, 3));
  const Kokkos::View<int* [2], Kokkos::LayoutRight, Kokkos::HostSpace> table("table", 2);
  table(0, 0) = table(1, 0) = next_rank();
  table(0, 1) = 2;
  table(1, 1) = 4;
  const auto next = Kokkos::subview(table, Kokkos::ALL, 0);
  const Counts counts = Kokkos::subview(table, Kokkos::ALL, 1);
  const int source = 100 * previous_rank();
  for (const bool stages : {false, true}) {
    Kokkos::View<int* [2], Kokkos::LayoutLeft, Kokkos::HostSpace> got("got", 0);
    world().with_staging(stages).alltoallv_crs(next, rows, counts.placed_at({4, 0}), got);
    EXPECT_THAT(std::span(got.data(), got.size()),
                ElementsAreArray(
                    {source + 11, source + 1, source + 6, source + 12, source + 2, source + 7}));
  }
}

TEST(Sparse, OnAGraphReachesNeighborsOnly) {
  const Communicator ring = world().make_graph_from_destinations({next_rank()});
  Ints data{7};
  EXPECT_EQ(ring.alltoall_crs({next_rank()}, data, data).sources, ring.neighborhood().sources);
  if (world().size() == 1) return;
  EXPECT_THAT([&] { ring.alltoall_crs(Ints{world().rank()}, data, data); }, is_refused("base()"));
}

TEST(Sparse, OneRanksMistakeFailsOnAllAndLeavesNoMessageBehind) {
  Random random(5);
  const Communicator all = scattered_over(random_layout(random), random);
  const std::string culprit = "on rank " + std::to_string(all.size() - 1);
  const Ints everyone = all_ranks_of(all);
  for (const char* algorithm : algorithms) {
    const Communicator comm = all.with_algorithm(algorithm);
    Ints data;
    const auto sending = [&](const Ints& ranks, const auto& send,
                             const std::optional<Counts>& counts) {
      return [&] {
        if (comm.rank() + 1 < comm.size()) return comm.alltoall_crs(everyone, everyone, data);
        return counts ? comm.alltoallv_crs(ranks, send, *counts, data)
                      : comm.alltoall_crs(ranks, send, data);
      };
    };
    const Ints three(3);
    EXPECT_THAT(sending({0, 99, 0}, three, {}), is_refused(culprit, "destination 99"));
    EXPECT_THAT(sending({-7}, three, Counts{3}), is_refused(culprit, "destination -7"));
    EXPECT_THAT(sending({0, 0}, three, {}), is_refused(culprit, "3 elements", "2 destinations"));
    EXPECT_THAT(sending({}, three, {}), is_refused(culprit, "0 destinations"));
    EXPECT_THAT(sending({0, 0}, three, Counts{3}), is_refused(culprit, "1 send counts"));
    EXPECT_THAT(sending({0, 0}, three, Counts{1, 1}), is_refused(culprit, "add up to 2"));
    EXPECT_THAT(sending({0, 0}, three, Counts{2, 2}), is_refused(culprit, "block 1", "has 3"));
    EXPECT_THAT(sending({0, 0}, three, Counts{-1, 4}), is_refused(culprit, "-1 elements"));
    EXPECT_THAT(sending({0}, three, Counts{2}.placed_at({2})), is_refused(culprit, "from 2 on"));
    EXPECT_THAT(sending({0}, 1.5F, {}), is_refused(culprit, "reals"));
    EXPECT_EQ(comm.alltoall_crs(everyone, everyone, data).sources, everyone);
  }
}

TEST(Sparse, TheReceiverRefusesWhatDoesNotFit) {
  const Ints self{world().rank()};
  Kokkos::View<int* [2], Kokkos::HostSpace> pairs("pairs", 0);
  EXPECT_THAT([&] { world().alltoall_crs(self, Ints(3), pairs); }, is_refused("rows of 8"));
  if (world().size() == 1) return;
  const Ints everyone = all_ranks_of(world());
  Ints data(everyone.size() * (world().rank() == 0 ? 2 : 1));
  EXPECT_THAT([&] { world().alltoall_crs(everyone, data, data); },
              is_refused("2 elements a block from rank 0", "1 from rank 1", "alltoallv_crs"));
}

TEST(Sparse, AnAlgorithmMustSuitTheCall) {
  Ints data;
  EXPECT_THAT([&] { world().with_algorithm("ring").alltoall_crs({}, data, data); },
              is_refused("'ring'", "locality-personalized"));
  EXPECT_THAT([] { world().with_algorithm("Non_Blocking").barrier(); }, is_refused("alltoall_crs"));
  if (world().size() == 1) return;
  const Communicator torn = world().with_checks().with_algorithm(algorithms[world().rank() % 2]);
  EXPECT_THAT([&] { torn.alltoall_crs({}, data, data); }, is_refused("disagree", "personalized"));
}

}  // namespace
}  // namespace cartwright::testing
