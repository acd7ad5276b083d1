#pragma once

// The values of the leaves that are no fields.

#include <cartwright/detail/stage_state.hpp>
#include <cartwright/grid/random.hpp>

#include "term_node.hpp"

namespace cartwright::detail {

struct LeafValues {
  Geometry geometry;
  Cell periods;  // 0 along an axis with walls
  StepStart start;
  Cell cells;

  static LeafValues of(const Grid& grid) {
    LeafValues values{grid.geometry(), {}, {}, grid.domain().end};
    for (int axis = 0; axis < 3; ++axis)
      values.periods[axis] = grid.is_periodic(axis) ? grid.domain().end[axis] : 0;
    return values;
  }

  /// Beyond a periodic face, a formula sees the cell that lies there.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell moved(Cell cell, Cell offset) const {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] += offset[axis];
      const int period = periods[axis];
      if (period > 0 && (cell[axis] < 0 || cell[axis] >= period))
        cell[axis] = (cell[axis] % period + period) % period;
    }
    return cell;
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Leaf& leaf, Cell own) const {
    const Cell cell = moved(own, leaf.offset);
    const auto axis = static_cast<int>(leaf.index);
    switch (leaf.kind) {
      case Leaf::Kind::time:
        return start.time;
      case Leaf::Kind::step:
        return static_cast<double>(start.step);
      case Leaf::Kind::coordinate:
        return geometry.position(cell, leaf.component != 0 ? At::nodes : At::centers)[axis];
      case Leaf::Kind::beyond_wall:
        return cell[axis] < 0 || cell[axis] >= cells[axis] + leaf.component ? 1 : 0;
      case Leaf::Kind::cell_index:
        return cell[axis];
      case Leaf::Kind::uniform_random:
        return CellRandom(leaf.index).uniform(cell, start.step);
      case Leaf::Kind::normal_random:
        return CellRandom(leaf.index).normal(cell, start.step);
      default:
        return start.dt;
    }
  }
};

}  // namespace cartwright::detail
