#pragma once

// All collisions share the incompressible equilibrium of He and Luo (1997), in which the momentum
// is the velocity and the density only carries the pressure. It needs no division, and a steady
// flow has no error from the Mach number.

#include "lattices.hpp"

#include <cmath>

namespace cartwright::detail {

template <class Real>
struct Relaxation {
  Real even_rate;  // 1 / tau
  Real odd_rate;
  Real tau;
  Real magic;        // 0 if both rates are the same
  Real eddy_factor;  // 18 sqrt(2) times the square of Smagorinsky's constant
};

/// A symmetric tensor, of which the entries [a][b] with b <= a are used.
template <class L, class Real>
struct Tensor {
  Real at[axes_of<L>][axes_of<L>];

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_entry(const Body& body) {
    unrolled<axes_of<L>>(
        [&]<int A>() { unrolled<A + 1>([&]<int B>() { body.template operator()<A, B>(); }); });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real trace() const {
    Real sum = empty_sum<Real>;
    unrolled<axes_of<L>>([&]<int A>() { sum += at[A][A]; });
    return sum;
  }
};

/// The second moments less their equilibrium.
template <class L, class Real>
KOKKOS_FORCEINLINE_FUNCTION Tensor<L, Real> stress_of(const Real* f, const Moments<L, Real>& m) {
  Tensor<L, Real> stress{};
  Tensor<L, Real>::for_each_entry([&]<int A, int B>() {
    Real sum = A == B ? m.density * Real(-1.0 / 3) : empty_sum<Real>;
    for_each_pair<L>([&]<int I>() {
      add_signed<velocity_along<L, I, A> * velocity_along<L, I, B>>(sum, f[I] + f[I + 1]);
    });
    stress.at[A][B] = sum - m.momentum[A] * m.momentum[B];
  });
  return stress;
}

/// Smagorinsky's model, with the strain rate taken from the cell's own stress (Hou et al. 1996).
template <class L, class Real>
KOKKOS_FORCEINLINE_FUNCTION Relaxation<Real> with_eddy_viscosity(Relaxation<Real> rates,
                                                                 const Tensor<L, Real>& stress) {
  Real square = empty_sum<Real>;
  Tensor<L, Real>::for_each_entry(
      [&]<int A, int B>() { square += Real(A == B ? 1 : 2) * stress.at[A][B] * stress.at[A][B]; });
  const Real half = 0.5;
  const Real tau =
      half * (rates.tau + std::sqrt(rates.tau * rates.tau + rates.eddy_factor * std::sqrt(square)));
  const Real excess = tau - half;
  rates.even_rate = 1 / tau;
  rates.odd_rate = excess / (half * excess + (rates.magic > 0 ? rates.magic : excess * excess));
  return rates;
}

/// Ginzburg's two relaxation times, with the force of Guo et al. (2002). Equal rates make it BGK.
struct TwoRates {
  template <bool Forced, class L, class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void collide(Real* f, const Moments<L, Real>& m,
                                                  const Real* force,
                                                  const Relaxation<Real>& rates) {
    const Real half = 0.5;
    Real u[axes_of<L>];
    Real odd_source[axes_of<L>];
    Real even_source[axes_of<L>];
    unrolled<axes_of<L>>([&]<int A>() {
      u[A] = Forced ? m.momentum[A] + half * force[A] : m.momentum[A];
      odd_source[A] = rates.odd_rate * u[A];
      even_source[A] = rates.even_rate * u[A];
      if constexpr (Forced) {
        odd_source[A] += (1 - half * rates.odd_rate) * force[A];
        even_source[A] += (2 - rates.even_rate) * force[A];
      }
    });
    const Real isotropic = rates.even_rate * m.density - Real(1.5) * dot<L>(u, even_source);
    const Real even_kept = half * (1 - rates.even_rate);
    const Real odd_kept = half * (1 - rates.odd_rate);
    f[0] = (1 - rates.even_rate) * f[0] + weight_of<L, 0, Real> * isotropic;
    for_each_pair<L>([&]<int I>() {
      constexpr Real weight = weight_of<L, I, Real>;
      constexpr auto first = static_cast<Real>(3 * weight_of<L, I, double>);
      constexpr auto second = static_cast<Real>(4.5 * weight_of<L, I, double>);
      const Real speed = along<L, I>(u);
      const Real quadratic = Forced ? second * speed * along<L, I>(even_source)
                                    : second * rates.even_rate * speed * speed;
      const Real linear = Forced ? first * along<L, I>(odd_source) : first * rates.odd_rate * speed;
      const Real even = even_kept * (f[I] + f[I + 1]) + (weight * isotropic + quadratic);
      const Real odd = odd_kept * (f[I] - f[I + 1]) + linear;
      f[I] = even + odd;
      f[I + 1] = even - odd;
    });
  }
};

/// What is left of the stress after a collision. Its trace goes entirely, which damps sound.
template <class L, class Real>
KOKKOS_FORCEINLINE_FUNCTION Tensor<L, Real> relaxed(Tensor<L, Real> stress, Real rate) {
  const Real mean = stress.trace() * Real(1.0 / axes_of<L>);
  Tensor<L, Real>::for_each_entry([&]<int A, int B>() {
    stress.at[A][B] = (1 - rate) * (A == B ? stress.at[A][B] - mean : stress.at[A][B]);
  });
  return stress;
}

}  // namespace cartwright::detail
