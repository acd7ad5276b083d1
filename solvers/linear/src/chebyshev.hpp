#pragma once

#include <cmath>
#include <numbers>
#include <vector>

namespace cartwright::detail {

/// The weights of `count` steps that together damp best all eigenvalues from `lowest` to `highest`.
inline std::vector<double> chebyshev_weights(int count, double lowest, double highest) {
  std::vector<double> weights(count);
  for (int i = 0; i < count; ++i) {
    // Many large ones in a row would magnify the rounding.
    const int turn = count <= 3 ? i : i % 2 == 0 ? i / 2 : count - 1 - i / 2;
    const double root = std::cos(std::numbers::pi * (turn + 0.5) / count);
    weights[i] = 2 / (highest + lowest + (highest - lowest) * root);
  }
  return weights;
}

/// Of Jacobi steps, for the ripples that the next level cannot hold. Those are the upper part of
/// the spectrum of Jacobi's matrix, which ends at 2.
inline std::vector<double> smoothing_weights(int count) {
  return chebyshev_weights(count, 0.2 * (9.0 / (count * count)), 2);
}

}  // namespace cartwright::detail
