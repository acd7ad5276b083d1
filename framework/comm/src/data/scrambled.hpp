#pragma once

#include <cstdint>

namespace cartwright::detail {

/// A hash in which every bit depends on all of `value`: the finalizer of SplitMix64.
inline std::uint64_t scrambled(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

}  // namespace cartwright::detail
