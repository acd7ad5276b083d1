#include "bench/pattern.hpp"

#include <cartwright/comm/checksum.hpp>

#include <algorithm>
#include <cstring>

namespace cartwright::bench {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

}  // namespace

Pattern::Pattern(int stamp, int rank, std::size_t block)
    : seed_(scrambled(scrambled(scrambled(~std::uint64_t{0} - stamp) + rank) + block)) {}

std::uint64_t Pattern::word(std::size_t index) const { return scrambled(seed_ + index); }

double Pattern::number(std::size_t index) const { return static_cast<double>(word(index) >> 11U); }

void Pattern::write(std::span<std::byte> bytes) const {
  for (std::size_t at = 0; at < bytes.size(); at += word_bytes) {
    const std::uint64_t value = word(at);
    std::memcpy(&bytes[at], &value, std::min(word_bytes, bytes.size() - at));
  }
}

bool Pattern::matches(std::span<const std::byte> bytes) const {
  for (std::size_t at = 0; at < bytes.size(); at += word_bytes) {
    const std::uint64_t value = word(at);
    if (std::memcmp(&bytes[at], &value, std::min(word_bytes, bytes.size() - at)) != 0) return false;
  }
  return true;
}

}  // namespace cartwright::bench
