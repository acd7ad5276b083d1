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
  /// For the library: the sum is held in so many words, which add up one by one.
  static constexpr int word_count = 71;

  /// Adds one term. Infinities and NaN count as they do in a plain sum. Kernels may call it.
  KOKKOS_INLINE_FUNCTION void add(double term) {
    spread(term, [this](unsigned word, std::int64_t part) { words_[word] += part; });
    if (++uncarried_ == most_uncarried) carry();
  }

  /// For the library: calls `add_to(word, part)` for the words that `term` changes. Words have room
  /// for 2^31 terms.
  template <class AddTo>
  KOKKOS_INLINE_FUNCTION static void spread(double term, const AddTo& add_to) {
    std::uint64_t bits = 0;
    memcpy(&bits, &term, sizeof bits);
    const bool negative = (bits >> 63U) != 0;
    const unsigned exponent = (bits >> 52U) & 0x7ffU;
    std::uint64_t mantissa = bits & (hidden_bit - 1);
    if (exponent == 0x7ffU)
      return add_to(mantissa != 0 ? nans : negative ? minus_infinities : plus_infinities, 1);
    if (exponent != 0) mantissa |= hidden_bit;
    const unsigned position = exponent == 0 ? 0 : exponent - 1;
    const unsigned shift = position % 32;
    const std::uint64_t upper = mantissa >> (32 - shift);
    const std::int64_t sign = negative ? -1 : 1;
    add_to(position / 32, sign * static_cast<std::int64_t>((mantissa << shift) & digit_mask));
    add_to(position / 32 + 1, sign * static_cast<std::int64_t>(upper & digit_mask));
    add_to(position / 32 + 2, sign * static_cast<std::int64_t>(upper >> 32U));
  }

  /// For the library: adds words that `spread` has filled.
  KOKKOS_INLINE_FUNCTION void add_words(const std::int64_t* words) {
    for (int i = 0; i < word_count; ++i) words_[i] += words[i];
    carry();
  }

  /// Adds all terms of `other`.
  KOKKOS_INLINE_FUNCTION void add(const ExactSum& other) { add_words(other.words_); }

  /// Several times as fast as adding the terms one by one. It overwrites them.
  void consume(std::span<double> terms);

  /// The sum, rounded once to the nearest double.
  [[nodiscard]] double value() const;

 private:
  friend class detail::Collectives;

  // Digits of 32 bits in words of 64 leave room to put off the carries. The top digit is signed.
  static constexpr int digit_count = word_count - 3;
  static constexpr int nans = digit_count;
  static constexpr int plus_infinities = digit_count + 1;
  static constexpr int minus_infinities = digit_count + 2;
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
