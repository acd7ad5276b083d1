#pragma once
// What annealing draws. The numbers are the same with every compiler and library.

#include <array>
#include <cmath>
#include <cstdint>

namespace cartwright::detail {

/// SplitMix64 (Steele, Lea and Flood, 2014).
inline std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

/// Samples of the exponential distribution: how far uphill a move may go, in temperatures.
inline const std::array<float, 4096>& allowances() {
  static const auto table = [] {
    std::array<float, 4096> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(-std::log((static_cast<double>(i) + 0.5) / values.size()));
    }
    return values;
  }();
  return table;
}

}  // namespace cartwright::detail
