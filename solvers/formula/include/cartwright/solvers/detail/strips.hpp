#pragma once

// A formula's values for a strip of cells along x at a time, on a CPU.

#include <span>
#include <utility>

namespace cartwright::detail {

inline constexpr int longest_strip = 512;

struct StripScratch {
  alignas(64) double values[longest_strip];
};

/// The cell x has `factor * values[x - begin]` from `begin` up to `end`, and else 0.
struct Strip {
  int begin = 0;
  int end = 0;
  double factor = 1;
  const double* values = nullptr;  // or null if all are 1
};

/// The range of indices beyond which all values are 0.
std::pair<int, int> support_of(std::span<const double> values);

}  // namespace cartwright::detail
