#pragma once

#include "flow_links.hpp"

namespace cartwright::detail {

/// What a cell has sent along a link, and the opposite way. In a pass, the cells that get them may
/// collide again before this one does.
struct SentOff {
  double along;
  double back;
};

/// The faces and obstacles of the flow, as lists. Within a list no link writes what another reads,
/// so their order does not matter.
class FlowBoundaries {
 public:
  enum class Part { shell, core };

  FlowBoundaries(const Populations& flow, const FlowLinks& links, const BoundaryValues& values);

  /// After that part has collided; for the shell, before the exchange.
  void emit_images(Part part, Parity reached) const;

  /// After the exchange.
  void bounce_back(Parity reached) const;

  // Within a pass of several steps, these two take the place of the two above, but for the last
  // step's `bounce_back`. They touch only what the cells of `box` are about to collide or have just
  // sent off. `values` are those of the step that has `reached` the parity. On the calling thread.

  void before_collision(const Box& box, Parity reached, const double* values) const;
  void after_collision(const Box& box, Parity reached, const double* values) const;

  /// Takes back the one thing that `bounce_back` does to what the cells sent off, or does it again.
  void swap_at_thin_bodies() const;

  /// The momentum that each obstacle took in the last step, with `drift` taken off all
  /// densities. Collective.
  [[nodiscard]] std::vector<Point> momentum_exchange(Parity now, std::size_t obstacles,
                                                     double drift) const;

 private:
  const Populations& flow_;
  const BoundaryValues& values_;
  LinkRows rows_;
  Kokkos::View<SentOff*> sent_off_;  // for each link to an obstacle
  Kokkos::View<Link*> walls_;
  Kokkos::View<DrivenLink*> driven_;
  Kokkos::View<ObstacleLink*> obstacles_;
  Kokkos::View<ImageLink*> image_links_;
  Kokkos::View<ImageCell*> shell_images_;
  Kokkos::View<ImageCell*> core_images_;
};

}  // namespace cartwright::detail
