#include <cartwright/comm/communicator.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/world.hpp"

#include <functional>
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

TEST(Collectives, MatchMpisOnAStridedView) {
  const Kokkos::View<int**, Kokkos::LayoutRight> table("table", 4, 3);
  const auto column = [&](int j) { return Kokkos::subview(table, Kokkos::ALL, j); };
  const auto host = Kokkos::create_mirror(table);
  for (int n = 0; n < 12; ++n) host.data()[n] = 100 * world().rank() + n;
  Kokkos::deep_copy(table, host);
  const int root = world().size() / 2;
  world().allreduce(column(0), column(0), op::sum);
  world().bcast(column(2), root);

  for (int i = 0; i < 4; ++i) {
    MPI_Allreduce(MPI_IN_PLACE, &host(i, 0), 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(&host(i, 2), 1, MPI_INT, root, MPI_COMM_WORLD);
  }
  const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), table);
  for (int n = 0; n < 12; ++n) EXPECT_EQ(result.data()[n], host.data()[n]) << n;
}

TEST(Allreduce, OfExactSumsLosesNothing) {
  ExactSum sum;
  sum.add(-0.25);
  if (world().rank() == 0) sum.add(1e300);
  if (world().rank() == world().size() - 1) sum.add(-1e300);
  EXPECT_EQ(world().allreduce(sum, op::sum).value(), -0.25 * world().size());
}

TEST(Bcast, CopiesValuesAndStringsFromEveryRoot) {
  for (int root = 0; root < world().size(); ++root) {
    Shift shift{world().rank(), 7};
    std::string text(world().rank(), static_cast<char>('a' + world().rank()));
    world().bcast(shift, root);
    world().bcast(text, root);
    EXPECT_EQ(shift, (Shift{root, 7}));
    EXPECT_EQ(text, std::string(root, static_cast<char>('a' + root)));
  }
}

TEST(Collectives, RefusalsSayWhatToDo) {
  const Communicator graph =
      world().with_naming(CartesianNaming({world().size()})).make_graph(D1Q3);
  std::vector<int> two(2);
  std::vector<int> three(3);
  EXPECT_THAT([&] { (void)graph.allreduce(1, op::sum); }, is_refused("base().allreduce"));
  EXPECT_THAT([&] { graph.bcast(two); }, is_refused("base().bcast"));
  EXPECT_THAT([&] { world().bcast(two, 99); }, is_refused("root 99"));
  EXPECT_THAT([&] { world().allreduce(two, three, op::sum); }, is_refused("2 elements into 3"));
}

TEST(FailTogether, AllRanksThrowTheFailureOfTheLowest) {
  const int lowest = world().size() / 2;
  const InputError error = refusal_of([&] {
    world().fail_together([&] {
      if (world().rank() == lowest) throw InputError("the first", "cells");
      if (world().rank() > lowest) throw Error("a later one");
    });
  });
  EXPECT_STREQ(error.what(), "the first");
  EXPECT_EQ(error.setting(), "cells");
  EXPECT_NO_THROW(world().fail_together([] {}));
}

TEST(FailTogether, OtherExceptionsBecomeErrors) {
  const auto throwing = [](auto thrown) {
    return [=] {
      world().fail_together([&] {
        if (world().rank() == world().size() - 1) throw thrown;
      });
    };
  };
  EXPECT_THAT(throwing(std::range_error("too far")), fails_with<Error>("too far"));
  EXPECT_THAT(throwing(std::range_error("too far")), ::testing::Not(is_refused("too far")));
  EXPECT_THAT(throwing(42), fails_with<Error>("unknown type"));
}

}  // namespace
}  // namespace cartwright::testing
