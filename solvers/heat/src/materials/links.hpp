#pragma once

#include "mixed_cell.hpp"

namespace cartwright::detail {

/// The conductivity that a uniform material would need to carry as much heat from one cell to the
/// next along `axis`. `upper` may lie beyond a periodic face.
double link_conductivity(const Arrangement& arrangement, int axis, const MixedCell& lower,
                         const MixedCell& upper);

/// The way from a cell's temperature to a wall. Convection acts on each part of the face alone, so
/// a fin's tip and the air beside it are kept apart.
struct WallLink {
  double good_share = 1;       // of the face
  double good_resistance = 0;  // m^2 K/W
  double poor_resistance = 0;

  /// W/(m^2 K), through a surface with a resistance of its own.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double conductance(double surface = 0) const {
    if (good_share == 1) return 1 / (good_resistance + surface);
    return good_share / (good_resistance + surface) +
           (1 - good_share) / (poor_resistance + surface);
  }
};

WallLink link_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell);

}  // namespace cartwright::detail
