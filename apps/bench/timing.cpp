#include "bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>

namespace cartwright::bench {
namespace {

using Clock = std::chrono::steady_clock;

// MPI libraries change to a faster path after the first messages to a rank: Open MPI after 16.
constexpr std::int64_t most_warm_up_calls = 32;
constexpr std::int64_t fewest_warm_up_calls = 2;
constexpr std::int64_t warm_up_bytes = 1 << 20;

// Beside a sample this long, the clock and the ranks' skew after a barrier stay below 1%.
constexpr double shortest_sample = 50e-6;
constexpr double largest_batch = 1000;
constexpr double seconds_per_variant = 0.25;
constexpr double fewest_rounds = 21;
constexpr double most_rounds = 2001;

/// In each round, every variant gives one sample.
struct Sampling {
  int rounds;
  int calls_per_sample = 1;
  int untimed_calls = 0;  ///< before each sample, to win the caches back from the other variants
};

double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double seconds_per_call(MPI_Comm comm, const Variant& variant, const Sampling& sampling) {
  variant.run(sampling.untimed_calls);
  MPI_Barrier(comm);
  const Clock::time_point start = Clock::now();
  variant.run(sampling.calls_per_sample);
  return std::chrono::duration<double>(Clock::now() - start).count() / sampling.calls_per_sample;
}

std::vector<double> sample(MPI_Comm comm, const std::vector<Variant>& variants,
                           const Sampling& sampling) {
  std::vector samples(variants.size(), std::vector<double>(sampling.rounds));
  std::vector<std::size_t> order(variants.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand same_on_all_ranks;
  for (int round = 0; round < sampling.rounds; ++round) {
    // A mere rotation would always put a variant behind the same other one.
    std::ranges::shuffle(order, same_on_all_ranks);
    for (const std::size_t i : order) {
      samples[i][round] = seconds_per_call(comm, variants[i], sampling);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& seconds : samples) {
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), sampling.rounds, MPI_DOUBLE, MPI_MAX, comm);
    medians.push_back(median(seconds));
  }
  return medians;
}

/// All variants get the same batches, so that what overhead is left falls on them alike.
Sampling choose_sampling(MPI_Comm comm, const std::vector<Variant>& variants) {
  const std::vector<double> rough = sample(comm, variants, {.rounds = 3, .calls_per_sample = 4});
  const double mean = std::reduce(rough.begin(), rough.end()) / static_cast<double>(rough.size());
  const double batch =
      std::min(std::ceil(shortest_sample / std::ranges::min(rough)), largest_batch);
  const double rounds = seconds_per_variant / ((batch + 1) * mean);
  return {.rounds = static_cast<int>(std::clamp(rounds, fewest_rounds, most_rounds)),
          .calls_per_sample = static_cast<int>(batch),
          .untimed_calls = 1};
}

}  // namespace

void pass_first_checks(const Communicator& comm) {
  for (int call = 0; call < first_checked_calls; ++call) comm.barrier();
}

std::vector<double> time_variants(MPI_Comm comm, const std::vector<Variant>& variants,
                                  std::int64_t bytes, std::optional<int> repeats) {
  const auto warm_up_calls = static_cast<int>(
      std::clamp(warm_up_bytes / (bytes + 1), fewest_warm_up_calls, most_warm_up_calls));
  for (const Variant& variant : variants) variant.run(warm_up_calls);
  return sample(comm, variants,
                repeats ? Sampling{.rounds = *repeats} : choose_sampling(comm, variants));
}

}  // namespace cartwright::bench
