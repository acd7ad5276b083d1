#pragma once

#include <cartwright/solvers/expression.hpp>

#include <variant>

namespace cartwright {

/// A wall that is held at a temperature.
struct WallTemperature {
  Expression temperature;  ///< on the wall itself
};

/// A wall through which a given heat flux passes. With a flux of 0 it is insulated.
struct WallFlux {
  Expression flux;  ///< W/m^2 into the domain
};

/// A wall that exchanges heat with its surroundings by Newton's law of cooling.
struct WallConvection {
  Expression coefficient;  ///< W/(m^2 K)
  Expression ambient;      ///< the temperature of the surroundings
};

/// The condition for heat at a face of the domain, in the heat solver and in the flow solver.
using ThermalWall = std::variant<WallFlux, WallTemperature, WallConvection>;

/// The wall's flux, its temperature or the ambient temperature.
inline Expression value_of(const ThermalWall& wall) {
  if (const auto* flux = std::get_if<WallFlux>(&wall)) return flux->flux;
  if (const auto* fixed = std::get_if<WallTemperature>(&wall)) return fixed->temperature;
  return std::get<WallConvection>(wall).ambient;
}

/// The coefficient of a convection, and zero for the other walls.
inline Expression coefficient_of(const ThermalWall& wall) {
  const auto* convection = std::get_if<WallConvection>(&wall);
  return convection != nullptr ? convection->coefficient : Expression(0);
}

}  // namespace cartwright
