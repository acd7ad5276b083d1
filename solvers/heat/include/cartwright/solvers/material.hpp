#pragma once

#include <cartwright/solvers/property.hpp>
#include <cartwright/solvers/shape.hpp>
#include <cartwright/solvers/thermal_wall.hpp>

#include <array>
#include <optional>
#include <string>

namespace cartwright {

/// How well a solid conducts heat along each axis, W/(m K).
class Conductivity {
 public:
  /// The same along all axes and at all temperatures.
  Conductivity(double all = 0) : Conductivity(Property(all)) {}

  /// The same along all axes.
  Conductivity(const Property& all) : by_axis_{all, all, all} {}

  /// One for each axis. Those that a grid lacks do not count.
  Conductivity(const Property& x, const Property& y, const Property& z) : by_axis_{x, y, z} {}

  /// That along x, y or z for the axis 0, 1 or 2.
  [[nodiscard]] const Property& along(int axis) const { return by_axis_.at(axis); }

 private:
  std::array<Property, 3> by_axis_;
};

/// A solid takes up its latent heat evenly between two temperatures, which may be the same.
struct Melting {
  double from = 0;         ///< up to here all is solid
  double to = 0;           ///< above this all is molten
  double latent_heat = 0;  ///< J/kg
};

/// A solid or a void, and where it lies. What depends on the heat that solids store throws an
/// InputError if a density or a heat capacity is left out. Only steps that you set yourself take a
/// lone solid with neither: they solve dT/dt = k laplacian(T), so its conductivity is a
/// diffusivity.
struct Material {
  Conductivity conductivity = {};       ///< W/(m K)
  double density = 0;                   ///< kg/m^3
  Property heat_capacity = {};          ///< J/(kg K)
  std::optional<Shape> shape = {};      ///< every material but the first has one
  std::string name = {};                ///< for contacts
  std::optional<Melting> melting = {};  ///< if it melts
  Expression power = {};                ///< W in all of it, spread evenly; it may change in time
  Expression source = {};               ///< W/m^3 in it

  /// If set, it is a void and has none of the properties above. It is not solved, and this is the
  /// condition on the surfaces of the solids that touch it.
  std::optional<ThermalWall> void_surface = {};
};

/// A resistance wherever two solids touch.
struct Contact {
  std::array<std::string, 2> between;  ///< their names
  double resistance = 0;               ///< m^2 K/W
};

/// The state of one material. An axis that the grid lacks counts as 1 m. Temperatures are NaN for
/// a solid with no volume and for a void with no area.
struct MaterialResult {
  double volume = 0;            ///< m^3 of a solid
  double power = 0;             ///< W that the sources deliver in it
  double molten_volume = 0;     ///< m^3
  double mean_temperature = 0;  ///< over that volume
  double min_temperature = 0;   ///< in a solid and on its surfaces, or on those of a void
  double max_temperature = 0;   ///< likewise
  double area = 0;              ///< m^2 in which a void touches solids
  double heat_flow = 0;         ///< W through that area into the solids
};

}  // namespace cartwright
