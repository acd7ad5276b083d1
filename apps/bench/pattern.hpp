#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace cartwright::bench {

/// Bytes that tell where a block came from, and that any rank can work out.
class Pattern {
 public:
  Pattern(int stamp, int rank, std::size_t block = 0);

  void write(std::span<std::byte> bytes) const;
  [[nodiscard]] bool matches(std::span<const std::byte> bytes) const;

  /// The pattern as a row of whole numbers.
  [[nodiscard]] double number(std::size_t index) const;

 private:
  [[nodiscard]] std::uint64_t word(std::size_t index) const;

  std::uint64_t seed_;
};

}  // namespace cartwright::bench
