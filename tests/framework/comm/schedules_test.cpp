// Schedules are plain data, so these tests can count them for grids of thousands of ranks.

#include "schedules/combining.hpp"
#include "schedules/direct.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

constexpr std::size_t block_bytes = 4;

enum class Exchange { alltoall, allgather };

Pattern pattern_for(const Neighborhood& peers, int rank, Exchange exchange) {
  Pattern pattern;
  pattern.self = rank;
  pattern.one_block_for_all = exchange == Exchange::allgather;
  for (std::size_t slot = 0; slot < peers.sources.size(); ++slot) {
    const std::size_t offset = slot * block_bytes;
    pattern.sent.push_back(
        {peers.destinations[slot], {1, pattern.one_block_for_all ? 0 : offset, block_bytes}});
    pattern.received.push_back({peers.sources[slot], {2, offset, block_bytes}});
  }
  return pattern;
}

Schedule combined(const CartesianNaming& naming, const Stencil& stencil, int rank,
                  Exchange exchange) {
  const Neighborhood peers = naming.stencil_neighborhood(rank, stencil);
  const Isomorphism neighbors = match_offsets(naming, rank, peers, stencil.neighbors()).value();
  return combining_schedule(neighbors, pattern_for(peers, rank, exchange),
                            HopSizes(neighbors, block_bytes));
}

/// For a Moore neighborhood with `n` values in each of `d` dimensions.
struct Published {
  int d;
  int n;
  int direct_messages;
  int combined_messages;
  std::size_t alltoall_blocks;
  std::size_t allgather_blocks;
};

TEST(Schedules, CountsOnAMooreTorusAreThoseOfTraffAndHunold) {
  for (const Published& row :
       {Published{3, 3, 26, 6, 54, 26}, Published{5, 5, 3124, 20, 12500, 3124}}) {
    const CartesianNaming torus(std::vector(row.d, row.n), std::vector(row.d, true));
    const Stencil stencil = moore(row.d, row.n / 2);
    for (const int rank : {0, torus.size() / 2, torus.size() - 1}) {
      const Pattern pattern =
          pattern_for(torus.stencil_neighborhood(rank, stencil), rank, Exchange::alltoall);
      EXPECT_EQ(direct_schedule(pattern).summary().messages, row.direct_messages);

      const ScheduleSummary alltoall = combined(torus, stencil, rank, Exchange::alltoall).summary();
      EXPECT_EQ(alltoall.rounds, row.d);
      EXPECT_EQ(alltoall.messages, row.combined_messages);
      EXPECT_EQ(alltoall.blocks, row.alltoall_blocks);

      const ScheduleSummary allgather =
          combined(torus, stencil, rank, Exchange::allgather).summary();
      EXPECT_EQ(allgather.messages, row.combined_messages);
      EXPECT_EQ(allgather.blocks, row.allgather_blocks);
    }
  }
}

TEST(Schedules, OnAnOpenGridABlockTravelsOnceForEachNonZeroCoordinate) {
  const CartesianNaming grid({4, 3, 5});
  const Stencil stencil = moore(3, 2);
  std::size_t hops = 0;
  std::size_t blocks = 0;
  for (int rank = 0; rank < grid.size(); ++rank) {
    for (const Offset& offset : stencil.neighbors()) {
      if (grid.offset_rank(rank, offset) != no_rank) hops += 3 - std::ranges::count(offset, 0);
    }
    blocks += combined(grid, stencil, rank, Exchange::alltoall).summary().blocks;
  }
  EXPECT_EQ(blocks, hops);
}

TEST(Schedules, EveryMessageMeetsAReceiveOfItsLength) {
  const CartesianNaming grid({5, 3, 6}, {true, false, false});
  const Stencil asymmetric{{-2, 0, 1}, {-2, 1, -2}, {0, -1, 2}, {0, 2, 0}, {1, 1, 1}, {1, 1, 2}};
  for (const Exchange exchange : {Exchange::alltoall, Exchange::allgather}) {
    std::map<std::pair<int, int>, std::vector<std::size_t>> sent;
    std::map<std::pair<int, int>, std::vector<std::size_t>> received;
    for (int rank = 0; rank < grid.size(); ++rank) {
      for (const Round& round : combined(grid, asymmetric, rank, exchange).rounds) {
        for (const Message& out : round.sends) sent[{rank, out.peer}].push_back(out.bytes());
        for (const Message& in : round.receives) received[{in.peer, rank}].push_back(in.bytes());
      }
    }
    EXPECT_FALSE(sent.empty());
    EXPECT_EQ(sent, received);
  }
}

}  // namespace
}  // namespace cartwright::detail
