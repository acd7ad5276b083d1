#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright::detail {

/// The work along one axis, in each of the stripes that the other axes' cuts make. All stripes are
/// cut at the same places.
class Stripes {
 public:
  /// The axis has `cells`, and may be cut at `places`. `sums` has the work between those, for one
  /// `stride` of stripes after another.
  Stripes(const std::vector<int>& places, int cells, std::span<const std::int64_t> sums,
          std::size_t stride);

  /// The work of the busiest block, with `cuts` at some of the places.
  [[nodiscard]] std::int64_t busiest(const std::vector<int>& cuts) const;

  /// Cuts that make that least to within 0.01%, with no block thinner than `thinnest`, or else
  /// `start`, which must be as thick. Where there is a choice, each cut lies nearest to its entry
  /// of `wanted`.
  [[nodiscard]] std::vector<int> best_cuts(const std::vector<int>& start,
                                           const std::vector<int>& wanted, int thinnest) const;

  /// `cuts`, moved so as to lower the sum of a high power of the blocks' work. Unlike the greatest,
  /// that gains from relieving one of two blocks that are equally busy.
  [[nodiscard]] std::vector<int> eased(const std::vector<int>& cuts, int thinnest) const;

  /// Cuts with equal shares of the first stripe before them, as near as may be to `even`.
  [[nodiscard]] std::vector<int> quantiles(const std::vector<int>& even) const;

 private:
  [[nodiscard]] std::int64_t between(int from, int to) const;
  [[nodiscard]] int place_from(int cell) const;
  [[nodiscard]] std::vector<int> cuts_within(std::int64_t limit, const std::vector<int>& wanted,
                                             int thinnest) const;

  std::vector<int> bounds_;  // the places, with both ends of the axis
  std::size_t stripes_;
  std::vector<std::int64_t> before_;  // by bound and stripe
};

}  // namespace cartwright::detail
