#pragma once

// Message combining on an isomorphic neighborhood (Träff and Hunold, ICPP 2019). A block goes along
// one axis after the other, and all blocks that take the same step share a message. If every
// destination gets the same block, routes that begin alike carry it once.

#include "schedules/isomorphism.hpp"
#include "schedules/schedule.hpp"

#include <cstdint>

namespace cartwright::detail {

/// The sizes of the blocks that pass through a rank: row 0 holds its own, by offset, and row k + 1
/// those that arrive along axis k.
class HopSizes {
 public:
  static constexpr int buffer = 1;  // of `schedule`

  /// All blocks are as long.
  HopSizes(const Isomorphism& neighbors, std::size_t bytes);

  /// Only the rank's own blocks are known, until `schedule` has run on `table`.
  HopSizes(const Isomorphism& neighbors, const Pattern& pattern);

  [[nodiscard]] static Schedule schedule(const Isomorphism& neighbors, const Pattern& pattern);
  [[nodiscard]] std::vector<std::uint64_t>& table() { return table_; }

  [[nodiscard]] std::size_t arriving(int axis, std::size_t offset) const {
    return table_[(axis + 1) * offsets_ + offset];
  }

 private:
  std::size_t offsets_;
  std::vector<std::uint64_t> table_;
};

/// Throws an InputError if a block arrives with another size than its buffer has.
Schedule combining_schedule(const Isomorphism& neighbors, const Pattern& pattern,
                            const HopSizes& sizes);

}  // namespace cartwright::detail
