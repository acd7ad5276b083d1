#pragma once

// What the problem alone says about the way to its steady state, in lattice units.

#include <cartwright/grid/box.hpp>

#include <vector>

namespace cartwright::detail {

struct FlowState;

class Settling {
 public:
  /// Throws an InputError if the problem provably has no steady state. Collective.
  explicit Settling(FlowState& state);

  /// The time constants of the slowest modes that the domain allows.
  [[nodiscard]] double flow_steps() const { return flow_steps_; }
  [[nodiscard]] double viscous_steps() const { return viscous_steps_; }
  [[nodiscard]] double heat_steps() const { return heat_steps_; }

  // These take the range of the temperatures, for the buoyancy.

  /// What the strongest lasting force could make of the fluid if nothing held it back.
  [[nodiscard]] double driven_speed(double kelvins) const;

  /// The root mean square of what the weakest lasting force pushes through a single pore, with a
  /// margin. A fluid that is slower than this has no way through.
  [[nodiscard]] double least_speed(double kelvins) const;

 private:
  void add_lasting_faces(const FlowState& state);
  [[nodiscard]] std::vector<double> forces(double kelvins) const;

  double viscosity_;
  double longest_side_ = 0;
  double pore_share_ = 0;
  bool faces_move_ = false;
  std::vector<double> forces_;
  Point buoyancy_;
  double flow_steps_ = 0;
  double viscous_steps_ = 0;
  double heat_steps_ = 0;
};

}  // namespace cartwright::detail
