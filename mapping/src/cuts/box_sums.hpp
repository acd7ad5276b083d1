#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cartwright::detail {

using Index3 = std::array<int, 3>;

/// A summed-area table: it gives the sum over any box of an array in eight reads.
class BoxSums {
 public:
  /// `value(i)` gives the array's entries, x fastest.
  template <class Value>
  BoxSums(const Index3& extents, const Value& value)
      : row_(extents[0] + std::size_t{1}),
        plane_(row_ * (extents[1] + std::size_t{1})),
        below_(plane_ * extents[2]) {
    std::size_t next = 0;
    for (int z = 0; z < extents[2]; ++z) {
      for (int y = 1; y <= extents[1]; ++y) {
        std::int64_t* const row = &below_[z * plane_ + y * row_];
        const std::int64_t* const before = row - row_;
        std::int64_t sum = 0;
        for (int x = 1; x <= extents[0]; ++x) {
          sum += value(next++);
          row[x] = sum + before[x];
        }
      }
      for (std::size_t i = z * plane_; z > 0 && i < (z + 1) * plane_; ++i)
        below_[i] += below_[i - plane_];
    }
  }

  [[nodiscard]] std::int64_t operator()(const Index3& begin, const Index3& end) const {
    const auto under = [&](int z) -> std::int64_t {
      if (z == 0) return 0;
      const std::int64_t* const low = &below_[(z - 1) * plane_ + begin[1] * row_];
      const std::int64_t* const high = &below_[(z - 1) * plane_ + end[1] * row_];
      return (high[end[0]] - high[begin[0]]) - (low[end[0]] - low[begin[0]]);
    };
    return under(end[2]) - under(begin[2]);
  }

 private:
  std::size_t row_;
  std::size_t plane_;
  std::vector<std::int64_t> below_;  // without the plane of zeros, which would double it in 2-D
};

}  // namespace cartwright::detail
