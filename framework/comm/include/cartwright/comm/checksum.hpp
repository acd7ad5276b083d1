#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace cartwright {

/// A sum over words of 1, 2, 4 or 8 bytes, each mixed with its index. So ranks can add up their
/// parts in any order, and a change of one word always shows. The manual defines it.
std::uint64_t checksum(std::span<const std::byte> bytes, int word_bytes = 1,
                       std::uint64_t first_index = 0);

}  // namespace cartwright
