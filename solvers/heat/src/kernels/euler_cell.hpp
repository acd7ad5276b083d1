#pragma once

// A step of forward Euler in one cell. Which formula it gets depends on its own coefficients alone,
// so no bit depends on the loop that it falls into.

#include "terms/medium.hpp"

namespace cartwright::detail {

/// The values around a cell in a buffer, unchecked.
struct Around {
  const double* base;
  const Layout& layout;
  int planes;  // from the base up to the cell

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double operator()() const { return along(0, 0); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double along(int axis, int steps,
                                                         int component = 0) const {
    return base[layout.distance(axis == 0 ? steps : 0, axis == 1 ? steps : 0,
                                (axis == 2 ? steps : 0) + planes, component)];
  }
};

struct Buffered {
  const double* data = nullptr;
  Layout layout = {};

  /// The cell lies `x` beyond `first`, and so many `planes` above it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Around at(Cell first, std::ptrdiff_t x = 0,
                                                      int planes = 0) const {
    return {data + layout.index(first) + x, layout, planes};
  }
};

/// Where opposite faces conduct alike. In a cube that takes 9 operations, and else 13. A uniform
/// temperature stays exactly as it is.
template <int Dimension, bool Cubic>
struct EvenStep {
  Point weights;  // the step times the conductance over the capacity

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Values& u) const {
    const auto pair = [&](int axis) { return u.along(axis, -1) + u.along(axis, 1); };
    if constexpr (Cubic) {
      const double flat = pair(0) + pair(1);
      return u() + weights.x * ((Dimension == 3 ? flat + pair(2) : flat) - 2 * Dimension * u());
    } else {
      double change = weights.x * (pair(0) - 2 * u());
      if constexpr (Dimension > 1) change += weights.y * (pair(1) - 2 * u());
      if constexpr (Dimension > 2) change += weights.z * (pair(2) - 2 * u());
      return u() + change;
    }
  }
};

template <int Dimension, bool Cubic>
struct EvenCells {
  Buffered temperature;
  EvenStep<Dimension, Cubic> step;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell first, std::ptrdiff_t x, int planes) const {
    return step(temperature.at(first, x, planes));
  }
};

/// Those of a void.
struct KeptCells {
  Buffered temperature;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell first, std::ptrdiff_t x, int planes) const {
    return temperature.at(first, x, planes)();
  }
};

/// With a source that is `factors * rows[x]` in each of the planes.
template <int Dimension, bool Cubic>
struct HeatedCells {
  EvenCells<Dimension, Cubic> conducted;
  double gain;
  double factors[2];
  const double* rows[2];

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell first, std::ptrdiff_t x, int planes) const {
    return conducted(first, x, planes) + gain * (factors[planes] * rows[planes][x]);
  }
};

/// With the coefficients of MixedConduction.
template <int Dimension, bool Cubic>
struct MixedCells {
  Buffered temperature;
  Buffered coefficients;
  double step;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double gain_at(Cell cell) const {
    return step * coefficients.at(cell).along(0, 0, Dimension);
  }

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell first, std::ptrdiff_t x, int planes) const {
    const Around u = temperature.at(first, x, planes);
    const Around c = coefficients.at(first, x, planes);
    const double gain = step * c.along(0, 0, Dimension);
    double inflow = -0.0;
    bool is_even = true;
    const auto weight_along = [&](int axis) {
      if (axis >= Dimension) return 0.0;
      const double lower = c.along(axis, 0, axis);
      const double upper = c.along(axis, 1, axis);
      inflow += lower * (u.along(axis, -1) - u()) + upper * (u.along(axis, 1) - u());
      is_even &= (lower == upper) & (!Cubic | (lower == c()));
      return gain * lower;
    };
    const double even =
        EvenStep<Dimension, Cubic>{{weight_along(0), weight_along(1), weight_along(2)}}(u);
    const double uneven = u() + gain * inflow;
    return is_even ? even : uneven;
  }
};

}  // namespace cartwright::detail
