#pragma once

#include "framework/serial_field.hpp"

namespace cartwright::testing {

// The kernels are templates, so that a SerialField can run them too.

/// Reads any stencil of up to six offsets.
struct Blend {
  explicit Blend(const Stencil& stencil) : count(stencil.size()) {
    for (int i = 0; i < count; ++i) offsets[i] = moved({}, stencil.offsets()[i]);
  }

  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N>
  KOKKOS_INLINE_FUNCTION double operator()(N n) const {
    double sum = n() / 3 + 0.01 * static_cast<double>(n.step() + n.cell().y);
    for (int i = 0; i < count; ++i) sum += n(offsets[i].x, offsets[i].y, offsets[i].z) / (i + 3);
    return sum;
  }

  Cell offsets[6];
  int count;
};

struct Rotate {
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class N, class Mask, class Rate>
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(N n, Mask mask, Rate rate) const {
    return {n[1](1, 0) * rate(), mask(-1, 1) > 100 ? n[2](-1, -1) : n[0](), n[0](0, 1) - n[2]()};
  }
};

}  // namespace cartwright::testing
