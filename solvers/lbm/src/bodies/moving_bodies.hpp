#pragma once

#include "sweeping_body.hpp"

#include <map>

namespace cartwright::detail {

/// How the obstacles move. One whose surface only slides along itself, as a wheel's does, stays an
/// obstacle at rest with a velocity on its wall. The others sweep.
struct MovingBodies {
  /// Throws an InputError for a body that is too fast or that, before the goal, leaves the domain
  /// or runs into another. Collective.
  MovingBodies(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units,
               const Until& until);

  std::vector<RigidMotion> motions;  // by obstacle
  std::map<int, SweepingBody> sweeping;
  double highest_speed = 0;  // m/s
};

}  // namespace cartwright::detail
