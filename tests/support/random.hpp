#pragma once

#include <cartwright/naming.hpp>
#include <cartwright/stencil.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace cartwright::testing {

/// Draws the same cases on every rank and, unlike the standard distributions, on every system.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  bool coin() { return bits() % 2 == 0; }

  /// From `low` to `high`, both included.
  int between(int low, int high) { return low + static_cast<int>(bits() % (high - low + 1)); }

  double uniform(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(bits() >> 11), -53);
  }

  std::vector<int> list(int count, int low, int high) {
    std::vector<int> values(count);
    for (int& value : values) value = between(low, high);
    return values;
  }

  std::vector<bool> coins(int count) {
    const std::vector<int> values = list(count, 0, 1);
    return {values.begin(), values.end()};
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t n = values.size(); n > 1; --n) std::swap(values[n - 1], values[bits() % n]);
  }

  /// Up to `most` offsets; most such stencils are asymmetric.
  Stencil stencil(int dimension, int radius, int most = 6) {
    std::vector<Offset> offsets;
    for (int left = between(1, most); left > 0; --left) {
      const Offset offset = list(dimension, -radius, radius);
      if (std::ranges::find(offsets, offset) == offsets.end()) offsets.push_back(offset);
    }
    return Stencil(offsets);
  }

  /// A process grid of `ranks` positions.
  std::vector<int> dims(int dimension, int ranks) {
    std::vector<int> extents(dimension, 1);
    for (int factor = 2; ranks > 1; ++factor) {
      for (; ranks % factor == 0; ranks /= factor) extents[between(0, dimension - 1)] *= factor;
    }
    return extents;
  }

  Order order() { return coin() ? Order::row_major : Order::column_major; }

  /// Of 1 to `most_axes` axes, each periodic or open, with 1 to `longest` positions along it.
  CartesianNaming naming(int most_axes, int longest) {
    const int dimension = between(1, most_axes);
    return CartesianNaming{list(dimension, 1, longest), coins(dimension), order()};
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cartwright::testing
