#pragma once

// Velocity sets at compile time, so that kernels hold no loop, table or product with 0 or 1.

#include <cartwright/lattice.hpp>

#include <Kokkos_Macros.hpp>

#include <algorithm>
#include <utility>

namespace cartwright::detail {

struct Q9 {
  static constexpr auto table = D2Q9;
};
struct Q19 {
  static constexpr auto table = D3Q19;
};
struct Q27 {
  static constexpr auto table = D3Q27;
};

template <class L>
inline constexpr int axes_of = L::table.dimension;

template <class L>
inline constexpr int directions_of = L::table.size;

template <class L, int Direction, int Axis>
inline constexpr int velocity_along = L::table.offsets[Direction][Axis];

template <class L, int Direction>
inline constexpr bool is_axial =
    std::ranges::count(L::table.offsets[Direction], 0) == axes_of<L> - 1;

template <class L, int Direction, class Real>
inline constexpr Real weight_of = static_cast<Real>(L::table.weights[Direction]);

template <int First, int Step, class Body, int... I>
KOKKOS_FORCEINLINE_FUNCTION void unroll(const Body& body,
                                        std::integer_sequence<int, I...> /*all*/) {
  (body.template operator()<First + Step * I>(), ...);
}

/// Calls `body.operator()<I>()` for I from 0 up to `Count`.
template <int Count, class Body>
KOKKOS_FORCEINLINE_FUNCTION void unrolled(const Body& body) {
  unroll<0, 1>(body, std::make_integer_sequence<int, Count>{});
}

/// The same for the first direction of each opposite pair. The other is I + 1.
template <class L, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_pair(const Body& body) {
  unroll<1, 2>(body, std::make_integer_sequence<int, directions_of<L> / 2>{});
}

/// Sums start from here: unlike 0, the compiler may drop it.
template <class Real>
inline constexpr Real empty_sum = -Real{0};

template <int Sign, class Real>
KOKKOS_FORCEINLINE_FUNCTION void add_signed(Real& sum, Real term) {
  if constexpr (Sign > 0) sum += term;
  if constexpr (Sign < 0) sum -= term;
}

/// The scalar product of a direction with `vector`.
template <class L, int Direction, class Real>
KOKKOS_FORCEINLINE_FUNCTION Real along(const Real* vector) {
  Real sum = empty_sum<Real>;
  unrolled<axes_of<L>>(
      [&]<int A>() { add_signed<velocity_along<L, Direction, A>>(sum, vector[A]); });
  return sum;
}

template <class L, class Real>
KOKKOS_FORCEINLINE_FUNCTION Real dot(const Real* a, const Real* b) {
  Real sum = empty_sum<Real>;
  unrolled<axes_of<L>>([&]<int A>() { sum += a[A] * b[A]; });
  return sum;
}

/// The density, less 1, and the momentum of a cell's populations.
template <class L, class Real>
struct Moments {
  Real density;
  Real momentum[axes_of<L>];

  KOKKOS_FORCEINLINE_FUNCTION explicit Moments(const Real* f) : density(f[0]) {
    unrolled<axes_of<L>>([&]<int A>() { momentum[A] = empty_sum<Real>; });
    for_each_pair<L>([&]<int I>() {
      density += f[I] + f[I + 1];
      unrolled<axes_of<L>>(
          [&]<int A>() { add_signed<velocity_along<L, I, A>>(momentum[A], f[I] - f[I + 1]); });
    });
  }
};

}  // namespace cartwright::detail
