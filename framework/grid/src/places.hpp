#pragma once

// Cells and points that a caller asks about.

#include <cartwright/grid/derived_field.hpp>

#include <span>

namespace cartwright::detail {

/// Throws an InputError unless the cell is in the grid.
void check_inside(const Grid& grid, Cell cell);

/// In cells from the lowest corner, and wrapped into the grid along periodic axes. Throws an
/// InputError if the point lies beyond a wall.
Point position_in_cells(const Grid& grid, Point point);

using DeviceBytes = Kokkos::View<std::uint8_t*, MemorySpace>;

/// Some components of each of `cells`, side by side; zeros where this rank does not own the cell.
DeviceBytes pick_owned(const FieldSource& field, std::span<const Cell> cells, int first_component,
                       int components);

}  // namespace cartwright::detail
