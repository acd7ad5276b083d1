#include <cartwright/comm/exact_sum.hpp>

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

namespace cartwright::testing {
namespace {

constexpr double largest = std::numeric_limits<double>::max();
constexpr double tiniest = std::numeric_limits<double>::denorm_min();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The sum by `add`, after checking that `consume` gives the same bits.
double sum_of(std::vector<double> terms) {
  ExactSum added;
  for (const double term : terms) added.add(term);
  ExactSum consumed;
  consumed.consume(terms);
  EXPECT_EQ(std::bit_cast<std::uint64_t>(consumed.value()),
            std::bit_cast<std::uint64_t>(added.value()));
  return added.value();
}

double random_term(Random& random, int lowest_exponent, int highest_exponent) {
  const double fraction = random.uniform(0, 1);
  const double term = std::ldexp(fraction, random.between(lowest_exponent, highest_exponent));
  return random.coin() ? term : -term;
}

TEST(ExactSum, KeepsWhatPlainAdditionLoses) {
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1e100, 1, -1e100}), 1);
  EXPECT_EQ(sum_of({largest, -tiniest, -largest}), -tiniest);
  EXPECT_EQ(sum_of(std::vector(10, 0.1)), 1);
}

TEST(ExactSum, RoundsTiesToEvenAndSeesTheLastBitBeyondThem) {
  for (const double sign : {1, -1}) {
    EXPECT_EQ(sum_of({sign, sign * 0x1p-53}), sign);
    EXPECT_EQ(sum_of({sign, sign * 0x3p-53}), sign * (1 + 0x1p-51));
    for (int exponent = -1074; exponent < -53; ++exponent) {
      const double nudge = std::ldexp(sign, exponent);
      ASSERT_EQ(sum_of({sign, sign * 0x1p-53, nudge}), sign * (1 + 0x1p-52)) << exponent;
      ASSERT_EQ(sum_of({sign, sign * 0x3p-53, -nudge}), sign * (1 + 0x1p-52)) << exponent;
    }
  }
}

TEST(ExactSum, HandlesBothEndsOfTheRange) {
  EXPECT_EQ(sum_of(std::vector(3000, tiniest)), 3000 * tiniest);
  EXPECT_EQ(sum_of({0x1p-1022, -tiniest}), std::nextafter(0x1p-1022, 0));
  EXPECT_EQ(sum_of({largest, largest, -largest}), largest);
  EXPECT_EQ(sum_of({largest, 0x1p969}), largest);
  EXPECT_EQ(sum_of({largest, 0x1p970}), infinity);
  EXPECT_EQ(sum_of(std::vector(5000, -largest)), -infinity);
}

TEST(ExactSum, TreatsNanAndInfinityAsAdditionDoes) {
  EXPECT_EQ(sum_of({1, infinity, -largest, infinity}), infinity);
  EXPECT_EQ(sum_of({-infinity, largest, largest}), -infinity);
  EXPECT_TRUE(std::isnan(sum_of({infinity, 1, -infinity})));
  EXPECT_TRUE(std::isnan(sum_of({1, std::nan(""), infinity})));
}

// The processor rounds the sum of two numbers correctly.
TEST(ExactSum, OfTwoTermsIsTheirPlainSum) {
  Random random(9);
  for (int trial = 0; trial < 20000; ++trial) {
    const int low = random.between(-1090, 964);
    const double a = random_term(random, low, low + 60);
    const double b = random_term(random, low, low + 60);
    ASSERT_EQ(sum_of({a, b}), a + b) << std::hexfloat << a << " " << b;
  }
}

TEST(ExactSum, OfScaledIntegersIsTheirIntegerSum) {
  Random random(10);
  for (int trial = 0; trial < 200; ++trial) {
    const int scale = random.between(-1074, 950);
    std::vector<double> terms(random.between(1, 3000));
    std::int64_t total = 0;
    for (double& term : terms) {
      // Terms of one sign fill up the partial sums of `consume`.
      const auto whole = static_cast<std::int64_t>(random.bits() >> 13U) - (trial % 2) * (1L << 50);
      total += whole;
      term = std::ldexp(static_cast<double>(whole), scale);
    }
    ASSERT_EQ(sum_of(terms), std::ldexp(static_cast<double>(total), scale)) << trial;
  }
}

TEST(ExactSum, CancelsExactlyInAnyOrderAndGrouping) {
  Random random(11);
  for (int trial = 0; trial < 100; ++trial) {
    const int low = random.between(-1080, 1000);
    const int high = std::min(1024, low + (1 << random.between(0, 11)));
    const double survivor = random_term(random, low, high);
    std::vector<double> terms{survivor};
    for (int pairs = random.between(1, 2000); pairs > 0; --pairs) {
      const double term = random_term(random, low, high);
      terms.insert(terms.end(), {term, -term});
    }
    std::ranges::shuffle(terms, std::mt19937_64(trial));
    ASSERT_EQ(sum_of(terms), survivor) << trial;

    ExactSum groups[3];
    for (const double term : terms) groups[random.between(0, 2)].add(term);
    groups[0].add(groups[1]);
    groups[0].add(groups[2]);
    ASSERT_EQ(groups[0].value(), survivor) << trial;
  }
}

}  // namespace
}  // namespace cartwright::testing
