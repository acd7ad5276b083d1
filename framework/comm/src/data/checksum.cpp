#include <cartwright/comm/checksum.hpp>

#include <cstring>

namespace cartwright {
namespace {

template <class Word>
std::uint64_t sum_of(std::span<const std::byte> bytes, std::uint64_t first_index) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < bytes.size() / sizeof(Word); ++i) {
    Word word = 0;
    std::memcpy(&word, bytes.data() + i * sizeof(Word), sizeof(Word));
    sum += scrambled(word + (first_index + i + 1) * 0x9E3779B97F4A7C15U);
  }
  return sum;
}

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes, int word_bytes,
                       std::uint64_t first_index) {
  return (word_bytes == 1   ? sum_of<std::uint8_t>
          : word_bytes == 2 ? sum_of<std::uint16_t>
          : word_bytes == 4 ? sum_of<std::uint32_t>
                            : sum_of<std::uint64_t>)(bytes, first_index);
}

}  // namespace cartwright
