#include "data/sharing.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace cartwright::detail {
namespace {

void collect_bytes(const Strided& block, int axis, const std::byte* at,
                   std::set<const std::byte*>& bytes) {
  if (axis == block.axes) return void(bytes.insert(at));
  for (std::size_t i = 0; i < block.extents[axis]; ++i)
    collect_bytes(block, axis + 1, at + i * block.strides[axis], bytes);
}

std::set<const std::byte*> bytes_of(const Strided& block) {
  std::set<const std::byte*> bytes;
  collect_bytes(block, 0, block.data, bytes);
  return bytes;
}

/// A box, perhaps of every second cell, in 6x6x6 cells of two bytes.
Strided random_part(testing::Random& random, std::byte* array) {
  Strided part{array};
  for (const std::size_t stride : {72, 12, 2}) {
    const int first = random.between(0, 5);
    const int step = random.between(1, 2);
    part.data += first * stride;
    part.add_axis(random.between(1, (5 - first) / step + 1), step * stride);
  }
  part.add_axis(2, 1);
  return part;
}

TEST(Sharing, OfPartsOfAnArrayIsWhatTheirBytesSay) {
  testing::Random random(3);
  std::array<std::byte, 432> array{};
  int shared = 0;
  constexpr int trials = 5000;
  for (int trial = 0; trial < trials; ++trial) {
    const Strided a = random_part(random, array.data());
    const Strided b = random_part(random, array.data());
    const std::set<const std::byte*> of_a = bytes_of(a);
    const bool expected =
        std::ranges::any_of(bytes_of(b), [&](const std::byte* at) { return of_a.contains(at); });
    ASSERT_EQ(sharing_of({&a, 1}, {&b, 1}).of_sent_and_received, expected) << trial;
    ASSERT_EQ(sharing_of({}, std::array{b, a}).among_received, expected) << trial;
    ASSERT_FALSE(sharing_of(std::array{a, b}, {}).of_sent_and_received);
    shared += expected ? 1 : 0;
  }
  EXPECT_GT(shared, trials / 100);
}

}  // namespace
}  // namespace cartwright::detail
