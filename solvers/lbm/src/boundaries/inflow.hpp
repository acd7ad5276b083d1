#pragma once

#include "obstacle_map.hpp"

namespace cartwright::detail {

struct FlowState;

/// Throws an InputError if an opening that sets the velocity has no fluid in front of it, or such
/// openings fill or drain a part of the fluid that no pressure opening reaches. Collective.
void check_inflow(const FlowState& state, const ObstacleMap& obstacles);

}  // namespace cartwright::detail
