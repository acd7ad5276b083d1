#pragma once

#include <cartwright/grid/for_each_cell.hpp>

#include "lattices.hpp"
#include "populations.hpp"

#include <array>

namespace cartwright::detail {

/// Bounce-back from walls at rest across x. From a list each link would miss the cache, so it is
/// done at the ends of a row that has just collided.
template <class L, class Real>
class RowWalls {
 public:
  /// None.
  RowWalls() = default;

  /// `at_rest` tells of the lower and the upper face.
  RowWalls(const Populations& flow, std::array<bool, 2> at_rest, const Box& box, Parity now)
      : data_(flow.data<Real>()),
        y_stride_(flow.addresses().y_stride),
        z_stride_(flow.addresses().z_stride),
        lower_(at_rest[0] && box.begin.x == 0),
        upper_(at_rest[1] && box.end.x == flow.grid().domain().end.x) {
    const Addresses& at = flow.addresses();
    const Parity reached = now == Parity::odd ? Parity::even : Parity::odd;
    for (int i = 0; i < directions_of<L>; ++i) {
      const Link link = at.link({at.velocities[i].x > 0 ? box.end.x - 1 : 0, 0, 0}, i);
      leaving_[i] = link.leaving(reached);
      arriving_[i] = link.arriving(reached);
    }
  }

  /// Whether the box ends at one of them.
  [[nodiscard]] bool are_reached() const { return lower_ || upper_; }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(Cell first) const {
    for_each_link(first, [](const Real& /*leaving*/, Real& arriving) { prefetch(&arriving); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell first) const {
    for_each_link(first, [](const Real& leaving, Real& arriving) { arriving = leaving; });
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_link(Cell first, const Visit& visit) const {
    Real* row = data_ + first.z * z_stride_ + first.y * y_stride_;
    unrolled<directions_of<L>>([&]<int I>() {
      if constexpr (velocity_along<L, I, 0> != 0) {
        if (velocity_along<L, I, 0> > 0 ? upper_ : lower_)
          visit(row[leaving_[I]], row[arriving_[I]]);
      }
    });
  }

  Real* data_ = nullptr;
  std::ptrdiff_t leaving_[directions_of<L>] = {};
  std::ptrdiff_t arriving_[directions_of<L>] = {};
  std::ptrdiff_t y_stride_ = 0;
  std::ptrdiff_t z_stride_ = 0;
  bool lower_ = false;
  bool upper_ = false;
};

}  // namespace cartwright::detail
