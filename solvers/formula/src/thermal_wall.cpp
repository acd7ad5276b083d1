#include <cartwright/solvers/thermal_wall.hpp>

#include <cartwright/error.hpp>

namespace cartwright {

ThermalWall operator+(ThermalWall a, const ThermalWall& b) {
  if (a.temperature || b.temperature) {
    throw InputError(
        "a surface with a temperature takes nothing else; give either that, or any of flux, "
        "convection and radiation");
  }
  if ((!a.flux.is_zero() && !b.flux.is_zero()) || (a.convection && b.convection) ||
      (a.radiation && b.radiation))
    throw InputError("a surface takes one flux, one convection and one radiation at most");
  if (!b.flux.is_zero()) a.flux = b.flux;
  if (b.convection) a.convection = b.convection;
  if (b.radiation) a.radiation = b.radiation;
  return a;
}

Expression value_of(const ThermalWall& wall) {
  return wall.temperature.value_or(wall.convection ? wall.convection->ambient : wall.flux);
}

Expression coefficient_of(const ThermalWall& wall) {
  return wall.convection ? wall.convection->coefficient : Expression(0);
}

}  // namespace cartwright
