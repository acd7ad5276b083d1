#pragma once

#include <cartwright/solvers/carried_heat.hpp>

#include "body_force.hpp"
#include "boundaries/obstacle_map.hpp"
#include "kernels/sketch.hpp"

namespace cartwright::detail {

struct FlowState;

/// A flow's heat as a problem for the heat solver.
struct HeatOfFlow {
  /// Local.
  HeatOfFlow(const Grid& grid, const FlowProblem& flow, bool hurries,
             const std::function<bool(int)>& sweeps);

  CarriedHeatProblem problem;
  std::vector<int> materials;  // of the obstacles; 0 for those that are insulated or sweep
  double fluid_capacity;       // J/(m^3 K), where a missing heat capacity counts as 1
};

/// The heat follows the lattice in steps of its own, which end on fixed steps of the lattice. So
/// nothing depends on when results are taken. Collective.
class FlowHeat {
 public:
  static constexpr std::int64_t steps_between_moves = 10;
  static constexpr std::int64_t steps_between_solves = 100;  // of the solids

  FlowHeat(FlowState& state, const FlowPlan& plan, const ObstacleMap& obstacles);

  /// Local.
  static double bytes_per_rank(const Grid& grid, const FlowProblem& problem);

  /// After the lattice has stepped.
  void follow();

  /// At the lattice's present step, for results.
  const CarriedHeat& present();

  /// As `follow` has left it, for the next steps and for checkpoints.
  CarriedHeat& followed();

  /// Sets `out` to the acceleration plus the buoyancy.
  void apply_buoyancy(const ForceField& out);

  /// The present least and greatest, above the level.
  Interval temperatures();

  /// Of the present temperature above the level; its squares are those of the whole temperature.
  Sketch sketch();

  [[nodiscard]] const HeatOfFlow& setting() const { return setting_; }

 private:
  void write_velocity() const;
  void catch_up(bool settles);
  void check_heat_can_leave() const;

  FlowState& state_;
  HeatOfFlow setting_;
  CarriedHeat carried_;
  bool has_solids_;
  bool is_present_ = false;
  bool is_ahead_ = false;
};

}  // namespace cartwright::detail
