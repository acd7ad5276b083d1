#pragma once

// The heat that passes a surface, for walls and voids alike.

#include "laws/laws.hpp"

namespace cartwright::detail {

/// A ThermalWall at one place and time.
struct SurfaceValues {
  double flux = 0;
  double coefficient = 0;  // infinite if the surface has a temperature
  double ambient = 0;
  double emissivity = 0;
  double surroundings = 0;  // their temperature
};

/// What a ThermalWall's formulas stand for, in that order.
enum SurfaceValue { of_flux, of_coefficient, of_ambient, of_emissivity, of_surroundings };
inline constexpr int surface_values = 5;

/// How the means of a surface's formulas make its values.
struct SurfaceKind {
  bool is_fixed;
  bool is_weighted;  // the ambient temperature has the coefficient as a factor, since both vary

  /// `mean(SurfaceValue)` gives them.
  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class Mean>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceValues values(const Mean& mean) const {
    SurfaceValues all{mean(of_flux), is_fixed ? HUGE_VAL : mean(of_coefficient), mean(of_ambient),
                      mean(of_emissivity), mean(of_surroundings)};
    if (is_weighted) all.ambient = all.coefficient == 0 ? 0 : all.ambient / all.coefficient;
    return all;
  }
};

struct SurfaceFormulas {
  explicit SurfaceFormulas(const ThermalWall& condition);

  [[nodiscard]] bool changes() const;
  [[nodiscard]] bool conductance_changes() const;

  /// Their means over `scope`. Local.
  [[nodiscard]] SurfaceValues values_in(const Scope& scope) const;

  ThermalWall wall;
  std::array<Expression, surface_values> given;
  std::array<Expression, surface_values> averaged;
  SurfaceKind kind;
};

/// Near some temperature, `conductance * (ambient - T) + flux` enters a cell of temperature T,
/// W/m^2.
struct SurfaceExchange {
  double conductance = 0;
  double ambient = 0;
  double flux = 0;
  double resistance = 0;  // between the surface and the cell

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double inflow(double temperature, double change = 0) const {
    return conductance * (ambient - temperature - change) + flux;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double on_surface(double temperature) const {
    return temperature + inflow(temperature) * resistance;
  }
};

inline constexpr double stefan_boltzmann = 5.670374419e-8;  // W/(m^2 K^4)

/// What enters a surface from outside, W/m^2, and how much less for each kelvin that it is warmer.
struct SurfaceGain {
  double flux;
  double slope;

  /// `zero` is the absolute temperature at which the problem's scale has its 0.
  KOKKOS_INLINE_FUNCTION static SurfaceGain at(double surface, const SurfaceValues& on,
                                               double zero) {
    const double emission = on.emissivity * stefan_boltzmann;
    const double far = on.surroundings + zero;
    const double near = surface + zero > 0 ? surface + zero : 0;
    const double below = near > 0 ? on.surroundings - surface : far;
    return {on.flux + on.coefficient * (on.ambient - surface) +
                emission * below * (far + near) * (far * far + near * near),
            on.coefficient + 4 * emission * near * near * near};
  }
};

/// The Curve of a constant conductivity.
struct PlainPotential {
  [[nodiscard]] KOKKOS_INLINE_FUNCTION static Cubic piece_at(double /*temperature*/) {
    return {0, 0, 1, 0, 0};
  }
};

/// The tangent at `temperature`. It finds the surface's by Newton's method, within a bracket.
template <class Potential>
KOKKOS_INLINE_FUNCTION SurfaceExchange tangent_exchange(double resistance,
                                                        const Potential& potential,
                                                        const SurfaceValues& on, double temperature,
                                                        double zero) {
  const Cubic own = potential.piece_at(temperature);
  const double in_cell = own(temperature);
  const double cell_factor = own.slope_at(temperature);
  double surface = on.coefficient == HUGE_VAL ? on.ambient : temperature;
  SurfaceExchange found{0, temperature, 0};
  if (on.coefficient == HUGE_VAL)
    found = {cell_factor / resistance, temperature,
             (potential.piece_at(surface)(surface) - in_cell) / resistance};
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  for (int i = 0; i < 200 && on.coefficient != HUGE_VAL; ++i) {
    const Cubic piece = i == 0 ? own : potential.piece_at(surface);
    const double rise = piece(surface) - in_cell;
    const double factor = piece.slope_at(surface);
    const SurfaceGain gain = SurfaceGain::at(surface, on, zero);
    const double inverse = 1 / (factor + gain.slope * resistance);
    const double step = (gain.flux * resistance - rise) * inverse;
    found.conductance = cell_factor * gain.slope * inverse;
    found.flux = gain.flux - gain.slope * step;
    (step > 0 ? low : high) = surface;
    surface += step;
    if (!(std::fabs(step) > 1e-7 * std::fabs(surface + zero))) break;
    if (surface <= low || surface >= high) surface = (low + high) / 2;
  }
  found.resistance =
      found.flux != 0 ? (surface - temperature) / found.flux : resistance / cell_factor;
  return found;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION SurfaceExchange exchange_through(double resistance,
                                                                          const SurfaceValues& on,
                                                                          double temperature,
                                                                          double zero) {
  if (on.emissivity != 0)
    return tangent_exchange(resistance, PlainPotential{}, on, temperature, zero);
  if (on.coefficient == 0) return {0, 0, on.flux, resistance};
  return {1 / (resistance + 1 / on.coefficient), on.ambient,
          on.flux / (1 + on.coefficient * resistance), resistance};
}

/// The same through a material whose conductivity may depend on the temperature.
struct SurfaceLaw {
  double zero = 0;
  bool conduction_varies = false;
  LawTables laws = {};

  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION SurfaceExchange
  exchange(double resistance, int material, int axis, const SurfaceValues& on,
           double temperature) const {
    if (!conduction_varies || material < 0)
      return exchange_through(resistance, on, temperature, zero);
    return tangent_exchange(resistance, laws.potentials(material, axis), on, temperature, zero);
  }
};

}  // namespace cartwright::detail
