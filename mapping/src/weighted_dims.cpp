#include <cartwright/mapping/process_grid.hpp>

#include <cartwright/error.hpp>

#include "factors.hpp"
#include "search/adjacency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace cartwright {
namespace {

std::tuple<int, int> unevenness(const std::vector<int>& dims) {
  const auto [least, most] = std::ranges::minmax(dims);
  return {most - least, most};
}

/// The lightest weights take the largest factors, so only descending factorizations are tried.
/// Ties go to the more even grid.
std::vector<int> lightest_factors(const std::vector<double>& weights, int count) {
  std::vector<int> axes = detail::first_integers(weights.size());
  std::ranges::stable_sort(axes, {}, [&](int axis) { return weights[axis]; });
  std::vector<int> descending(axes.size());
  std::vector<int> dims(axes.size());
  std::vector<int> best;
  double best_sum = 0;
  const auto most = [&](std::size_t i) { return i == 0 ? count : descending[i - 1]; };
  detail::for_each_factoring(descending, count, most, [&] {
    for (std::size_t i = 0; i < axes.size(); ++i) dims[axes[i]] = descending[i];
    const double sum = std::inner_product(weights.begin(), weights.end(), dims.begin(), 0.0);
    const bool tied = std::abs(sum - best_sum) <= 1e-12 * sum;
    if (best.empty() || (tied ? unevenness(dims) < unevenness(best) : sum < best_sum)) {
      best = dims;
      best_sum = sum;
    }
  });
  return best;
}

}  // namespace

std::vector<int> weighted_dims(std::vector<double> weights, std::span<const int> level_sizes) {
  std::vector<int> dims(weights.size(), 1);
  double ranks = 1;
  for (const int count : level_sizes) {
    ranks *= count;
    if (weights.empty() || count < 1 || ranks > max_ranks) {
      throw InputError(
          "a weighted process grid needs at least one axis, and levels of 1 or more that stay "
          "within the limit on ranks");
    }
    const std::vector<int> factors = lightest_factors(weights, count);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      dims[axis] *= factors[axis];
      weights[axis] *= factors[axis];
    }
  }
  return dims;
}

}  // namespace cartwright
