#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace cartwright {

/// A hash in which every bit depends on all of `value`: the finalizer of SplitMix64 (Steele, Lea
/// and Flood, 2014), with Vigna's constants.
constexpr std::uint64_t scrambled(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

/// A sum over words of 1, 2, 4 or 8 bytes, each mixed with its index. So ranks can add up their
/// parts in any order, and a change of one word always shows. The manual defines it.
std::uint64_t checksum(std::span<const std::byte> bytes, int word_bytes = 1,
                       std::uint64_t first_index = 0);

}  // namespace cartwright
