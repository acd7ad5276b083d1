#include "directions.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

namespace cartwright::detail {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The part of `step` that is at right angles to all of `orthogonal`.
Vector rejection(const Offset& step, const std::vector<Vector>& orthogonal) {
  Vector rest(step.begin(), step.end());
  for (const Vector& other : orthogonal) {
    const double along = dot(rest, other) / dot(other, other);
    for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= along * other[i];
  }
  return rest;
}

std::int64_t length(const Offset& step) {
  std::int64_t sum = 0;
  for (const int entry : step) sum += std::abs(entry);
  return sum;
}

}  // namespace

std::vector<std::int64_t> typical_weights(const ProcessGraph& graph) {
  constexpr std::int64_t scatter = 1'000'000'007;  // a prime, so that no position comes twice
  const int samples = std::min(graph.size(), 512);
  std::vector<double> sums(graph.offsets().size());
  for (int i = 0; i < samples; ++i) {
    const auto weights =
        graph.weights(graph.naming().coords(static_cast<int>(i * scatter % graph.size())));
    for (std::size_t edge = 0; edge < sums.size(); ++edge)
      sums[edge] += static_cast<double>(weights[edge]);
  }
  std::vector<std::int64_t> typical(graph.least_weights().begin(), graph.least_weights().end());
  for (std::size_t edge = 0; edge < sums.size(); ++edge) {
    const std::int64_t mean = std::llround(sums[edge] / samples);
    if (mean - typical[edge] > typical[edge] / 2) typical[edge] = mean;
  }
  return typical;
}

std::vector<Direction> directions_of(const ProcessGraph& graph,
                                     std::span<const std::int64_t> by_offset) {
  std::map<Offset, std::int64_t, std::greater<>> weights;
  for (std::size_t edge = 0; edge < graph.offsets().size(); ++edge) {
    const Offset& offset = graph.offsets()[edge];
    const bool fits = std::ranges::equal(offset, graph.naming().dims(), [](int step, int extent) {
      return std::abs(step) < extent;
    });
    const std::int64_t weight = by_offset[edge];
    if (fits && weight > 0) weights[std::max(offset, negated(offset))] += weight;
  }
  std::vector<Direction> directions;
  directions.reserve(weights.size());
  for (const auto& [step, weight] : weights) directions.push_back({step, weight});
  std::ranges::stable_sort(directions, {},
                           [](const Direction& d) { return std::pair(-d.weight, length(d.step)); });
  return directions;
}

std::vector<Direction> take_independent(std::vector<Direction>& directions) {
  std::vector<Direction> taken;
  std::vector<Direction> left;
  std::vector<Vector> orthogonal;
  for (Direction& direction : directions) {
    Vector rest = rejection(direction.step, orthogonal);
    const bool independent = dot(rest, rest) > 1e-6;
    if (independent) orthogonal.push_back(std::move(rest));
    (independent ? taken : left).push_back(std::move(direction));
  }
  directions = std::move(left);
  return taken;
}

std::vector<Vector> dual_basis(std::span<const Direction> basis) {
  std::vector<Vector> forms;
  for (const Direction& own : basis) {
    std::vector<Vector> others;
    for (const Direction& other : basis) {
      if (&other != &own) others.push_back(rejection(other.step, others));
    }
    Vector form = rejection(own.step, others);
    const double square = dot(form, form);
    for (double& entry : form) entry /= square;
    forms.push_back(std::move(form));
  }
  return forms;
}

}  // namespace cartwright::detail
