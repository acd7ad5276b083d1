#include "walls.hpp"

#include <algorithm>

namespace cartwright::detail {

void Walls::fill_along(int axis, const Box& cells) const {
  const GridState& grid = field.grid.state();
  if (!grid.has_walls[axis]) return;
  for (const bool upper : {false, true}) {
    const int wall = upper ? grid.domain.end[axis] : 0;
    const int first = upper ? wall : -plan.reach.below[axis];
    const int last = upper ? wall + plan.reach.above[axis] : wall;
    const Box ghosts = cells.with_range(axis, std::max(first, wall + (wall - cells.end[axis])),
                                        std::min(last, wall + (wall - cells.begin[axis])));
    if (ghosts.extent(axis) == 0) continue;
    const Face face = face_of(axis, upper);
    for (int component = 0; component < field.components; ++component) {
      field.boundaries.at(static_cast<std::size_t>(face))
          .fill({data, layout, grid.geometry, ghosts, face, wall, component, step, in_a_kernel});
    }
    // Later axes also mirror the ghosts of earlier ones, which gives edges and corners their
    // values.
    if (plan.has_diagonals) fill(ghosts, axis + 1);
  }
}

void Walls::fill(const Box& cells, int first_axis) const {
  for (int axis = first_axis; axis < 3; ++axis) fill_along(axis, cells);
}

Walls walls_of(const FieldState& field, const HaloState& plan, bool in_a_kernel) {
  return {plan, field, field.values.data(), field.values.layout(), field.step, in_a_kernel};
}

}  // namespace cartwright::detail
