#pragma once

// The flow program has these walls too.

#include <cartwright/driver/report.hpp>
#include <cartwright/driver/settings.hpp>
#include <cartwright/solvers/thermal_wall.hpp>

namespace cartwright::app {

driver::Form thermal_walls();
std::map<Face, ThermalWall> read_thermal_walls(const driver::CaseNode* faces, const GridSpec& grid);

/// Throws an InputError that points at the likely cause unless all values are finite.
void check_finite(const driver::Measurements& measurements, double time);

}  // namespace cartwright::app
