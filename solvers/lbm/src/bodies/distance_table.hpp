#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_shape.hpp>
#include <cartwright/solvers/space.hpp>

#include "body_view.hpp"

#include <functional>

namespace cartwright::detail {

/// The distances from a body as it lies at the time 0. Parts thinner than a cell become that thick,
/// or the fluid would pass between the cells that they hold. Each rank has all of it. Local.
class DistanceTable {
 public:
  /// Its surface lies `inset` cells within the shape's.
  DistanceTable(const GridShape& shape, const Grid& grid, double inset);

  [[nodiscard]] DistanceView view() const;

  /// The place of the first node, and how many nodes there are to a cell.
  [[nodiscard]] Point first() const { return first_; }
  [[nodiscard]] double density() const { return density_; }

  /// Calls `visit` on the places of the nodes that are not far outside. On the host.
  void for_each_near_node(const std::function<void(Point)>& visit) const;

 private:
  [[nodiscard]] Point place_of_node(Cell node) const;

  Point first_;
  double density_ = 2;
  Box nodes_;
  DeviceList<std::int8_t> values_;
};

}  // namespace cartwright::detail
