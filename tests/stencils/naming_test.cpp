#include <cartwright/naming.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <limits>

namespace cartwright::testing {
namespace {

/// The positions in the order of their ranks, by sorting.
std::vector<Coords> positions_of(const std::vector<int>& dims, Order order) {
  std::vector<Coords> positions{{}};
  for (const int extent : dims) {
    std::vector<Coords> longer;
    for (const Coords& position : positions) {
      for (int i = 0; i < extent; ++i) longer.emplace_back(position).push_back(i);
    }
    positions = longer;
  }
  if (order == Order::column_major) {
    std::ranges::sort(positions, {}, [](const Coords& c) { return Coords(c.rbegin(), c.rend()); });
  }
  return positions;
}

/// Walks one step at a time.
int rank_by_walking(const CartesianNaming& naming, const std::vector<Coords>& positions, Coords at,
                    const Offset& offset) {
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    for (int step = 0; step < std::abs(offset[axis]); ++step) {
      at[axis] += offset[axis] > 0 ? 1 : -1;
      if (at[axis] >= 0 && at[axis] < naming.dims()[axis]) continue;
      if (!naming.periods()[axis]) return no_rank;
      at[axis] = at[axis] < 0 ? naming.dims()[axis] - 1 : 0;
    }
  }
  return static_cast<int>(std::ranges::find(positions, at) - positions.begin());
}

TEST(Naming, MatchesAWalkOverTheGridInBothOrders) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const CartesianNaming naming = random.naming(4, 4);
    const std::vector<Coords> positions = positions_of(naming.dims(), naming.order());
    ASSERT_EQ(naming.size(), positions.size());
    for (int rank = 0; rank < naming.size(); ++rank) {
      ASSERT_EQ(naming.coords(rank), positions[rank]);
      ASSERT_EQ(naming.rank(positions[rank]), rank);
      const Offset offset = random.list(naming.dimension(), -5, 5);
      const Shift expected{rank_by_walking(naming, positions, positions[rank], negated(offset)),
                           rank_by_walking(naming, positions, positions[rank], offset)};
      ASSERT_EQ(naming.offset_shift(rank, offset), expected);
      ASSERT_EQ(naming.offset_rank(rank, offset), expected.destination);
    }
  }
}

TEST(Naming, OffsetCoordsIsTheShortestWayAndPrefersThePositive) {
  Random random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const CartesianNaming naming = random.naming(4, 4);
    const int from = random.between(0, naming.size() - 1);
    const int to = random.between(0, naming.size() - 1);
    const Offset offset = naming.offset_coords(from, to);
    EXPECT_EQ(naming.offset_rank(from, offset), to);
    for (int axis = 0; axis < naming.dimension(); ++axis) {
      if (!naming.periods()[axis]) continue;
      EXPECT_LE(2 * offset[axis], naming.dims()[axis]);
      EXPECT_GT(2 * offset[axis], -naming.dims()[axis]);
    }
  }
}

// The usual example of a Cartesian neighborhood, worked by hand on 3x4 ranks.
TEST(Naming, ListsEightNeighborsInBufferOrder) {
  const std::vector<Offset> ring{{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                 {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
  const Neighborhood torus = CartesianNaming({3, 4}, {true, true}).neighborhood(0, ring);
  EXPECT_THAT(torus.destinations, ElementsAre(4, 5, 1, 9, 8, 11, 3, 7));
  EXPECT_THAT(torus.sources, ElementsAre(8, 11, 3, 7, 4, 5, 1, 9));

  const Neighborhood open = CartesianNaming({3, 4}).neighborhood(1, ring);
  EXPECT_THAT(open.destinations, ElementsAre(5, 6, 2, no_rank, no_rank, no_rank, 0, 4));
  EXPECT_THAT(open.sources, ElementsAre(no_rank, no_rank, 0, 4, 5, 6, 2, no_rank));
}

TEST(Naming, AStencilsNeighborsLeaveOutTheDirectionAtRest) {
  const CartesianNaming ring({5}, {true});
  EXPECT_EQ(ring.stencil_neighbor_count(D1Q3), 2);
  EXPECT_EQ(ring.stencil_neighborhood(0, D1Q3), (Neighborhood{{4, 1}, {1, 4}}));
  EXPECT_EQ(CartesianNaming({2, 2, 2}).stencil_neighbor_count(D3Q19), 18);
}

TEST(Naming, ExtremeOffsetsDoNotOverflow) {
  constexpr int most = std::numeric_limits<int>::max();
  const CartesianNaming ring({most}, {true});
  EXPECT_EQ(ring.offset_rank(most - 1, {most}), most - 1);
  EXPECT_EQ(ring.offset_shift(0, {-most - 1}), (Shift{1, most - 1}));
}

TEST(Naming, RefusesWhatDoesNotFit) {
  const CartesianNaming naming({3, 4});
  EXPECT_THAT([] { CartesianNaming(std::vector<int>{}); }, is_refused("at least one axis"));
  EXPECT_THAT([] { CartesianNaming({3, 0}); }, is_refused("3x0"));
  EXPECT_THAT([] { CartesianNaming({65536, 65536}); }, is_refused("65536x65536"));
  EXPECT_THAT([] { CartesianNaming({3, 4}, {true}); }, is_refused("periodic", "2 axes"));
  EXPECT_THAT([&] { (void)naming.coords(12); }, is_refused("rank 12", "0 to 11"));
  EXPECT_THAT([&] { (void)naming.offset_rank(no_rank, {0, 1}); }, is_refused("rank -1000"));
  EXPECT_THAT([&] { (void)naming.rank({1, 2, 3}); }, is_refused("3 entries"));
  EXPECT_THAT([&] { (void)naming.stencil_neighborhood(0, D3Q7); }, is_refused("3 entries"));
  EXPECT_THAT([&] { (void)naming.stencil_neighbor_count(D3Q7); }, is_refused("3 entries"));
}

}  // namespace
}  // namespace cartwright::testing
