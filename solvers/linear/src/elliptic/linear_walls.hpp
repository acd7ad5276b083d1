#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/grid/field.hpp>

#include <vector>

namespace cartwright::detail {

/// A wall's condition, as `ghost = offset + (1 - leak) * mirror` for each of this rank's cells
/// there.
struct LinearWall {
  Face face;
  Box cells;
  DeviceList<double> offset;
  DeviceList<double> leak;
  DeviceList<double> conductance;  // from a cell to its ghost, which the matrix sets

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int64_t index_of(Cell cell) const {
    const std::int64_t row =
        std::int64_t{cell.z - cells.begin.z} * cells.extent(1) + (cell.y - cells.begin.y);
    return row * cells.extent(0) + (cell.x - cells.begin.x);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell ghost_of(Cell cell) const {
    cell[axis_of(face)] += is_upper(face) ? 1 : -1;
    return cell;
  }
};

/// Room for each of the grid's walls.
std::vector<LinearWall> walls_for(const Grid& grid);

/// Finds the present conditions of `u` by trying them on `probe`, a field on its grid with ghosts.
/// Throws an InputError unless they are linear, and no wall feeds the field the more the higher it
/// is. Collective.
void measure_walls(const Field<double>& u, const Field<double>& probe,
                   const std::vector<LinearWall>& walls);

}  // namespace cartwright::detail
