#include "places.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "grid_state.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cartwright {
namespace detail {
namespace {

struct PickOwned {
  Evaluation wanted;
  const std::uint8_t* values;
  Layout layout;
  int value_bytes;
  At at;
  Cell cells;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (!wanted.box.contains(wanted.cells[i])) return;
    std::uint8_t* out =
        static_cast<std::uint8_t*>(wanted.out) + i * wanted.components * value_bytes;
    for (int c = 0; c < wanted.components; ++c) {
      const int component = wanted.first_component + c;
      bool exists = true;
      for (int axis = 0; axis < 3; ++axis)
        exists = exists &&
                 (wanted.cells[i][axis] < cells[axis] || has(staggered_axes(at, component), axis));
      const std::uint8_t* value =
          values + layout.any_index(wanted.cells[i], component) * value_bytes;
      for (int byte = 0; byte < value_bytes; ++byte) *out++ = exists ? value[byte] : 0;
    }
  }
};

}  // namespace

void check_inside(const Grid& grid, const Box& domain, Cell cell) {
  if (domain.contains(cell)) return;
  throw InputError(fmt::format("the cell ({}, {}, {}) is outside the grid of {} cells", cell.x,
                               cell.y, cell.z, format_extents(grid.decomposition().cells())));
}

Point position_in_cells(const Grid& grid, Point point) {
  const Geometry& geometry = grid.geometry();
  Point at;
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    const double cells = grid.state().domain.end[axis];
    double along = (point[axis] - geometry.origin[axis]) / geometry.spacing[axis];
    if (grid.is_periodic(axis) && (along < 0 || along >= cells)) {
      along = std::fmod(along, cells);
      if (along < 0) along += cells;
    }
    if (!(along >= -1e-9 * cells && along <= (1 + 1e-9) * cells)) {
      throw InputError(
          fmt::format("the point ({}, {}, {}) is outside the grid, whose {} runs from {} to {}",
                      point.x, point.y, point.z, "xyz"[axis], geometry.origin[axis],
                      geometry.origin[axis] + geometry.size[axis]));
    }
    at[axis] = std::clamp(along, 0.0, cells);
  }
  return at;
}

Corners::Corners(const Grid& grid, Point point, Axes staggered) : dimension(grid.dimension()) {
  const Point position = position_in_cells(grid, point);
  for (int axis = 0; axis < dimension; ++axis) {
    const bool is_off = has(staggered, axis);
    const int count = grid.domain().end[axis] + (is_off && !grid.is_periodic(axis) ? 1 : 0);
    const double at = position[axis] - (is_off ? 0 : 0.5);
    int lower = static_cast<int>(std::floor(at));
    if (!grid.is_periodic(axis)) lower = std::max(std::min(lower, count - 2), 0);
    share[axis] = at - lower;
    ends[0][axis] = (lower + count) % count;
    ends[1][axis] = (lower + 1) % count;
  }
}

DeviceBytes pick_owned(const FieldSource& field, std::span<const Cell> cells, int first_component,
                       int components) {
  const int value_bytes = field.state().type.bytes;
  const Kokkos::View<Cell*, MemorySpace> listed("cartwright::grid::picked_cells", cells.size());
  Kokkos::deep_copy(listed,
                    Kokkos::View<const Cell*, Kokkos::HostSpace>(cells.data(), cells.size()));
  DeviceBytes picked("cartwright::grid::picked_values", cells.size() * components * value_bytes);
  const Evaluation wanted{field.owned(),   listed.data(), std::ssize(cells),
                          first_component, components,    picked.data()};
  if (const std::optional<AnyField>& stored = field.state().stored) {
    launch_on(
        {}, "cartwright::grid::pick", wanted.count,
        PickOwned{wanted, reinterpret_cast<const std::uint8_t*>(stored->state().values.data()),
                  stored->state().values.layout(), value_bytes, field.at(),
                  field.grid().domain().end});
  } else {
    field.state().evaluator()(wanted);
  }
  Kokkos::fence();  // before the list is freed
  return picked;
}

}  // namespace detail

Cell Grid::cell_at(Point point) const {
  const Point at = detail::position_in_cells(*this, point);
  Cell cell;
  for (int axis = 0; axis < dimension(); ++axis)
    cell[axis] = std::min(static_cast<int>(at[axis]), state_->domain.end[axis] - 1);
  return cell;
}

int Grid::owner_of(Cell cell) const {
  if (state_->owned.contains(cell)) return comm().rank();
  detail::check_inside(*this, domain(), cell);
  Coords block(dimension());
  for (int axis = 0; axis < dimension(); ++axis)
    block[axis] = decomposition().block_holding(axis, cell[axis]);
  return decomposition().naming().rank(block);
}

}  // namespace cartwright
