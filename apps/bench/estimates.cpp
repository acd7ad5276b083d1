#include "bench/estimates.hpp"

#include <algorithm>

namespace cartwright::bench {
namespace {

// Of the mean time that a message's bytes take, its last ones take this share at least. The rest
// may be handshakes.
constexpr double least_marginal_share = 1.0 / 16;

// An empty message spends part of its time on the way, even if a run of them seems no faster.
constexpr double most_gap_share = 0.9;

}  // namespace

void reconcile(std::span<SizeTimings> timings) {
  const double shortest = std::ranges::min(timings, {}, &SizeTimings::round_trip).round_trip;
  const double empty = shortest < timings.back().round_trip ? shortest : shortest / 2;
  timings.front().round_trip = empty;
  for (std::size_t i = timings.size() - 2; i > 0; --i) {
    const SizeTimings& next = timings[i + 1];
    const double expected_growth = (next.round_trip - empty) * (1 - timings[i].bytes / next.bytes);
    if (next.round_trip - timings[i].round_trip < least_marginal_share * expected_growth)
      timings[i].round_trip = next.round_trip - expected_growth;
  }
}

PLogP estimate_parameters(std::vector<SizeTimings> timings, RunTiming run) {
  reconcile(timings);
  const double empty = timings.front().round_trip;
  const double in_a_run =
      run.seconds > empty ? (run.seconds - empty) / (run.messages - 1) : run.seconds / run.messages;
  const double first_gap = std::min(in_a_run, most_gap_share * empty / 2);
  PLogP parameters{empty / 2 - first_gap, {}};
  for (const auto& [bytes, round_trip, sending, receiving] : timings)
    parameters.samples.push_back({bytes, sending, receiving, round_trip - empty + first_gap});
  return parameters;
}

}  // namespace cartwright::bench
