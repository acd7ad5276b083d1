#pragma once

#include <cartwright/solvers/expression.hpp>

#include <optional>
#include <utility>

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

/// A gray wall that radiates to surroundings which are far larger, and that does not see itself.
struct WallRadiation {
  Expression emissivity;  ///< from 0 to 1
  Expression ambient;     ///< the temperature of the surroundings
};

/// The condition for heat on a surface: a temperature, or any sum of the others, as in
/// `WallConvection{10, 20} + WallRadiation{0.9, 20}`. By default the surface is insulated.
struct ThermalWall {
  ThermalWall() = default;  ///< An insulated one.
  /// One with a temperature.
  ThermalWall(WallTemperature given) : temperature(std::move(given.temperature)) {}
  /// One with a flux alone.
  ThermalWall(WallFlux given) : flux(std::move(given.flux)) {}
  /// One with convection alone.
  ThermalWall(WallConvection given) : convection(std::move(given)) {}
  /// One with radiation alone.
  ThermalWall(WallRadiation given) : radiation(std::move(given)) {}

  /// Whether what passes through it depends on the temperature inside.
  [[nodiscard]] bool sets_a_level() const { return temperature || convection || radiation; }

  /// Whether no heat passes.
  [[nodiscard]] bool is_insulated() const { return !sets_a_level() && flux.is_zero(); }

  std::optional<Expression> temperature;     ///< if it has one, it has nothing else
  Expression flux;                           ///< W/m^2 into the domain
  std::optional<WallConvection> convection;  ///< if it has that
  std::optional<WallRadiation> radiation;    ///< likewise
};

/// A wall with both conditions. Throws an InputError if one is a temperature, or if both are of one
/// kind.
ThermalWall operator+(ThermalWall a, const ThermalWall& b);

/// The wall's temperature, else the ambient temperature of its convection, else its flux.
Expression value_of(const ThermalWall& wall);

/// The coefficient of its convection, or zero.
Expression coefficient_of(const ThermalWall& wall);

}  // namespace cartwright
