#pragma once

#include <cartwright/mapping/placement.hpp>

#include <string>

namespace cartwright::app {

inline constexpr int most_positions_drawn = 250'000;

/// The positions, colored by node, with the first axis to the right and the second upward. Further
/// axes make one slice each.
std::string draw_placement(const CartesianNaming& naming, const Placement& placement,
                           const std::string& caption);

}  // namespace cartwright::app
