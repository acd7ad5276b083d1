// Kokkos Views as buffers.

#include "framework/comm/model/network.hpp"
#include "framework/comm/mpi_spy.hpp"

#include <Kokkos_Core.hpp>

#include <array>
#include <functional>
#include <numeric>

namespace cartwright::testing {
namespace {

using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;
using Host = Kokkos::HostSpace;
using Range = std::pair<int, int>;

static_assert(std::convertible_to<Kokkos::View<const int*>, ConstBufferRef>);
static_assert(!std::convertible_to<Kokkos::View<const int*>, BufferRef>);

/// The elements of a host View in the order of their indices, the last running fastest.
template <class View>
auto addresses_in(const View& view) {
  std::vector<typename View::value_type*> addresses;
  for (std::size_t n = 0; n < view.size(); ++n) {
    std::array<std::size_t, 8> i{};
    std::size_t rest = n;
    for (int axis = static_cast<int>(View::rank) - 1; axis >= 0; --axis) {
      i[axis] = rest % view.extent(axis);
      rest /= view.extent(axis);
    }
    addresses.push_back(&view.access(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7]));
  }
  return addresses;
}

template <class T>
std::vector<T> numbers_of(int rank, std::size_t count) {
  std::vector<T> numbers(count);
  int next = 1 + 1000 * rank;
  for (T& number : numbers) number = static_cast<T>(next++);
  return numbers;
}

/// Fills a View that has no gaps with the numbers of `rank`, in index order.
template <class View>
View numbered(const View& view, int rank = world().rank()) {
  const auto host = Kokkos::create_mirror_view(view);
  const auto numbers = numbers_of<typename View::value_type>(rank, view.size());
  auto number = numbers.begin();
  for (auto* address : addresses_in(host)) *address = *number++;
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View>
auto elements_of(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Host(), view);
  std::vector<typename View::non_const_value_type> elements;
  for (const auto* address : addresses_in(host)) elements.push_back(*address);
  return elements;
}

/// Passes `out` on to the next rank's `in` in many ways; `check` must also reset `in`.
void pass_on_in_every_way(const ConstBuffer& listed_out, const Buffer& listed_in,
                          ConstBufferRef out, BufferRef in, const std::function<void()>& check) {
  const Communicator graph = ring();
  for (const bool staging : {false, true}) {
    SCOPED_TRACE(staging ? "staged" : "not staged");
    const Communicator comm = graph.with_staging(staging);
    comm.sendrecv(out, next_rank(), in, previous_rank());
    check();
    Request both[] = {comm.irecv(in, previous_rank()), comm.isend(out, next_rank())};
    wait_all(both);
    check();
    comm.alltoall(out, in);
    check();
    comm.with_algorithm("mpi").iallgather(out, in).wait();
    check();
    Request persistent = comm.alltoallw_init({listed_out}, {listed_in});
    persistent.start();
    persistent.wait();
    check();
  }
}

template <class Out, class In>
void expect_same_indices(const Out& out, const In& in) {
  SCOPED_TRACE(std::to_string(static_cast<int>(In::rank)) + " axes");
  numbered(out);
  const typename Out::const_type read_only = out;
  pass_on_in_every_way(read_only, in, read_only, in, [&] {
    EXPECT_EQ(elements_of(in), numbers_of<typename In::value_type>(previous_rank(), in.size()));
    numbered(in, -1);
  });
}

template <class Data, class... Extents>
void expect_no_transpose(Extents... extents) {
  const Kokkos::View<Data, Left> left("left", extents...);
  const Kokkos::View<Data, Right> right("right", extents...);
  expect_same_indices(left, right);
  expect_same_indices(right, left);
}

TEST(Views, OfAnyRankMeetAtTheSameIndicesWhateverTheirLayouts) {
  expect_no_transpose<int>();
  expect_no_transpose<int*>(5);
  expect_no_transpose<int**>(4, 4);
  expect_no_transpose<int**>(67, 35);  // beyond the tiles of a transposing copy
  expect_no_transpose<int**>(0, 3);
  expect_no_transpose<int***>(3, 1, 5);
  expect_no_transpose<int** [2][3]>(4, 5);
  expect_no_transpose<int********>(2, 3, 2, 2, 3, 2, 2, 2);
}

/// Has a size that is no power of two.
struct Color {
  Color() = default;
  explicit Color(int n)
      : channels{static_cast<std::uint8_t>(n), static_cast<std::uint8_t>(n / 256),
                 static_cast<std::uint8_t>(3 * n)} {}
  bool operator==(const Color&) const = default;

  std::uint8_t channels[3];
};

/// Sends a part of a 5x6x7 View into the same part of another one.
template <class T, class SendLayout, class ReceiveLayout>
void expect_part_to_arrive(Range rows, Range columns) {
  SCOPED_TRACE(std::to_string(sizeof(T)) + " bytes from row " + std::to_string(rows.first));
  const auto out = numbered(Kokkos::View<T***, SendLayout>("out", 5, 6, 7));
  const auto in = numbered(Kokkos::View<T***, ReceiveLayout>("in", 5, 6, 7), -1);
  std::vector<T> expected = elements_of(in);
  const std::vector<T> sent = numbers_of<T>(previous_rank(), expected.size());
  for (int n = 0; n < 210; ++n) {
    const int i = n / 42;
    const int k = n % 7;
    if (i >= rows.first && i < rows.second && k >= columns.first && k < columns.second)
      expected[n] = sent[n];
  }
  const auto out_part = Kokkos::subview(out, rows, Kokkos::ALL, columns);
  const auto in_part = Kokkos::subview(in, rows, Kokkos::ALL, columns);
  pass_on_in_every_way(out_part, in_part, out_part, in_part, [&] {
    EXPECT_TRUE(elements_of(in) == expected);
    numbered(in, -1);
  });
}

TEST(Views, StridedSubviewsOfAnyElementLeaveTheRestAlone) {
  // Whole rows, a block, a slice and nothing.
  for (const auto& [rows, columns] : std::vector<std::pair<Range, Range>>{
           {{3, 5}, {0, 7}}, {{1, 4}, {2, 5}}, {{0, 5}, {6, 7}}, {{2, 2}, {0, 7}}}) {
    expect_part_to_arrive<double, Right, Right>(rows, columns);
    expect_part_to_arrive<std::uint8_t, Right, Left>(rows, columns);
    expect_part_to_arrive<std::int16_t, Left, Left>(rows, columns);
    expect_part_to_arrive<Color, Left, Right>(rows, columns);
  }
}

TEST(Views, UnmanagedOnesMayHaveAnyStridesAndAnotherShape) {
  std::vector<int> memory(12);
  std::iota(memory.begin(), memory.end(), 0);
  using Unmanaged = Kokkos::View<const int***, Kokkos::LayoutStride, Host, Kokkos::MemoryUnmanaged>;
  const Unmanaged permuted(memory.data(), Kokkos::LayoutStride(2, 3, 3, 1, 2, 6));
  std::vector<int> in(12);
  ring().alltoall(permuted, in);
  EXPECT_THAT(in, ElementsAre(0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11));
}

TEST(Views, CollectivesMeetAtTheSameIndicesWhenRanksDifferInLayout) {
  const auto run = [](const auto& view) {
    const int ranks = world().size();
    for (const char* algorithm : {"mpi", "direct"}) {
      const Communicator comm = world().with_algorithm(algorithm);
      comm.bcast(numbered(view), ranks - 1);
      EXPECT_EQ(elements_of(view), numbers_of<int>(ranks - 1, 9)) << algorithm;
      comm.allreduce(numbered(view), view, op::min);
      EXPECT_EQ(elements_of(view), numbers_of<int>(0, 9)) << algorithm;
    }
  };
  if (world().rank() % 2 == 0) {
    run(Kokkos::View<int**, Left>("left", 3, 3));
  } else {
    run(Kokkos::View<int**, Right>("right", 3, 3));
  }
}

TEST(Views, BlocksAreCutInIndexOrder) {
  const int ranks = world().size();
  const auto out = numbered(Kokkos::View<int**, Left>("out", ranks, 3));
  const Kokkos::View<int**, Left> in("in", ranks, 3);
  std::vector<int> expected;
  for (int source = 0; source < ranks; ++source) {
    for (int j = 0; j < 3; ++j)
      expected.push_back(numbers_of<int>(source, out.size())[3 * world().rank() + j]);
  }
  for (const char* algorithm : {"mpi", "direct"}) {
    world().with_algorithm(algorithm).alltoall(out, numbered(in, -1));
    EXPECT_EQ(elements_of(in), expected) << algorithm;
  }
}

TEST(Views, ContiguousHostDataIsNeverCopied) {
  if (world().size() == 1) GTEST_SKIP() << "needs a message";
  const Kokkos::View<double***, Right, Host> whole("whole", 4, 20, 30);
  const auto out = Kokkos::subview(whole, 1, Kokkos::ALL, Kokkos::ALL);
  const Kokkos::View<double**, Left, Host> in("in", 600, 1);  // which is in index order too
  const Communicator graph = ring().with_shared_memory(false);
  const auto addresses_seen_in = [](const std::function<void()>& call) {
    const MpiSpy spy;
    call();
    return spy.addresses;
  };
  const auto has_both = ::testing::AllOf(Contains(out.data()), Contains(in.data()));
  EXPECT_THAT(addresses_seen_in([&] {
                const Request receive = graph.irecv(in, previous_rank());
                graph.send(out, next_rank());
              }),
              has_both);
  EXPECT_THAT(addresses_seen_in([&] {
                const Request send = graph.isend(out, next_rank());
                graph.recv(in, previous_rank());
              }),
              has_both);
  EXPECT_THAT(addresses_seen_in([&] { graph.alltoall(out, in); }), has_both);
  EXPECT_THAT(
      addresses_seen_in([&] {
        graph.alltoallw_init(std::vector<ConstBuffer>(1, out), std::vector<Buffer>(1, in)).start();
      }),
      has_both);
  EXPECT_THAT(addresses_seen_in([&] { world().allreduce(out, in, op::sum); }), has_both);
  EXPECT_THAT(addresses_seen_in([&] { world().bcast(out); }), Contains(out.data()));
  EXPECT_THAT(addresses_seen_in([&] { world().ibcast(out).wait(); }), Contains(out.data()));

  EXPECT_THAT(
      addresses_seen_in([&] { graph.with_staging().alltoall(out, in); }),
      ::testing::AllOf(::testing::Not(Contains(out.data())), ::testing::Not(Contains(in.data()))));
}

TEST(Views, APointToPointMessageIsItsElementsAndNothingElse) {
  const Communicator graph = ring();
  const Kokkos::View<double**, Right, Host> out("out", 4, 5);
  const Kokkos::View<double**, Left, Host> in("in", 4, 5);
  const MpiSpy spy;
  const Request send = graph.isend(out, next_rank());
  graph.recv(in, previous_rank());
  EXPECT_EQ(spy.messages, 1);
  EXPECT_EQ(spy.bytes, 20 * sizeof(double));
}

TEST(Views, AReceiveCanSetTheFirstExtent) {
  const Communicator graph = ring();
  Kokkos::View<int*> list;
  Kokkos::View<int**, Left> table("table", 1, 3);
  for (const int rows : {4, 0, 2}) {
    const std::vector<int> out = numbers_of<int>(graph.rank(), std::size_t{3} * rows);
    const Request sends[] = {graph.isend(out, next_rank()), graph.isend(out, next_rank())};
    graph.recv_resized(list, previous_rank());
    EXPECT_EQ(graph.recv_resized(table, previous_rank()).count, out.size());
    EXPECT_EQ(elements_of(list), numbers_of<int>(previous_rank(), out.size()));
    EXPECT_EQ(elements_of(table), elements_of(list));
    EXPECT_EQ(table.extent(0), rows);
    EXPECT_EQ(table.label(), "table");
  }
  const Request send = graph.isend(std::vector(4, 0), next_rank());
  EXPECT_THROW(graph.recv_resized(table, previous_rank()), InputError);
}

TEST(Views, OnlyOneWithOneAxisMayReceiveAShorterMessage) {
  const Communicator graph = ring();
  const Kokkos::View<int**, Right> table("table", 3, 2);
  const std::vector out{7, 8};
  const auto column = Kokkos::subview(table, Kokkos::ALL, 1);
  EXPECT_EQ(graph.sendrecv(out, next_rank(), column, previous_rank()).count, 2);
  EXPECT_THAT(elements_of(table), ElementsAre(0, 7, 0, 8, 0, 0));
  EXPECT_THROW(graph.sendrecv(out, next_rank(), table, previous_rank()), InputError);
}

template <class Layout>
void expect_requests_to_keep_their_views() {
  const Communicator graph = ring();
  const Kokkos::View<int**, Layout, Host> out("out", 50, 60);
  const Kokkos::View<int**, Layout, Host> in("in", 50, 60);
  const auto expect_held_by = [&](const auto& make_requests) {
    {
      const auto requests = make_requests();
      EXPECT_GT(out.use_count(), 1);
      EXPECT_GT(in.use_count(), 1);
    }
    EXPECT_EQ(out.use_count(), 1);
    EXPECT_EQ(in.use_count(), 1);
  };
  expect_held_by([&] { return graph.alltoall_init(out, in); });
  expect_held_by([&] {
    return graph.alltoallw_init(std::vector<ConstBuffer>(1, out), std::vector<Buffer>(1, in));
  });
  expect_held_by([&] { return world().allreduce_init(out, in, op::sum); });

  // Blocking calls remember their schedules, but must not hold on to the memory.
  graph.alltoall(out, in);
  graph.ialltoall(out, in).wait();
  EXPECT_EQ(out.use_count(), 1);

  Request receive = graph.irecv(in, previous_rank());
  EXPECT_GT(in.use_count(), 1);
  const Request send = graph.isend(numbered(decltype(out)("temporary", 50, 60)), next_rank());
  const auto reuses_the_memory = numbered(decltype(out)("next", 50, 60), -1);
  receive.wait();
  EXPECT_TRUE(elements_of(in) == numbers_of<int>(previous_rank(), in.size()));
}

TEST(Views, LiveAsLongAsTheirRequestAndNoLonger) {
  expect_requests_to_keep_their_views<Right>();
  expect_requests_to_keep_their_views<Left>();
}

TEST(Views, OnlyContiguousOnesHaveAnMpiRequest) {
  const auto out = numbered(Kokkos::View<int**, Right, Host>("out", 2, 3));
  const Kokkos::View<int**, Left, Host> in("in", 2, 3);
  Request receive = world().irecv(in, previous_rank());
  Request send = world().isend(out, next_rank());
  EXPECT_THAT([&] { (void)receive.release_handle(); }, is_refused("contiguous"));
  MPI_Request handle = send.release_handle();
  MPI_Wait(&handle, MPI_STATUS_IGNORE);
  receive.wait();
  EXPECT_EQ(elements_of(in), numbers_of<int>(previous_rank(), 6));
}

TEST(Views, OfOtherExtentsAreRefusedUnderChecks) {
  const Kokkos::View<int**, Right, Host> wide("wide", 2, 3);
  const Kokkos::View<int**, Right, Host> tall("tall", 3, 2);
  const Communicator checked = world().with_checks();
  EXPECT_THAT([&] { checked.allreduce(wide, tall, op::sum); }, is_refused("2x3", "3x2"));
  if (world().size() == 1) return;
  EXPECT_THAT([&] { checked.bcast(world().rank() == 0 ? wide : tall); }, is_refused("2x3", "3x2"));
}

TEST(Views, ThatOverlapInAlltoallwLeaveAsTheyWereAndArriveInOrder) {
  const int me = world().rank();
  const Communicator graph =
      world().make_graph(std::vector{previous_rank(), me, me}, std::vector{next_rank(), me, me});
  const Kokkos::View<int**, Right, Host> cells("cells", 4, 4);
  std::iota(cells.data(), cells.data() + 16, 100 * me);
  const auto column = [&](int j) { return Kokkos::subview(cells, Kokkos::ALL, j); };
  const auto row = [&](int i) { return Kokkos::subview(cells, i, Kokkos::ALL); };
  graph.alltoallw({column(0), column(1), column(2)}, {column(3), row(1), row(2)});
  const int own = 100 * me;
  const int other = 100 * previous_rank();
  EXPECT_THAT(std::vector(cells.data(), cells.data() + 16),
              ElementsAre(own, own + 1, own + 2, other,          //
                          own + 1, own + 5, own + 9, own + 13,   //
                          own + 2, own + 6, own + 10, own + 14,  //
                          own + 12, own + 13, own + 14, other + 12));
}

TEST(Views, TakeTheRootsFirstExtentInBcastResized) {
  Kokkos::View<int**, Left, Host> view("view", world().rank() == 0 ? 4 : 0, 3);
  if (world().rank() == 0) numbered(view);
  world().bcast_resized(view);
  EXPECT_EQ(elements_of(view), numbers_of<int>(0, 12));
}

// Long rows go as derived types, short ones are packed, and the two must meet.
TEST(Views, WithRowsOfAnyLengthMeetEachOtherAndLeaveTheGapsAlone) {
  for (const int width : {1, 7, 16, 33, 600, 1000}) {
    constexpr int rows = 300;
    const Kokkos::View<int**, Right, Host> padded_out("out", rows, width + 3);
    const Kokkos::View<int**, Right, Host> padded_in("in", rows, width + 2);
    const Kokkos::View<int**, Left, Host> transposed("transposed", rows, width);
    const auto out = numbered(Kokkos::subview(padded_out, Kokkos::ALL, std::pair(2, width + 2)));
    const auto in = Kokkos::subview(padded_in, Kokkos::ALL, std::pair(1, width + 1));
    Kokkos::deep_copy(padded_in, -1);
    Request send = world().isend(out, next_rank());
    world().recv(transposed, previous_rank());
    send.wait();
    EXPECT_EQ(elements_of(transposed), numbers_of<int>(previous_rank(), out.size()));
    world().sendrecv(transposed, previous_rank(), in, next_rank());
    EXPECT_EQ(elements_of(in), numbers_of<int>(world().rank(), out.size()));
    EXPECT_EQ(std::count(padded_in.data(), padded_in.data() + padded_in.size(), -1), 2 * rows);
  }
}

}  // namespace
}  // namespace cartwright::testing
