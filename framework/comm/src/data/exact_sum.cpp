#include <cartwright/comm/exact_sum.hpp>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

namespace cartwright {
namespace {

constexpr int batch_bits = 10;
constexpr int slice_bits = 52 - batch_bits - 1;
constexpr int most_passes = 3;

/// While it lives, this thread keeps subnormal numbers. A program that is linked with -ffast-math
/// flushes them to zero.
class GradualUnderflow {
 public:
  GradualUnderflow() {
    const volatile double least = std::numeric_limits<double>::denorm_min();
    const double below_normal = std::numeric_limits<double>::min() - least;
    if (std::bit_cast<std::uint64_t>(below_normal) == (std::uint64_t{1} << 52U) - 1) return;
    was_flushing_ = true;
    std::fegetenv(&earlier_);
    std::fesetenv(FE_DFL_ENV);
  }
  GradualUnderflow(const GradualUnderflow&) = delete;
  GradualUnderflow& operator=(const GradualUnderflow&) = delete;
  ~GradualUnderflow() {
    if (was_flushing_) std::fesetenv(&earlier_);
  }

 private:
  bool was_flushing_ = false;
  std::fenv_t earlier_{};  // nvcc 12 crashes on a std::optional of this
};

/// The terms' magnitudes are below 2 to this power; infinity and NaN give more than 1024.
int exponent_bound(std::span<const double> terms) {
  std::int32_t top = 0;
#pragma omp simd reduction(max : top)
  for (std::size_t i = 0; i < terms.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const auto exponent = std::bit_cast<std::uint64_t>(terms[i]) >> 52U & 0x7ffU;
    top = top > static_cast<std::int32_t>(exponent) ? top : static_cast<std::int32_t>(exponent);
  }
  return top - 1022;
}

struct Slices {
  double upper;
  double lower;
  bool nothing_left;
};

/// Takes the two leading slices of bits off the terms and returns their sums. Adding and
/// subtracting a large constant rounds a term to a multiple of that constant's last bit, and few
/// such multiples add up without error in any order (Rump, Ogita and Oishi, 2008).
Slices take_slices(std::span<double> terms, int exponent) {
  const double upper_pivot = std::ldexp(1.5, exponent + batch_bits + 1);
  const double lower_pivot = std::ldexp(upper_pivot, -slice_bits);
  double upper = 0;
  double lower = 0;
  std::uint64_t bits_left = 0;
#pragma omp simd reduction(+ : upper, lower) reduction(| : bits_left)
  for (std::size_t i = 0; i < terms.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const double first = (upper_pivot + terms[i]) - upper_pivot;
    const double rest = terms[i] - first;
    const double second = (lower_pivot + rest) - lower_pivot;
    terms[i] = rest - second;
    upper += first;
    lower += second;
    bits_left |= std::bit_cast<std::uint64_t>(terms[i]) << 1U;
  }
  return {upper, lower, bits_left == 0};
}

void consume_batch(ExactSum& sum, std::span<double> terms) {
  for (int pass = 0; pass < most_passes; ++pass) {
    const int exponent = exponent_bound(terms);
    if (exponent > 1000) break;  // the pivot would overflow
    const Slices slices = take_slices(terms, exponent);
    sum.add(slices.upper);
    sum.add(slices.lower);
    if (slices.nothing_left) return;
  }
  for (const double term : terms) {
    if (term != 0) sum.add(term);
  }
}

}  // namespace

void ExactSum::consume(std::span<double> terms) {
  const GradualUnderflow underflow;
  constexpr std::size_t batch = std::size_t{1} << batch_bits;
  for (std::size_t done = 0; done < terms.size(); done += batch) {
    consume_batch(*this, terms.subspan(done, std::min(batch, terms.size() - done)));
  }
}

double ExactSum::value() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (words_[nans] > 0 || (words_[plus_infinities] > 0 && words_[minus_infinities] > 0)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (words_[plus_infinities] > 0) return infinity;
  if (words_[minus_infinities] > 0) return -infinity;

  ExactSum magnitude = *this;
  magnitude.carry();
  const bool negative = magnitude.words_[digit_count - 1] < 0;
  if (negative) {
    for (int i = 0; i < digit_count; ++i) magnitude.words_[i] = -magnitude.words_[i];
    magnitude.carry();
  }
  const auto digit = [&](int i) {
    return i < 0 ? 0 : static_cast<std::uint64_t>(magnitude.words_[i]);
  };
  int top = digit_count - 1;
  while (top >= 0 && digit(top) == 0) --top;
  if (top < 0) return 0;

  // The leading 64 bits, the last of them set if any lower one is, round as the whole number does.
  const int gap = std::countl_zero(static_cast<std::uint32_t>(digit(top)));
  const std::uint64_t third = digit(top - 2) << gap;
  std::uint64_t leading = (digit(top) << 32U | digit(top - 1)) << gap | third >> 32U;
  bool inexact = (third & digit_mask) != 0;
  for (int i = 0; i < top - 2; ++i) inexact = inexact || digit(i) != 0;
  if (inexact) leading |= 1U;
  const GradualUnderflow underflow;
  const double rounded = std::ldexp(static_cast<double>(leading), 32 * (top - 1) - gap - 1074);
  return negative ? -rounded : rounded;
}

}  // namespace cartwright
