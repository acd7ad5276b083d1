#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>
#include <cstring>
#include <span>

namespace cartwright {

namespace detail {
class Collectives;
}

/// A sum of doubles without rounding, and so independent of their order: one fixed-point number
/// as wide as the whole range of double (Kulisch's accumulator).
class ExactSum {
 public:
  /// Adds one term. Infinities and NaN count as they do in a plain sum. Kernels may call it.
  KOKKOS_INLINE_FUNCTION void add(double term) {
    std::uint64_t bits = 0;
    memcpy(&bits, &term, sizeof bits);
    const bool negative = (bits >> 63U) != 0;
    const unsigned exponent = (bits >> 52U) & 0x7ffU;
    std::uint64_t mantissa = bits & (hidden_bit - 1);
    if (exponent == 0x7ffU) {
      ++words_[mantissa != 0 ? nans : negative ? minus_infinities : plus_infinities];
      return;
    }
    if (exponent != 0) mantissa |= hidden_bit;
    const unsigned position = exponent == 0 ? 0 : exponent - 1;
    const unsigned shift = position % 32;
    const std::uint64_t upper = mantissa >> (32 - shift);
    const std::int64_t sign = negative ? -1 : 1;
    std::int64_t* digit = words_ + position / 32;
    digit[0] += sign * static_cast<std::int64_t>((mantissa << shift) & digit_mask);
    digit[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
    digit[2] += sign * static_cast<std::int64_t>(upper >> 32U);
    if (++uncarried_ == most_uncarried) carry();
  }

  /// Adds all terms of `other`.
  KOKKOS_INLINE_FUNCTION void add(const ExactSum& other) {
    for (int i = 0; i < word_count; ++i) words_[i] += other.words_[i];
    carry();
  }

  /// Several times as fast as adding the terms one by one. It overwrites them.
  void consume(std::span<double> terms);

  /// The sum, rounded once to the nearest double.
  [[nodiscard]] double value() const;

 private:
  friend class detail::Collectives;

  // Digits of 32 bits in words of 64 leave room to put off the carries. The top digit is signed.
  static constexpr int digit_count = 68;
  static constexpr int nans = digit_count;
  static constexpr int plus_infinities = digit_count + 1;
  static constexpr int minus_infinities = digit_count + 2;
  static constexpr int word_count = digit_count + 3;
  static constexpr int most_uncarried = 1 << 29;
  static constexpr std::uint64_t digit_mask = 0xffffffffU;
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;

  KOKKOS_INLINE_FUNCTION void carry() {
    for (int i = 0; i + 1 < digit_count; ++i) {
      words_[i + 1] += words_[i] >> 32;
      words_[i] &= static_cast<std::int64_t>(digit_mask);
    }
    uncarried_ = 0;
  }

  std::int64_t words_[word_count] = {};
  int uncarried_ = 0;
};

}  // namespace cartwright
