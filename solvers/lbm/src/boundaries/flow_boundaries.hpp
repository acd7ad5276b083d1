#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/lbm.hpp>

#include "flow_links.hpp"

namespace cartwright::detail {

/// What a cell has sent along a link, and the opposite way. In a pass, the cells that get them may
/// collide again before this one does.
struct SentOff {
  double along;
  double back;
};

struct WallRule;

/// What the faces get for one step.
struct FaceStep {
  const double* values;
  double outlet_rate = 0;    // at which quiet outlets return to their pressure; 0 if fixed
  double fading = 0;         // how much of the initial flow's velocity the walls still have
  bool is_repeated = false;  // after a restart, whose outlets have already seen this step
};

/// The faces and obstacles of the flow, as lists. Within a list no link writes what another reads,
/// so their order does not matter.
class FlowBoundaries {
 public:
  enum class Part { shell, core };

  FlowBoundaries(const Populations& flow, const FlowLinks& links);

  /// After that part has collided; for the shell, before the exchange.
  void emit_images(Part part, Parity reached, const FaceStep& step) const;

  /// After the exchange.
  void bounce_back(Parity reached, const FaceStep& step) const;

  // Within a pass of several steps, these two take the place of the two above, but for the last
  // step's `bounce_back`. They touch only what the cells of `box` are about to collide or have just
  // sent off. `step` is the one that has `reached` the parity. On the calling thread.

  void before_collision(const Box& box, Parity reached, const FaceStep& step) const;
  void after_collision(const Box& box, Parity reached, const FaceStep& step) const;

  /// Takes back the one thing that `bounce_back` does to what the cells sent off, or does it again.
  void swap_at_thin_bodies() const;

  /// Copies what the outlets remember to three components of the cells in front of them, or back.
  void copy_outlets(const FieldView<double>& stored, bool restores) const;

  /// The momentum that each obstacle took in the last step and its moment, with `drift` taken off
  /// all densities. Collective.
  [[nodiscard]] std::vector<Load> momentum_exchange(Parity now,
                                                    const std::vector<RigidMotion>& motions,
                                                    double drift) const;

  /// Interpolation at curved walls gains or loses a little mass. This changes the makeups so that
  /// each obstacle would have kept it in the last step. Collective.
  void balance_mass(Parity now, std::size_t obstacles);

  /// By obstacle, the share of an interpolation's size that a link takes off what comes back. There
  /// are none before the first balance.
  [[nodiscard]] std::vector<double> makeups() const { return host_list(makeups_); }
  void set_makeups(const std::vector<double>& all) {
    makeups_ = device_list("cartwright::lbm::makeups", all);
  }

 private:
  [[nodiscard]] WallRule wall_rule(const FaceStep& step) const;

  const Populations& flow_;
  LinkRows rows_;
  DeviceList<SentOff> sent_off_;  // for each link to an obstacle
  DeviceList<Link> walls_;
  DeviceList<DrivenLink> driven_;
  DeviceList<ObstacleLink> obstacles_;
  DeviceList<PlainLinks> plain_;
  DeviceList<WallMotion> wall_motions_;
  bool walls_move_;
  DeviceList<double> makeups_;
  DeviceList<ImageLink> image_links_;
  DeviceList<ImageCell> shell_images_;
  DeviceList<ImageCell> core_images_;
  DeviceList<DrainCell> shell_drains_;
  DeviceList<DrainCell> core_drains_;
};

}  // namespace cartwright::detail
