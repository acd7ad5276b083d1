#include <cartwright/comm/communicator.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/scoped.hpp"
#include "support/world.hpp"

#include <numeric>
#include <ranges>

namespace cartwright::testing {
namespace {

using Blocks = std::vector<std::vector<int>>;
constexpr int untouched = -7;

Request alltoall_of(const Communicator& comm, const Blocks& out, Blocks& in) {
  return comm.alltoallw_init({out.begin(), out.end()}, {in.begin(), in.end()});
}

void run(Request& request) {
  request.start();
  request.wait();
}

/// Each rank sends one block to the next.
Communicator ring() {
  return world()
      .with_naming(CartesianNaming({world().size()}, {true}))
      .make_graph(Stencil(std::vector<Offset>{{1}}), "none");
}

int previous_rank() { return (world().rank() + world().size() - 1) % world().size(); }

/// Its length, 0 at times, and its values tell the sender, the edge and the round.
std::vector<int> block_from(int rank, int edge, int round) {
  std::vector<int> block((rank + edge) % 4);
  std::iota(block.begin(), block.end(), ((rank * 100 + edge) * 10 + round) * 10);
  return block;
}

void expect_blocks_to_follow_their_edges(const Communicator& graph) {
  const std::vector<int> sources = graph.neighborhood().sources;
  const int edges = static_cast<int>(sources.size());
  const auto expected = [&](int edge, int round) {
    return sources[edge] == no_rank ? std::vector(2, untouched)
                                    : block_from(sources[edge], edge, round);
  };
  Blocks out;
  Blocks in;
  for (int edge = 0; edge < edges; ++edge) {
    out.push_back(block_from(graph.rank(), edge, 0));
    in.emplace_back(expected(edge, 0).size(), untouched);
  }
  Request request = alltoall_of(graph, out, in);
  for (int round = 0; round < 3; ++round) {
    for (int edge = 0; edge < edges; ++edge) {
      std::ranges::copy(block_from(graph.rank(), edge, round), out[edge].begin());
    }
    run(request);
    for (int edge = 0; edge < edges; ++edge) EXPECT_EQ(in[edge], expected(edge, round)) << edge;
  }
}

TEST(Alltoallw, BlocksFollowTheirEdgesOnRandomGraphsWithOpenEdges) {
  const DeclaredNodes nodes;
  Random random(13);
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = random.between(1, 3);
    const CartesianNaming naming{random.dims(dimension, world().size()), random.coins(dimension)};
    expect_blocks_to_follow_their_edges(
        world().with_naming(naming).make_graph(random.stencil(dimension, 2)));
  }
}

// MPI's own neighborhood collectives swap these in some libraries.
TEST(Alltoallw, KeepsApartEdgesToOnePeerOnPeriodicExtentsOfOneAndTwo) {
  const int two = world().size() % 2 == 0 ? 2 : 1;
  const CartesianNaming naming({two, 1, world().size() / two}, {true, true, true});
  expect_blocks_to_follow_their_edges(world().with_naming(naming).make_graph(D3Q27));
}

TEST(Alltoallw, MatchesMpiOnAGraphWithoutDuplicateEdges) {
  const int rows = world().size() % 2 == 0 ? 2 : 1;
  const Communicator graph =
      world().with_naming(CartesianNaming({rows, world().size() / rows})).make_graph(D2Q9);
  const Neighborhood neighbors = graph.neighborhood();
  Blocks out;
  Blocks in(8, {untouched});
  std::vector<int> for_mpi;
  for (int edge = 0; edge < 8; ++edge) {
    out.push_back({100 * graph.rank() + edge});
    if (neighbors.destinations[edge] != no_rank) for_mpi.push_back(out[edge][0]);
  }
  Request request = alltoall_of(graph, out, in);
  run(request);
  for_mpi.resize(8);
  std::vector<int> from_mpi(8);
  MPI_Neighbor_alltoall(for_mpi.data(), 1, MPI_INT, from_mpi.data(), 1, MPI_INT, graph.handle());
  for (int edge = 0, present = 0; edge < 8; ++edge) {
    EXPECT_EQ(in[edge][0], neighbors.sources[edge] == no_rank ? untouched : from_mpi[present++]);
  }
}

TEST(Alltoallw, RunsOverEveryoneWithoutAGraph) {
  std::vector<int> values(world().size());
  std::iota(values.begin(), values.end(), 100 * world().rank());
  Blocks out;
  for (const int value : values) out.push_back({value});
  Blocks in(values.size(), {untouched});
  Request request = alltoall_of(world(), out, in);
  run(request);
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, values.data(), 1, MPI_INT, MPI_COMM_WORLD);
  for (std::size_t rank = 0; rank < values.size(); ++rank) EXPECT_EQ(in[rank][0], values[rank]);
}

template <class T>
T entry(int rank, int i, int j, int k) {
  return static_cast<T>(1 + rank * 13 + i * 42 + j * 7 + k);
}

/// Sends a part of a 5x6x7 View into the same part of another one.
template <class T, class SendLayout, class ReceiveLayout>
void expect_index_order(std::pair<int, int> rows, std::pair<int, int> columns) {
  const Kokkos::View<T***, SendLayout> out("out", 5, 6, 7);
  const Kokkos::View<T***, ReceiveLayout> in("in", 5, 6, 7);
  const auto host_out = Kokkos::create_mirror_view(out);
  for (int n = 0; n < 210; ++n) {
    host_out(n / 42, n / 7 % 6, n % 7) = entry<T>(world().rank(), n / 42, n / 7 % 6, n % 7);
  }
  Kokkos::deep_copy(out, host_out);
  const Kokkos::View<const T***, SendLayout> read_only = out;
  Request request = ring().alltoallw_init({Kokkos::subview(read_only, rows, Kokkos::ALL, columns)},
                                          {Kokkos::subview(in, rows, Kokkos::ALL, columns)});
  run(request);
  const auto host_in = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), in);
  int wrong = 0;
  for (int n = 0; n < 210; ++n) {
    const int i = n / 42;
    const int k = n % 7;
    const bool sent =
        i >= rows.first && i < rows.second && k >= columns.first && k < columns.second;
    wrong += host_in(i, n / 7 % 6, k) != (sent ? entry<T>(previous_rank(), i, n / 7 % 6, k) : 0);
  }
  EXPECT_EQ(wrong, 0) << sizeof(T) << " bytes from row " << rows.first << ", " << columns.first;
}

TEST(Alltoallw, ViewsTravelInIndexOrderWhateverTheirLayout) {
  using Left = Kokkos::LayoutLeft;
  using Right = Kokkos::LayoutRight;
  using Range = std::pair<int, int>;
  // All of it, a block, a slice and nothing.
  for (const auto& [rows, columns] : std::vector<std::pair<Range, Range>>{
           {{0, 5}, {0, 7}}, {{1, 4}, {2, 5}}, {{0, 5}, {6, 7}}, {{2, 2}, {0, 7}}}) {
    expect_index_order<double, Right, Right>(rows, columns);
    expect_index_order<float, Left, Right>(rows, columns);
    expect_index_order<std::uint8_t, Right, Left>(rows, columns);
    expect_index_order<std::int16_t, Left, Left>(rows, columns);
  }
}

TEST(Alltoallw, KeepsItsViewsAliveAndMayChangeTheShape) {
  std::vector<int> in(6, untouched);
  Request request = [&] {
    const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> out("out", 2, 3);
    for (int n = 0; n < 6; ++n) out(n / 3, n % 3) = n;
    Request made = ring().alltoallw_init({out}, {in});
    EXPECT_GT(out.use_count(), 1);
    return made;
  }();
  run(request);
  EXPECT_THAT(in, ::testing::ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(Alltoallw, MessagesMixNeitherWithEachOtherNorWithTheUsers) {
  const Communicator graph = ring();
  int mine = untouched;
  MPI_Request pending[2];
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, graph.handle(), &pending[0]);
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, graph.base().handle(), &pending[1]);

  const Blocks out[] = {{{1}}, {{2}}};
  Blocks in[] = {{{0}}, {{0}}};
  Request requests[] = {alltoall_of(graph, out[0], in[0]), alltoall_of(graph, out[1], in[1])};
  for (const int i : {0, 1}) requests[(world().rank() + i) % 2].start();
  for (Request& request : requests) request.wait();
  EXPECT_EQ(in[0], out[0]);
  EXPECT_EQ(in[1], out[1]);
  for (MPI_Request& request : pending) {
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  EXPECT_EQ(mine, untouched);
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(Request, TestAloneCompletesALargeMessageAndNotBeforeItIsSent) {
  const Blocks out{std::vector(1 << 20, world().rank())};
  Blocks in{std::vector(1 << 20, untouched)};
  Request request = alltoall_of(ring(), out, in);
  if (world().rank() == 0) {
    request.start();
    EXPECT_EQ(request.test(), world().size() == 1);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (world().rank() != 0) request.start();
  while (!request.test()) {
  }
  EXPECT_EQ(std::ranges::count(in[0], previous_rank()), 1 << 20);
}

TEST(Request, CannotStartTwiceAndFinishesWhenItEnds) {
  const Blocks out{{world().rank()}};
  Blocks in{{untouched}};
  {
    Request request = alltoall_of(ring(), out, in);
    request.start();
    EXPECT_THAT([&] { request.start(); }, fails_with<std::logic_error>("wait for it first"));
  }
  EXPECT_EQ(in[0][0], previous_rank());
}

TEST(Alltoallw, AMistakeOnOneRankIsRefusedOnAll) {
  const bool last = world().rank() == world().size() - 1;
  const std::string culprit = "rank " + std::to_string(world().size() - 1);
  Blocks in{std::vector(last ? 3 : 2, 0)};
  EXPECT_THAT([&] { alltoall_of(ring(), {{1, 2}}, in); },
              is_refused(culprit, "12 bytes", "sends 8"));
  EXPECT_THAT([&] { alltoall_of(ring(), Blocks(last ? 2 : 1), in); },
              is_refused(culprit, "2 send"));
}

TEST(HugeMessage, ArrivesWholeBeyondTheRangeOfInt) {
  constexpr std::size_t count = (std::size_t{1} << 28U) + 3;
  const Communicator graph = world()
                                 .with_naming(CartesianNaming({world().size()}))
                                 .make_graph(Stencil(std::vector<Offset>{{1}}), "none");
  ASSERT_EQ(graph.size(), 2);
  std::vector<std::uint64_t> data(count);
  const auto counts_up = [&] {
    return std::ranges::equal(data, std::views::iota(std::size_t{1}, count + 1));
  };
  if (graph.rank() == 0) std::iota(data.begin(), data.end(), std::uint64_t{1});
  Request request = graph.alltoallw_init({data}, {data});
  run(request);
  EXPECT_TRUE(counts_up());

  if (graph.rank() == 0) std::ranges::fill(data, 0);
  world().bcast(data, 1);
  EXPECT_TRUE(counts_up());
}

}  // namespace
}  // namespace cartwright::testing
