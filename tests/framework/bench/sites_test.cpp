#include "bench/sites.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

namespace cartwright::bench {
namespace {

TEST(FindSites, GroupsNodesInAnyOrderDespiteNoise) {
  testing::Random random(3);
  for (const std::vector<int>& sites : std::vector<std::vector<int>>{
           {0}, {0, 0, 0}, {0, 1, 2, 1, 2}, {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 4, 4, 3}}) {
    EXPECT_EQ(find_sites(static_cast<int>(sites.size()),
                         [&](int a, int b) {
                           return random.between(10, 20) * (sites[a] == sites[b] ? 1 : 7);
                         }),
              sites);
  }
  int timed = 0;
  const auto sites = find_sites(1000, [&](int a, int b) {
    ++timed;
    return a / 250 == b / 250 ? 1 : 10;
  });
  EXPECT_EQ(sites[999], 3);
  EXPECT_LT(timed, 12 * 1000);
}

}  // namespace
}  // namespace cartwright::bench
