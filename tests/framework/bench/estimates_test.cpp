#include "bench/estimates.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

namespace cartwright::bench {
namespace {

constexpr double latency = 5e-6;
constexpr double empty_gap = 1e-6;
constexpr double per_byte = 1e-9;
constexpr double empty_trip = 2 * (latency + empty_gap);
constexpr RunTiming quiet_run{256, empty_trip + 255 * empty_gap};

std::vector<SizeTimings> quiet_timings() {
  std::vector<SizeTimings> timings;
  for (const double bytes : {0, 64, 1 << 10, 1 << 14, 1 << 18, 1 << 20})
    timings.push_back({bytes, empty_trip + bytes * per_byte, 1e-7, 2e-7});
  return timings;
}

TEST(Estimates, GiveBackTheParametersOfAQuietLink) {
  const PLogP link = estimate_parameters(quiet_timings(), quiet_run);
  EXPECT_NEAR(link.latency, latency, 1e-15);
  for (const PLogP::Sample& sample : link.samples)
    EXPECT_NEAR(sample.gap, empty_gap + sample.bytes * per_byte, 1e-15);
}

TEST(Estimates, OfTheRateSurviveADisturbanceOfAnySizeButTheLongest) {
  for (std::size_t disturbed = 0; disturbed + 1 < quiet_timings().size(); ++disturbed) {
    std::vector<SizeTimings> timings = quiet_timings();
    timings[disturbed].round_trip += 0.004;  // a time slice
    const PLogP link = estimate_parameters(timings, quiet_run);
    EXPECT_NEAR(link.seconds_per_byte(), per_byte, 0.01 * per_byte) << disturbed;
    EXPECT_NEAR(link.latency, latency, 0.01 * latency) << disturbed;
  }
}

TEST(Estimates, MakeASoundProfileOfAnyTimings) {
  testing::Random random(5);
  const auto any_time = [&] { return random.one_of({1e-9, 1e-6, 0.004}) * random.between(1, 3); };
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<SizeTimings> timings = quiet_timings();
    for (SizeTimings& each : timings) each.round_trip = any_time();
    const NetworkProfile written{.measured = {estimate_parameters(timings, {256, any_time()})},
                                 .locations = {{0, 0}}};
    const PLogP link = parse_profile(text_of(written), "").level(LinkLevel::node);
    ASSERT_GT(link.latency, 0);
    ASSERT_GT(link.samples.front().gap, 0);
    ASSERT_TRUE(std::ranges::is_sorted(link.samples, {}, &PLogP::Sample::gap)) << trial;
    ASSERT_GT(link.seconds_per_byte() * timings.back().bytes, timings.back().round_trip / 100);
  }
}

}  // namespace
}  // namespace cartwright::bench
