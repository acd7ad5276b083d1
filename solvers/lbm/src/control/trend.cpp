#include "trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cartwright::detail {
namespace {

constexpr std::size_t most_samples = 9;

// A drift that shows no sign of slowing is followed for this many times the length of the run.
constexpr double longest_drift = 1000;

Trend::State difference(Trend::State a, const Trend::State& b) {
  std::ranges::transform(a, b, a.begin(), std::minus{});
  return a;
}

double product(const Trend::State& a, const Trend::State& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double length(const Trend::State& state) { return std::sqrt(product(state, state)); }

}  // namespace

void Trend::add(std::int64_t step, const State& state) {
  samples_.push_back({step, state});
  if (samples_.size() > most_samples) samples_.pop_front();
}

double Trend::size() const { return length(samples_.back().state); }

double Trend::recent_change() const {
  double farthest = 0;
  for (std::size_t i = samples_.size() / 2; i < samples_.size(); ++i)
    farthest = std::max(farthest, length(difference(samples_[i].state, samples_.back().state)));
  return farthest;
}

/// From the speeds in the two halves. A field that has turned back swings about its limit, and is
/// no farther from it than the recent change.
double Trend::observed_time_constant() const {
  const Sample& first = samples_.front();
  const Sample& last = samples_.back();
  const State early = difference(middle().state, first.state);
  const State late = difference(last.state, middle().state);
  if (product(early, late) <= 0) return 0;
  const double slowing = std::log(length(early) / static_cast<double>(middle().step - first.step) /
                                  length(late) * static_cast<double>(last.step - middle().step));
  if (slowing < -0.01) return HUGE_VAL;
  const double longest = longest_drift * static_cast<double>(last.step);
  const double between_halves = static_cast<double>(last.step - first.step) / 2;
  return slowing * longest > between_halves ? between_halves / slowing : longest;
}

double Trend::change_to_come(double slowest) const {
  const double change = recent_change();
  if (change == 0) return 0;
  const auto steps = static_cast<double>(samples_.back().step - middle().step);
  return change * std::max({steps, slowest, observed_time_constant()}) / steps;
}

void Trend::store(CheckpointValues& values, const std::string& name) const {
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    values.set(fmt::format("{}.{}.step", name, i), samples_[i].step);
    for (int k = 0; k < sketch_sums; ++k)
      values.set(fmt::format("{}.{}.{}", name, i, k), samples_[i].state[k]);
  }
}

void Trend::restore(const CheckpointValues& values, const std::string& name) {
  for (std::size_t i = 0; values.contains(fmt::format("{}.{}.step", name, i)); ++i) {
    State state;
    for (int k = 0; k < sketch_sums; ++k)
      state[k] = values.number(fmt::format("{}.{}.{}", name, i, k));
    add(values.integer(fmt::format("{}.{}.step", name, i)), state);
  }
}

}  // namespace cartwright::detail
