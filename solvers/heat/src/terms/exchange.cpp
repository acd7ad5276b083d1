#include "exchange.hpp"

#include <algorithm>

namespace cartwright::detail {

SurfaceFormulas::SurfaceFormulas(const ThermalWall& condition)
    : wall(condition),
      given{wall.flux, coefficient_of(wall),
            wall.temperature || wall.convection ? value_of(wall) : 0,
            wall.radiation ? wall.radiation->emissivity : 0,
            wall.radiation ? wall.radiation->ambient : 0},
      averaged(given),
      kind{wall.temperature.has_value(),
           !given[of_coefficient].is_constant() && !given[of_ambient].is_constant()} {
  // Only what was put together by hand can be so.
  if (wall.temperature && (wall.convection || wall.radiation || !wall.flux.is_zero()))
    wall = wall + ThermalWall();
  if (kind.is_weighted) averaged[of_ambient] = given[of_ambient].times(given[of_coefficient]);
}

bool SurfaceFormulas::changes() const {
  return std::ranges::any_of(given, &Expression::depends_on_time);
}

bool SurfaceFormulas::conductance_changes() const {
  return given[of_coefficient].depends_on_time() || given[of_emissivity].depends_on_time();
}

SurfaceValues SurfaceFormulas::values_in(const Scope& scope) const {
  return kind.values([&](SurfaceValue value) {
    return averaged[value].is_constant() ? averaged[value]({}) : averaged[value].mean(scope);
  });
}

}  // namespace cartwright::detail
