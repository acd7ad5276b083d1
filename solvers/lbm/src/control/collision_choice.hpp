#pragma once

// Which collision is stable for a problem. All calls are local.

#include <cartwright/solvers/lattice_units.hpp>

namespace cartwright::detail {

inline constexpr const char* collision_key = "flow.collision";
inline constexpr const char* smagorinsky_key = "flow.smagorinsky";

/// The Reynolds number of one cell, speed times spacing over viscosity, past which cavities and
/// flows around bodies were seen to diverge with the problem's collision.
double stable_cell_reynolds(const Grid& grid, const FlowProblem& problem, const Until& until);

/// ", or set ..." for each choice that is stable at a higher Reynolds number.
std::string sturdier_models(const LatticeModel& model);

/// The problem with a collision: its own, that of the checkpoint, or one that is stable for it.
FlowProblem with_collision(const Grid& grid, FlowProblem problem, const Until& until,
                           const CheckpointValues& restarted);

}  // namespace cartwright::detail
