#pragma once

// How a CPU collides the fluid alone. At even parity a block of slots is a row of cells like any
// other. At odd parity it is gathered into one first, so the same vector code serves both.

#include "body_force.hpp"
#include "populations.hpp"

#include <functional>

namespace cartwright::detail {

template <class Real>
struct Block {
  Real* values;
  const Real* upcoming;  // as many values, which are worth a prefetch
  ForceView<Real> force;
};

/// Calls `collide` for each block in `box`, on the host's threads.
template <class Real>
void for_each_block(const Populations& flow, const Box& box, Parity now,
                    const ForceView<Real>& force,
                    const std::function<void(const Block<Real>&)>& collide);

}  // namespace cartwright::detail
