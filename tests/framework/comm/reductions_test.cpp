// Operators and element types. Who reduces whose data is left to collectives_test.cpp.

#include "framework/comm/model/network.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <typeinfo>

namespace cartwright::testing {
namespace {

template <class T, class Op>
concept CanAllreduce = requires(const Communicator& comm, T value) { comm.allreduce(value, Op{}); };

static_assert(CanAllreduce<bool, decltype(op::logical_or)>);
static_assert(!CanAllreduce<double, decltype(op::bit_or)>);
static_assert(!CanAllreduce<bool, decltype(op::sum)>, "a bool cannot hold the sum");

/// Long enough for the vector loops of MPI libraries. Unsigned types get values with the top bit
/// set; the others get small ones, whose sums and products are exact in any order.
template <class T>
std::vector<T> contribution_of(int rank) {
  Random random(rank);
  std::vector<T> values(131);
  for (T& value : values) {
    const bool large = std::is_unsigned_v<T> && random.coin();
    value = large ? static_cast<T>(random.bits()) : static_cast<T>(random.between(-2, 3));
  }
  return values;
}

template <class T, class Op, class Fold>
void expect_serial_fold(Op op, Fold fold) {
  // Unsigned arithmetic wraps, and must not be promoted to int on the way.
  using Wide = std::conditional_t<std::is_unsigned_v<T>, std::uint64_t, T>;
  std::vector<T> expected = contribution_of<T>(0);
  for (int rank = 1; rank < world().size(); ++rank) {
    std::ranges::transform(expected, contribution_of<T>(rank), expected.begin(),
                           [&](Wide a, Wide b) { return static_cast<T>(fold(a, b)); });
  }
  std::vector<T> mine = contribution_of<T>(world().rank());
  std::vector<T> result(mine.size());
  SCOPED_TRACE(std::string(typeid(T).name()) + " " + typeid(Op).name());
  EXPECT_EQ(world().allreduce(mine.back(), op), expected.back());
  world().allreduce(std::as_const(mine), result, op);
  EXPECT_EQ(result, expected);
  std::ranges::fill(result, T{});
  world().with_algorithm("direct").allreduce(mine, result, op);
  EXPECT_EQ(result, expected);
  world().allreduce(mine, mine, op);
  EXPECT_EQ(mine, expected);
}

template <class T>
void expect_all_operators() {
  expect_serial_fold<T>(op::sum, std::plus{});
  expect_serial_fold<T>(op::product, std::multiplies{});
  expect_serial_fold<T>(op::min, std::ranges::min);
  expect_serial_fold<T>(op::max, std::ranges::max);
  if constexpr (std::integral<T>) {
    expect_serial_fold<T>(op::logical_and, std::logical_and{});
    expect_serial_fold<T>(op::logical_or, std::logical_or{});
    expect_serial_fold<T>(op::bit_and, std::bit_and{});
    expect_serial_fold<T>(op::bit_or, std::bit_or{});
    expect_serial_fold<T>(op::bit_xor, std::bit_xor{});
  }
}

TEST(Allreduce, MatchesASerialFoldForEveryOperator) {
  expect_all_operators<float>();
  expect_all_operators<double>();
  expect_all_operators<long double>();
  expect_all_operators<std::uint8_t>();
  expect_all_operators<std::uint16_t>();
  expect_all_operators<std::int16_t>();
  expect_all_operators<int>();
  expect_all_operators<std::uint64_t>();
}

TEST(Allreduce, TakesBools) {
  const bool first = world().rank() == 0;
  EXPECT_TRUE(world().allreduce(first, op::logical_or));
  EXPECT_EQ(world().allreduce(first, op::logical_and), world().size() == 1);
}

TEST(Allreduce, OfExactSumsLosesNothing) {
  ExactSum sum;
  sum.add(-0.25);
  if (world().rank() == 0) sum.add(1e300);
  if (is_last()) sum.add(-1e300);
  EXPECT_EQ(world().allreduce(sum, op::sum).value(), -0.25 * world().size());
}

TEST(Allreduce, SumsComplexNumbers) {
  const double ranks = world().size();
  EXPECT_EQ(world().allreduce(std::complex(1.0, -2.0), op::sum), std::complex(ranks, -2 * ranks));
}

/// Has padding, and a size that no MPI type has.
struct Span {
  double total;
  int first;
  int last;
  bool in_order;
};

TEST(Allreduce, AppliesAFunctionOfStructsInRankOrder) {
  const auto join = [](const Span& a, const Span& b) {
    return Span{a.total + b.total, a.first, b.last,
                a.in_order && b.in_order && a.last + 1 == b.first};
  };
  for (const char* algorithm : {"auto", "direct", "mpi"}) {
    const Span all = world().with_algorithm(algorithm).allreduce(
        Span{0.5, world().rank(), world().rank(), true}, join);
    EXPECT_TRUE(all.in_order) << algorithm;
    EXPECT_EQ(all.last - all.first, world().size() - 1);
    EXPECT_EQ(all.total, 0.5 * world().size());
  }
}

TEST(Allreduce, EachRequestKeepsItsOwnCopyOfAFunction) {
  for (const char* algorithm : {"direct", "mpi"}) {
    const auto sum_with = [&](int surcharge, int& result) {
      return world().with_algorithm(algorithm).iallreduce(
          1, result, [held = std::vector(1, surcharge)](int a, int b) { return a + b + held[0]; });
    };
    int results[2] = {};
    Request requests[] = {sum_with(10, results[0]), sum_with(100, results[1])};
    wait_all(requests);
    EXPECT_EQ(results[0], 11 * world().size() - 10) << algorithm;
    EXPECT_EQ(results[1], 101 * world().size() - 100) << algorithm;
  }
}

TEST(Allreduce, OnAGraphRoundsInSourceOrderWithEveryAlgorithm) {
  const auto term_of = [](int rank) { return std::pow(-7.3, rank % 9) / 3; };
  const Network torus = moore_torus();
  double expected = 0;
  for (const int source : torus.wiring.members[torus.me].sources) expected += term_of(source);
  for (const char* algorithm : {"direct", "combining"}) {
    EXPECT_EQ(torus.comm.with_algorithm(algorithm).allreduce(term_of(torus.me), op::sum), expected)
        << algorithm;
  }
}

TEST(Allreduce, WithoutSourcesGivesTheIdentity) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Communicator alone = world().make_graph({}, {no_rank});
  EXPECT_EQ(alone.allreduce(5.0, op::sum), 0);
  EXPECT_EQ(alone.allreduce(5.0, op::product), 1);
  EXPECT_EQ(alone.allreduce(5.0, op::min), infinity);
  EXPECT_EQ(alone.allreduce(5.0, op::max), -infinity);
  EXPECT_EQ(alone.allreduce(5, op::max), std::numeric_limits<int>::lowest());
  EXPECT_EQ(alone.allreduce(5, op::bit_and), ~0);
  EXPECT_EQ(alone.allreduce(5, op::bit_or), 0);
  EXPECT_EQ(alone.allreduce(5, op::bit_xor), 0);
  EXPECT_TRUE(alone.allreduce(false, op::logical_and));
  EXPECT_FALSE(alone.allreduce(true, op::logical_or));
}

TEST(Allreduce, OfExactSumsOnAGraphRunsOverTheSources) {
  ExactSum sum;
  sum.add(world().rank() + 0.5);
  EXPECT_EQ(ring().allreduce(sum, op::sum).value(), previous_rank() + 0.5);
}

TEST(Scan, OfSingleValuesReturnsTheResult) {
  const int rank = world().rank();
  EXPECT_EQ(world().scan(rank + 1, op::sum), (rank + 1) * (rank + 2) / 2);
  EXPECT_EQ(world().exscan(rank + 1, op::sum), rank * (rank + 1) / 2);
  EXPECT_EQ(world().exscan(2.0, op::product), std::ldexp(1.0, rank));
  EXPECT_EQ(world().exscan(rank + 1, [](int /*earlier*/, int later) { return later; }), rank);
}

}  // namespace
}  // namespace cartwright::testing
