#pragma once

#include "distance_table.hpp"

namespace cartwright::detail {

/// A body that moves through the cells. They all stay fluid, and it drags those that it covers
/// along. So it keeps no state, and needs nothing from other ranks. Local.
class SweepingBody {
 public:
  SweepingBody(const GridShape& shape, const Grid& grid, const RigidMotion& motion, Grip grip);

  /// The body or one of its periodic images, with the cells of the domain that it may hold.
  struct Image {
    BodyView view;
    Box cells;
  };

  /// Their cells do not overlap. They draw the fluid along with the share `towing` of their shift.
  [[nodiscard]] std::vector<Image> at(std::int64_t step, double towing = 1) const;

  /// Sets `solid` to 1 in the cells whose centers it covers.
  void paint(const Field<std::uint8_t>& solid, std::int64_t step) const;

 private:
  Grid grid_;
  RigidMotion motion_;
  Grip grip_;
  DistanceTable table_;
  Bounds reach_;  // of all its positions if it spins, or else at first
};

}  // namespace cartwright::detail
