#pragma once

#include <cartwright/detail/collective.hpp>

#include "schedules/schedule.hpp"

#include <algorithm>

namespace cartwright::detail {

// The buffers of a call. A broadcast's data is the input of its root and the output of the others.
inline constexpr int input_buffer = 1;
inline constexpr int output_buffer = 2;

/// A collective with equal blocks over all ranks: all that its schedules depend on.
struct Outline {
  Collective collective;
  int ranks = 1;
  std::size_t bytes = 0;  // of one block
  int root = 0;
  std::size_t element_bytes = 1;  // of a reduction, which cannot cut its elements
  bool ordered = false;           // the operator is not commutative
  bool has_identity = false;

  [[nodiscard]] Slice block(int buffer, int first = 0, int count = 1) const {
    return {buffer, first * bytes, count * bytes};
  }
  [[nodiscard]] Outline with_bytes(std::size_t other) const {
    Outline changed = *this;
    changed.bytes = other;
    return changed;
  }
};

/// Bytes that are cut into nearly equal pieces of whole elements.
class Pieces {
 public:
  Pieces(std::size_t bytes, std::size_t element_bytes, int count)
      : element_bytes_(element_bytes),
        each_(bytes / element_bytes / count),
        longer_(bytes / element_bytes % count),
        count_(count) {}

  /// One block, with a piece for each rank.
  explicit Pieces(const Outline& call) : Pieces(call.bytes, call.element_bytes, call.ranks) {}

  /// A block for each rank.
  static Pieces blocks_of(const Outline& call) { return {call.ranks * call.bytes, 1, call.ranks}; }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] Slice slice(int buffer, int first, int count = 1) const {
    return {buffer, offset(first), offset(first + count) - offset(first)};
  }

 private:
  [[nodiscard]] std::size_t offset(std::size_t piece) const {
    return (piece * each_ + std::min(piece, longer_)) * element_bytes_;
  }

  std::size_t element_bytes_;
  std::size_t each_;
  std::size_t longer_;
  int count_;
};

/// `value` modulo `count`, from 0 up.
inline int wrapped(int value, int count) { return (value % count + count) % count; }

}  // namespace cartwright::detail
