#pragma once

// The values in snapshots. They add up in double and in the directions' order, as ReadCell does for
// probes, so that the two agree to the bit.

#include "cell_kernels.hpp"

namespace cartwright::detail {

template <class L, class Real, class Store>
struct VelocityInFiles {
  FluidState<L, Real, Store> state;
  double unit;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell cell) const {
    Real f[directions_of<L>];
    state.read.flow.load(cell, f);
    const bool fluid = state.solid(cell) == 0;
    Kokkos::Array<double, 3> velocity{};
    unrolled<axes_of<L>>([&]<int A>() {
      const double value = (momentum<A>(f) + state.read.force(cell, A) / 2.0) * unit;
      velocity[A] = fluid ? value : 0;
    });
    return velocity;
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION static double momentum(const Real* f) {
    double sum = 0;
    unrolled<directions_of<L>>([&]<int I>() {
      constexpr double step = velocity_along<L, I, Axis>;
      sum = step == 0 ? sum : sum + step * f[I];
    });
    return sum;
  }
};

template <class L, class Real, class Store>
struct PressureInFiles {
  FluidState<L, Real, Store> state;
  double level;
  double unit;
  double drift;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell cell) const {
    Real f[directions_of<L>];
    state.read.flow.load(cell, f);
    double density = 0;
    unrolled<directions_of<L>>([&]<int I>() { density += f[I]; });
    const double pressure = level + (density - drift) * unit;
    return state.solid(cell) == 0 ? pressure : level;
  }
};

}  // namespace cartwright::detail
