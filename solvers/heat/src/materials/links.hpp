#pragma once

#include "mixed_cell.hpp"

namespace cartwright::detail {

/// How heat gets from one cell to the next.
struct CellLink {
  /// What a uniform material would need to carry as much heat.
  double conductivity = 0;

  /// A sliver of solid beside a void would force a tiny time step, so only this share of its link
  /// is kept. The rest of its surface draws on the other cell directly, which keeps a wall exact.
  double kept = 1;
  bool sliver_is_upper = false;
  double resistance = 0;  // of the whole link where it is solid, m^2 K/W
};

/// Along `axis`. `upper` may lie beyond a periodic face.
CellLink link_between(const Arrangement& arrangement, int axis, const MixedCell& lower,
                      const MixedCell& upper);

/// From the lower cell's anchor to the upper one's, each with its shift along the axis.
std::vector<Leg> way_between(const Arrangement& arrangement, int axis, const MixedCell& lower,
                             const MixedCell& upper);

/// The same from a cell to a wall.
std::vector<Leg> way_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell);

/// A plane across an axis, in a cell.
struct Plane {
  const MixedCell* cell;
  double at;
};

/// One in the middle of each slab between flat surfaces that lies partly in `range`.
std::vector<Plane> planes_in(const MixedCell& cell, int axis, Interval range);

/// Divides the cross-section of some cells in a row along `axis` into pieces, none of which a
/// surface cuts in any of the planes. Calls `visit(piece, share)`.
void for_each_strand(int axis, const std::vector<const MixedCell*>& cells,
                     const std::vector<Plane>& planes,
                     const std::function<void(const Bounds&, double)>& visit);

/// The way from a cell's temperature to a wall. Convection acts on each part of the face alone, so
/// a fin's tip and the air beside it are kept apart. What is left of the face lies in a void.
struct WallLink {
  double good_share = 1;       // of the face
  double good_resistance = 0;  // m^2 K/W
  double poor_share = 0;
  double poor_resistance = 0;
  int material = 0;  // that resists most

  /// W/(m^2 K), through a surface with a resistance of its own.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double conductance(double surface = 0) const {
    const double good = good_share / (good_resistance + surface);
    return poor_share == 0 ? good : good + poor_share / (poor_resistance + surface);
  }
};

WallLink link_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell);

/// The material or the contact with the most resistance on a way, of those that are no void.
int most_resisting(const Arrangement& arrangement, const std::vector<Leg>& way, int otherwise);

}  // namespace cartwright::detail
