#include <cartwright/mapping/process_grid.hpp>

#include <cartwright/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace cartwright {
namespace {

/// The lightest weights take the largest factors, so only descending factorizations are tried.
class Factoring {
 public:
  Factoring(const std::vector<double>& weights, int count)
      : weights_(weights), axes_(weights.size()), dims_(weights.size()) {
    std::iota(axes_.begin(), axes_.end(), 0);
    std::ranges::stable_sort(axes_, {}, [&](int axis) { return weights[axis]; });
    factor(0, count, count);
  }

  [[nodiscard]] const std::vector<int>& best() const { return best_; }

 private:
  void factor(std::size_t level, int rest, int largest) {
    if (level == axes_.size()) {
      if (rest == 1) consider();
      return;
    }
    const auto take = [&](int extent) {
      if (extent > largest) return;
      dims_[axes_[level]] = extent;
      factor(level + 1, rest / extent, extent);
    };
    for (int divisor = 1; divisor <= rest / divisor; ++divisor) {
      if (rest % divisor != 0) continue;
      take(divisor);
      if (divisor != rest / divisor) take(rest / divisor);
    }
  }

  /// Ties go to the more even grid.
  void consider() {
    const double sum = std::inner_product(weights_.begin(), weights_.end(), dims_.begin(), 0.0);
    const auto unevenness = [](const std::vector<int>& dims) {
      const auto [least, most] = std::ranges::minmax(dims);
      return std::tuple(most - least, most);
    };
    const bool tied = std::abs(sum - best_sum_) <= 1e-12 * sum;
    if (best_.empty() || (tied ? unevenness(dims_) < unevenness(best_) : sum < best_sum_)) {
      best_ = dims_;
      best_sum_ = sum;
    }
  }

  const std::vector<double>& weights_;
  std::vector<int> axes_;
  std::vector<int> dims_;
  std::vector<int> best_;
  double best_sum_ = 0;
};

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
    const std::vector<int> factors = Factoring(weights, count).best();
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      dims[axis] *= factors[axis];
      weights[axis] *= factors[axis];
    }
  }
  return dims;
}

}  // namespace cartwright
