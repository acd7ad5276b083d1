#pragma once

// What a body that sweeps through the cells does in one of them.

#include "bodies/body_view.hpp"
#include "cell_kernels.hpp"

namespace cartwright::detail {

template <class L, class Real>
struct NearBody {
  InPlace<L, Real> flow;
  ForceView<Real> force;
  FieldView<std::uint8_t> solid;
  BodyView body;

  /// Gives the cell's momentum, and what the body adds to it.
  KOKKOS_FORCEINLINE_FUNCTION void find_push(Cell cell, Point velocity, float grip, Real* momentum,
                                             Real* push) const {
    Real f[directions_of<L>];
    unrolled<directions_of<L>>([&]<int I>() { f[I] = flow.template of_lone<I>(cell); });
    const Moments<L, Real> moments(f);
    unrolled<axes_of<L>>([&]<int A>() {
      momentum[A] = moments.momentum[A];
      push[A] = grip * (static_cast<Real>(velocity[A]) - momentum[A] - force(cell, A) / 2);
    });
  }
};

/// Moves the equilibrium to the new momentum, and keeps the rest (Kupershtokh 2004). So it suits
/// any collision.
template <class L, class Real>
struct DragFluid : NearBody<L, Real> {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const Point arm = this->body.arm_to(cell);
    const float grip = this->body.grip(this->body.distance_at(arm));
    if (grip == 0 || this->solid(cell) != 0) return;
    Real sum[axes_of<L>];  // of the momenta before and after
    Real push[axes_of<L>];
    this->find_push(cell, this->body.motion.velocity_at(arm), grip, sum, push);
    unrolled<axes_of<L>>([&]<int A>() { sum[A] = 2 * sum[A] + push[A]; });
    const Real isotropic = Real(-1.5) * dot<L>(sum, push);
    this->flow.template of_lone<0>(cell) += weight_of<L, 0, Real> * isotropic;
    for_each_pair<L>([&]<int I>() {
      const Real odd = weight_of<L, I, Real> * 3 * along<L, I>(push);
      const Real even = weight_of<L, I, Real> * isotropic + Real(1.5) * odd * along<L, I>(sum);
      this->flow.template of_lone<I>(cell) += even + odd;
      this->flow.template of_lone<I + 1>(cell) += even - odd;
    });
  }
};

template <class L, class Real>
struct Reaction : NearBody<L, Real> {
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 6> operator()(Cell cell) const {
    const Point arm = this->body.arm_to(cell);
    const float distance = this->body.distance_at(arm);
    const float grip = this->body.grip(distance);
    if (grip == 0 || this->solid(cell) != 0) return {};
    Real momentum[axes_of<L>];
    Real push[axes_of<L>];
    const Point velocity = this->body.motion.velocity_at(arm);
    this->find_push(cell, velocity, grip, momentum, push);
    const Point turning = cross_of(this->body.motion.spin, velocity);
    const double inside = std::fmin(1.0, std::fmax(0.0, 0.5 - distance));
    Point taken;
    unrolled<axes_of<L>>(
        [&]<int A>() { taken[A] = inside * (turning[A] - this->force(cell, A)) - push[A]; });
    const Point torque = cross_of(arm, taken);
    return {taken.x, taken.y, taken.z, torque.x, torque.y, torque.z};
  }
};

}  // namespace cartwright::detail
