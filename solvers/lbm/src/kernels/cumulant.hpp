#pragma once

#include "collisions.hpp"

namespace cartwright::detail {

/// The velocity once all of the step's force has acted.
template <bool Forced, class L, class Real>
KOKKOS_FORCEINLINE_FUNCTION void set_velocity_after(Real* u, const Moments<L, Real>& m,
                                                    const Real* force) {
  unrolled<axes_of<L>>([&]<int A>() { u[A] = Forced ? m.momentum[A] + force[A] : m.momentum[A]; });
}

/// The cumulant collision of Geier et al. (2015) with every rate but that of shear at 1. No
/// cumulant above the second is then left, so the central moments are those of a Gaussian. It works
/// on the populations at density 1, and adds the pressure's part back afterwards.
struct Cumulant {
  template <bool Forced, class L, class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void collide(Real* f, const Moments<L, Real>& m,
                                                  const Real* force,
                                                  const Relaxation<Real>& rates) {
    Real u[axes_of<L>];
    set_velocity_after<Forced>(u, m, force);
    set_gaussian(f, m.density, u, covariance(stress_of(f, m), u, rates.even_rate));
  }

  /// D2Q9 and D3Q19 have no link that leaves the planes of two axes, so their populations follow
  /// from the moments in those planes. All are differences from rest.
  template <class L, class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void set_gaussian(Real* f, Real density, const Real* u,
                                                       const Tensor<L, Real>& second) {
    constexpr int axes = axes_of<L>;
    const Real third = Real(1.0 / 3);
    Real aa[axes];
    Real aab[axes][axes] = {};
    Real aabb[axes][axes] = {};
    Real even[axes];  // of the two links along an axis
    Real odd[axes];
    Real rest = weight_of<L, 0, Real> * density;
    unrolled<axes>([&]<int A>() {
      even[A] = aa[A] = second.at[A][A] + u[A] * u[A];
      odd[A] = u[A];
      rest -= aa[A];
    });
    Tensor<L, Real>::for_each_entry([&]<int A, int B>() {
      if constexpr (A != B) {
        const Real twice = 2 * second.at[A][B];
        aab[A][B] = (third + aa[A]) * u[B] + twice * u[A];
        aab[B][A] = (third + aa[B]) * u[A] + twice * u[B];
        aabb[A][B] =
            third * (aa[A] + aa[B]) + aa[A] * aa[B] + twice * (second.at[A][B] + 2 * u[A] * u[B]);
        even[A] -= aabb[A][B];
        even[B] -= aabb[A][B];
        odd[A] -= aab[B][A];
        odd[B] -= aab[A][B];
        rest += aabb[A][B];
      }
    });
    f[0] = rest;
    for_each_pair<L>([&]<int I>() {
      Real both = weight_of<L, I, Real> * density;
      Real apart = empty_sum<Real>;
      Tensor<L, Real>::for_each_entry([&]<int A, int B>() {
        constexpr int a = velocity_along<L, I, A>;
        constexpr int b = velocity_along<L, I, B>;
        if constexpr (A == B && a != 0 && is_axial<L, I>) {
          both += even[A] / 2;
          apart = a * odd[A] / 2;
        } else if constexpr (A != B && a * b != 0) {
          both += (aabb[A][B] + a * b * (second.at[A][B] + u[A] * u[B])) / 4;
          apart = (b * aab[A][B] + a * aab[B][A]) / 4;
        }
      });
      f[I] = both + apart;
      f[I + 1] = both - apart;
    });
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void set_gaussian(Real* f, Real density, const Real* u,
                                                       const Tensor<Q27, Real>& second) {
    Real k[3][3][3] = {};
    set_central_moments(k, second);
    unrolled<9>([&]<int N>() {
      constexpr int b = N / 3;
      constexpr int c = N % 3;
      spread(k[0][b][c], k[1][b][c], k[2][b][c], u[0], Real(rest_moment(b) * rest_moment(c)));
    });
    unrolled<9>([&]<int N>() {
      constexpr int a = N / 3;
      constexpr int c = N % 3;
      spread(k[a][0][c], k[a][1][c], k[a][2][c], u[1], Real(rest_share(a) * rest_moment(c)));
    });
    unrolled<9>([&]<int N>() {
      constexpr int a = N / 3;
      constexpr int b = N % 3;
      spread(k[a][b][0], k[a][b][1], k[a][b][2], u[2], Real(rest_share(a) * rest_share(b)));
    });
    unrolled<27>([&]<int I>() {
      f[I] = k[velocity_along<Q27, I, 0> + 1][velocity_along<Q27, I, 1> + 1]
              [velocity_along<Q27, I, 2> + 1] +
             weight_of<Q27, I, Real> * density;
    });
  }

 private:
  // Along one axis, the fluid at rest has these moments and populations.
  KOKKOS_INLINE_FUNCTION static constexpr double rest_moment(int order) {
    return order == 0 ? 1 : order == 1 ? 0 : 1.0 / 3;
  }
  KOKKOS_INLINE_FUNCTION static constexpr double rest_share(int index) {
    return index == 1 ? 2.0 / 3 : 1.0 / 6;
  }

  /// The second cumulants after the collision, less 1/3 on the diagonal. The correction makes up
  /// for the third moments that the lattice lacks, so that the viscosity does not depend on the
  /// velocity.
  template <class L, class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Tensor<L, Real> covariance(const Tensor<L, Real>& stress,
                                                                const Real* u, Real rate) {
    const Real share = Real(1.0 / axes_of<L>);
    const Real isotropic = share * stress.trace();
    Real defect[axes_of<L>];
    Real mean = empty_sum<Real>;
    unrolled<axes_of<L>>([&]<int A>() {
      const Real stretching = Real(-1.5) * (rate * (stress.at[A][A] - isotropic) + isotropic);
      defect[A] = -3 * u[A] * u[A] * stretching;
      mean += share * defect[A];
    });
    Tensor<L, Real> result = relaxed(stress, rate);
    unrolled<axes_of<L>>(
        [&]<int A>() { result.at[A][A] += (1 - rate / 2) * (defect[A] - mean) + mean / 2; });
    return result;
  }

  /// By Isserlis's theorem, as differences from the moments at rest.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void set_central_moments(Real (&k)[3][3][3],
                                                              const Tensor<Q27, Real>& second) {
    const Real third = Real(1.0 / 3);
    const Real xx = k[2][0][0] = second.at[0][0];
    const Real yy = k[0][2][0] = second.at[1][1];
    const Real zz = k[0][0][2] = second.at[2][2];
    const Real xy = k[1][1][0] = second.at[1][0];
    const Real xz = k[1][0][1] = second.at[2][0];
    const Real yz = k[0][1][1] = second.at[2][1];
    k[2][2][0] = third * (xx + yy) + xx * yy + 2 * xy * xy;
    k[2][0][2] = third * (xx + zz) + xx * zz + 2 * xz * xz;
    k[0][2][2] = third * (yy + zz) + yy * zz + 2 * yz * yz;
    k[2][1][1] = (third + xx) * yz + 2 * xy * xz;
    k[1][2][1] = (third + yy) * xz + 2 * xy * yz;
    k[1][1][2] = (third + zz) * xy + 2 * xz * yz;
    k[2][2][2] =
        (third + xx) * k[0][2][2] + third * third * xx + 2 * (xy * k[1][1][2] + xz * k[1][2][1]);
  }

  /// Turns the central moments of the orders 0, 1 and 2 along one axis into the parts that move by
  /// -1, 0 and 1. All are differences from rest, where the moment of order 0 is `at_rest`.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void spread(Real& zeroth, Real& first, Real& second, Real u,
                                                 Real at_rest) {
    const Real flux = (zeroth + at_rest) * u + first;
    const Real moving = second + u * (flux + first);
    first = zeroth - moving;
    zeroth = (moving - flux) / 2;
    second = (moving + flux) / 2;
  }
};

/// Rebuilds the populations from their moments up to the stress (Latt and Chopard 2006). The higher
/// moments follow from those (Malaspinas 2015); if they were 0, a fast flow would fill with noise.
struct Regularized {
  template <bool Forced, class L, class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void collide(Real* f, const Moments<L, Real>& m,
                                                  const Real* force,
                                                  const Relaxation<Real>& rates) {
    Real u[axes_of<L>];
    set_velocity_after<Forced>(u, m, force);
    Cumulant::set_gaussian(f, m.density, u, relaxed(stress_of(f, m), rates.even_rate));
  }
};

}  // namespace cartwright::detail
