#pragma once

// Elementary functions without branches or tables, so that loops over them are vectorized. They use
// only sums and products in a fixed order, and so give the same bits at any width. Each is within
// two units in the last place where `covers` holds.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace cartwright::detail {

/// Adding it rounds to an integer, which the sum's low bits then hold.
inline constexpr double integer_maker = 0x1.8p52;

// In two parts, of which the first has few enough bits for exact multiples.
inline constexpr double ln2_parts[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};

constexpr double inverse_factorial(int n) { return n < 2 ? 1 : inverse_factorial(n - 1) / n; }

/// The sum of `Coefficient(i) * x^i` for i below `Terms`.
template <int Terms, auto Coefficient, int I = 0>
double series(double x) {
  constexpr double own = Coefficient(I);
  if constexpr (I + 1 == Terms) {
    return own;
  } else {
    return own + x * series<Terms, Coefficient, I + 1>(x);
  }
}

struct VectorExp {
  static constexpr double term(int i) { return inverse_factorial(i + 2); }
  static bool covers(double /*x*/) { return true; }
  static double elsewhere(double x) { return std::exp(x); }

  static double of(double x) {
    x = x < -750 ? -750 : x;
    x = x > 710 ? 710 : x;
    const double doublings = x * std::numbers::log2e + integer_maker - integer_maker;
    const double rest = x - doublings * ln2_parts[0] - doublings * ln2_parts[1];
    const auto power_of_two = [](double rounded) {
      return std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1023) << 52U);
    };
    // In two factors, since the result may be subnormal.
    const double half = doublings * 0.5 + integer_maker;
    return (1 + (rest + rest * rest * series<12, term>(rest))) * power_of_two(half) *
           power_of_two(doublings - (half - integer_maker) + integer_maker);
  }
};

struct VectorLog {
  static constexpr double term(int i) { return 2.0 / (2 * i + 3); }
  static bool covers(double x) { return x >= 1e-300 && x <= 1e300; }
  static double elsewhere(double x) { return std::log(x); }

  /// By the series of 2 atanh(s), for the part of x between the square roots of 1/2 and 2.
  static double of(double x) {
    constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    const std::uint64_t exponent = (std::bit_cast<std::uint64_t>(x) + (one - least)) >> 52U;
    const double doublings =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(integer_maker) + exponent) -
        (integer_maker + 1023);
    const double rest =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) + one - (exponent << 52U)) - 1;
    const double s = rest / (2 + rest);
    const double less = s * (rest - s * s * series<11, term>(s * s));
    return doublings * ln2_parts[0] + (rest - (less - doublings * ln2_parts[1]));
  }
};

/// The sine, so many quarter turns ahead.
template <unsigned Quarters>
struct VectorSine {
  static constexpr double odd(int i) {
    return (i % 2 == 0 ? -1 : 1) * inverse_factorial(2 * i + 3);
  }
  static constexpr double even(int i) {
    return (i % 2 == 0 ? -1 : 1) * inverse_factorial(2 * i + 2);
  }
  static bool covers(double x) { return std::fabs(x) <= 1e5; }
  static double elsewhere(double x) { return Quarters == 0 ? std::sin(x) : std::cos(x); }

  static double of(double x) {
    const double rounded = x * (2 * std::numbers::inv_pi) + integer_maker;
    const double turns = rounded - integer_maker;
    const double rest =
        x - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a6p-34 - turns * 0x1.3198a2e037073p-69;
    const double square = rest * rest;
    const auto sine = std::bit_cast<std::uint64_t>(rest + rest * square * series<8, odd>(square));
    const auto cosine = std::bit_cast<std::uint64_t>(1 + square * series<8, even>(square));
    const std::uint64_t quarter = std::bit_cast<std::uint64_t>(rounded) + Quarters;
    const std::uint64_t is_even = (quarter & 1U) - 1;
    return std::bit_cast<double>(((sine & is_even) | (cosine & ~is_even)) ^ (quarter >> 1U) << 63U);
  }
};

}  // namespace cartwright::detail
