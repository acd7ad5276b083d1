#include "system/node_setup.hpp"

#include "support/mpi_test.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::testing {
namespace {

using ::testing::internal::CaptureStderr;
using ::testing::internal::GetCapturedStderr;

TEST(NodeSetup, RanksShareTheGpusEvenlyWithOneWarning) {
  CaptureStderr();
  const int gpu = detail::NodeSetup().choose_gpu({"0000:3b:00.0", "0000:c1:00.0"}).value_or(-1);
  const std::string warning = GetCapturedStderr();
  const std::vector<int> chosen = world().allgather(gpu);
  EXPECT_EQ(std::ranges::count(chosen, 0), (world().size() + 1) / 2);
  EXPECT_EQ(std::ranges::count(chosen, 1), world().size() / 2);
  EXPECT_EQ(warning.empty(), world().rank() > 0 || world().size() <= 2);
  if (!warning.empty()) {
    EXPECT_THAT(warning, HasSubstr("--map-by ppr:2:node"));
  }
}

TEST(NodeSetup, ALauncherMayGiveEachRankAGpuOfItsOwn) {
  CaptureStderr();
  EXPECT_EQ(detail::NodeSetup().choose_gpu({fmt::format("0000:{:02x}:00.0", world().rank())}), 0);
  EXPECT_EQ(GetCapturedStderr(), "");
}

}  // namespace
}  // namespace cartwright::testing
