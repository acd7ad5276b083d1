#include "framework/comm/model/network.hpp"

namespace cartwright::testing {
namespace {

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
        if (is_last()) throw thrown;
      });
    };
  };
  EXPECT_THAT(throwing(std::range_error("too far")), fails_with<Error>("too far"));
  EXPECT_THAT(throwing(std::range_error("too far")), ::testing::Not(is_refused("too far")));
  EXPECT_THAT(throwing(42), fails_with<Error>("unknown type"));
}

TEST(FailTogether, ReachesAllRanksOnAnyTopology) {
  const auto fail_on_rank_0 = [](const Communicator& comm) {
    comm.fail_together([] {
      if (world().rank() == 0) throw InputError("only here");
    });
  };
  EXPECT_THAT([&] { fail_on_rank_0(world().make_graph({}, {no_rank})); }, is_refused("only here"));
  if (world().size() == 1) return;
  EXPECT_THAT([&] { fail_on_rank_0(even_and_odd_ranks().comm); }, is_refused("only here"));
}

}  // namespace
}  // namespace cartwright::testing
