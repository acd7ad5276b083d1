#include "walls.hpp"

#include <algorithm>

namespace cartwright::detail {

void Walls::apply(Face face, int component, const Box& box, bool on_the_wall,
                  bool in_a_kernel) const {
  const BoundaryFiller& filler = field->boundaries[static_cast<int>(face)][component];
  if (on_the_wall && filler.is_mirror) return;
  const GridState& grid = field->grid.state();
  filler.fill({data, layout, grid.geometry, box, face, component, field->components, field->at,
               grid.domain.end, grid.walled, clock.step, clock.time(), in_a_kernel},
              on_the_wall);
}

void Walls::impose(const Box& cells, bool in_a_kernel) const {
  const Grid& grid = field->grid;
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool upper : {false, true}) {
      const int wall = upper ? grid.state().domain.end[axis] : 0;
      if ((upper ? cells.end : cells.begin)[axis] != wall) continue;
      for (int component = 0; component < field->components; ++component) {
        const Axes own = extension_of(grid, field->at, component);
        if (!has(own, axis)) continue;
        apply(face_of(axis, upper), component,
              extended(grid, cells, own).with_range(axis, wall, wall + 1), true, in_a_kernel);
      }
    }
  }
}

void Walls::fill(const Box& cells, bool in_a_kernel, Axes axes) const {
  const Grid& grid = field->grid;
  const int at_once = is_mixed(field->at) ? 1 : field->components;
  for (int first = 0; first < field->components; first += at_once) {
    fill_components(extended(grid, cells, extension_of(grid, field->at, first)), first,
                    first + at_once, axes & grid.state().walled, in_a_kernel);
  }
}

void Walls::fill_components(const Box& places, int first, int last, Axes axes,
                            bool in_a_kernel) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!has(axes, axis)) continue;
    const int off = has(staggered_axes(field->at, first), axis) ? 1 : 0;
    const int above = plan->reach.above[axis] + (has(extension, axis) ? 1 : 0);
    for (const bool upper : {false, true}) {
      const int wall = upper ? field->grid.state().domain.end[axis] : 0;
      const int begin = std::max(upper ? wall + off : -plan->reach.below[axis],
                                 wall + (wall - places.end[axis]) + off);
      const int end = std::min(upper ? wall + above : 0, wall + (wall - places.begin[axis]) + off);
      if (begin >= end) continue;
      const Box ghosts = places.with_range(axis, begin, end);
      for (int component = first; component < last; ++component)
        apply(face_of(axis, upper), component, ghosts, false, in_a_kernel);
      // Later axes also mirror the ghosts of earlier ones, which gives edges and corners their
      // values.
      if (plan->has_diagonals || extension != 0)
        fill_components(ghosts, first, last, axes & ~0U << (axis + 1), in_a_kernel);
    }
  }
}

}  // namespace cartwright::detail
