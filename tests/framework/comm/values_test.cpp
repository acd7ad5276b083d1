// Buffers that are no Views: single values, containers, spans and strings.

#include "framework/comm/model/network.hpp"

#include <array>
#include <list>
#include <span>

namespace cartwright::testing {
namespace {

static_assert(!std::convertible_to<int*, ConstBufferRef>, "a pointer has no length");
static_assert(!std::convertible_to<std::vector<int*>&, ConstBufferRef>);
static_assert(!std::convertible_to<std::vector<std::span<int>>&, ConstBufferRef>);
static_assert(!std::convertible_to<ConstBufferRef&, ConstBuffer>);
static_assert(!std::convertible_to<std::list<int>&, ConstBufferRef>);
static_assert(!std::convertible_to<std::vector<std::string>&, ConstBufferRef>);
static_assert(!std::convertible_to<const std::vector<int>&, BufferRef>);
static_assert(!std::convertible_to<std::span<const int>, BufferRef>);
static_assert(!std::convertible_to<std::vector<int>, BufferRef>, "the result would be lost");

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

TEST(MakeGraph, TakesTheRanksOfANeighborhood) {
  const auto [sources, destinations] = ring().neighborhood();
  EXPECT_EQ(world().make_graph(sources, destinations).neighborhood(), ring().neighborhood());
}

TEST(Bcast, OfAStringReachesJustTheDestinations) {
  const std::string own(world().rank() + 1, 'x');
  std::string text = own;
  ring().bcast(text, 0);
  EXPECT_EQ(text, previous_rank() == 0 ? "x" : own);
  if (world().size() == 1) return;
  const Network groups = even_and_odd_ranks();
  text = own;
  groups.comm.bcast(text, groups.root_at(1));
  EXPECT_EQ(text, world().rank() % 2 == 0 ? "xx" : own);
}

TEST(Allgather, OfASingleValueReturnsOneForEachSource) {
  EXPECT_EQ(world().allgather(world().rank()), fully_connected(world().size()).members[0].sources);
  EXPECT_THAT(ring().allgather(world().rank() == 0), ElementsAre(previous_rank() == 0));
  const Network torus = moore_torus();
  EXPECT_EQ(torus.comm.allgather(torus.me), torus.wiring.members[torus.me].sources);
}

TEST(Alltoallw, TakesBlocksOfDifferentTypes) {
  const Communicator graph = world().make_graph(std::vector<Neighbor>(4, previous_rank()),
                                                std::vector<Neighbor>(4, next_rank()));
  const std::int16_t shorts[] = {1, 2, 3};
  std::array<std::int16_t, 5> got_shorts{};
  char letter = 0;
  std::vector<double> numbers(2);
  graph.alltoallw({shorts, 'c', {}, std::vector{0.5, 1.0 * world().rank()}},
                  {std::span(got_shorts).subspan(1, 3), letter, {}, numbers});
  EXPECT_THAT(got_shorts, ElementsAre(0, 1, 2, 3, 0));
  EXPECT_EQ(letter, 'c');
  EXPECT_THAT(numbers, ElementsAre(0.5, previous_rank()));
}

// Iterators are trivially copyable, but must not pass for two single values.
TEST(Alltoallw, TakesListsFromPairsOfIterators) {
  const std::vector<std::vector<int>> out{{world().rank(), 7}};
  std::vector<int> in(2);
  EXPECT_NO_THROW(ring().alltoallw({out.begin(), out.end()}, {in}));
  EXPECT_THAT(in, ElementsAre(previous_rank(), 7));
}

TEST(Alltoallv, MaySendOneBlockToSeveralDestinations) {
  const std::vector ones(world().size(), 1);
  const std::vector zeros(world().size(), 0);
  std::vector<int> ranks(world().size());
  world().alltoallv(world().rank(), Counts(ones).placed_at(zeros), ranks, ones);
  EXPECT_EQ(ranks, fully_connected(world().size()).members[0].sources);
}

TEST(Temporaries, AreCopiedByTheRequestThatSendsThem) {
  std::vector<int> got(5000);
  Request request = ring().allgather_init(std::vector(5000, world().rank()), got);
  const std::vector reuses_the_memory(5000, -1);
  request.start();
  request.wait();
  EXPECT_NE(got, reuses_the_memory);
  EXPECT_THAT(got, Each(previous_rank()));
}

}  // namespace
}  // namespace cartwright::testing
