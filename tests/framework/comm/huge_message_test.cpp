// More bytes, and more elements, than MPI's int can count. Each of the two ranks has one buffer.

#include "framework/comm/model/network.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <span>

namespace cartwright::testing {
namespace {

class HugeMessage : public ::testing::Test {
 protected:
  static constexpr std::size_t words = (std::size_t{1} << 28U) + 3;
  static constexpr std::uint64_t patterns[] = {0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F};

  // Touching new memory takes longer than sending it, and longest in small pages.
  static void SetUpTestSuite() {
    constexpr std::size_t page = std::size_t{1} << 21U;
    constexpr std::size_t rounded = (words * 8 / page + 1) * page;
    memory = static_cast<std::uint64_t*>(std::aligned_alloc(page, rounded));
    madvise(memory, rounded, MADV_HUGEPAGE);
  }
  static void TearDownTestSuite() { std::free(memory); }

  void SetUp() override {
    ASSERT_EQ(world().size(), 2);
    ASSERT_NE(memory, nullptr);
    const std::uint64_t pattern = patterns[world().rank()];
    for (std::size_t i = 0; i < words; ++i) memory[i] = (i + 1) * pattern;
  }

  /// Expects in each word the exclusive or of what the ranks that are named began with.
  static void expect_data_of(bool rank_0, bool rank_1) {
    const std::uint64_t a = rank_0 ? patterns[0] : 0;
    const std::uint64_t b = rank_1 ? patterns[1] : 0;
    std::size_t right = 0;
    while (right < words && memory[right] == ((right + 1) * a ^ (right + 1) * b)) ++right;
    EXPECT_EQ(right, words);
  }

  static inline std::uint64_t* memory = nullptr;
  const std::span<std::uint8_t> bytes{reinterpret_cast<std::uint8_t*>(memory), words * 8};
};

TEST_F(HugeMessage, IsSentAndReceived) {
  if (world().rank() == 0) {
    world().send(bytes, 1);
  } else {
    EXPECT_EQ(world().recv(bytes, 0).count, bytes.size());
  }
  expect_data_of(true, false);
}

TEST_F(HugeMessage, IsBroadcast) {
  world().bcast(bytes, 1);
  expect_data_of(false, true);
}

TEST_F(HugeMessage, CrossesTheEdgeOfAGraph) {
  const Communicator graph = listed_network(world(), chain(2)).comm;
  const std::span<std::uint8_t> none;
  Request request =
      graph.rank() == 0 ? graph.alltoall_init(bytes, none) : graph.alltoall_init(none, bytes);
  request.start();
  request.wait();
  expect_data_of(true, false);
}

TEST_F(HugeMessage, IsReduced) {
  world().allreduce(bytes, bytes, op::bit_xor);
  expect_data_of(true, true);
}

}  // namespace
}  // namespace cartwright::testing
