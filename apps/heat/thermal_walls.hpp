#pragma once

// The flow program has these walls too.

#include <cartwright/driver/report.hpp>
#include <cartwright/driver/settings.hpp>
#include <cartwright/solvers/thermal_wall.hpp>

namespace cartwright::app {

/// A temperature, a flux and convection.
std::vector<driver::Key> thermal_wall_keys();

/// With the keys of one wall.
driver::Form insulated_or(const driver::Form& keys);

ThermalWall read_thermal_wall(const driver::CaseNode& wall);
std::map<Face, ThermalWall> read_thermal_walls(const driver::CaseNode* faces, const GridSpec& grid);

/// Throws an InputError that points at the likely cause unless all values are finite.
void check_finite(const driver::Measurements& measurements, double time);

}  // namespace cartwright::app
