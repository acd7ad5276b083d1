#pragma once

// Applies a boundary condition to the ghosts beyond a wall, and to the values on it.

#include <cartwright/detail/fingerprint.hpp>
#include <cartwright/detail/loops.hpp>
#include <cartwright/grid/boundary.hpp>

namespace cartwright::detail {

/// The ghosts of one component beyond one wall, or its values on that wall.
struct WallGhosts {
  void* data;
  Layout layout;
  Geometry geometry;
  Box box;
  Face face;
  int component;
  int components;
  At at;
  Cell cells;  // of the grid
  Axes walled;
  std::int64_t step;
  double time;
  bool in_a_kernel;  // the calling thread is one of a loop's, and must do the work itself
};

/// The value that `condition` leaves unchanged on a wall. Three trials tell a condition that keeps
/// any value from one that reflects about some, which Aitken's formula finds exactly.
template <class T, class Condition>
KOKKOS_INLINE_FUNCTION T value_on_wall(const Condition& condition, Ghost<T> ghost) {
  const T present = ghost.mirror;
  const auto applied_to = [&](T value) {
    ghost.mirror = value;
    return static_cast<T>(condition(ghost));
  };
  if constexpr (Continuous<T>) {
    const T first = applied_to(T(0));
    if (first == T(0)) return applied_to(T(1)) == T(1) ? applied_to(present) : first;
    const T second = applied_to(first);
    if (second == first + first) return present;  // it leaves none unchanged
    return second == first ? first : first * (first / (first + first - second));
  } else {
    return applied_to(present);
  }
}

/// Across x the loop runs along the wall, so that case is compiled apart.
template <class T, class Condition, bool AcrossX>
class FillGhosts {
 public:
  FillGhosts(const WallGhosts& ghosts, const Condition& condition)
      : ghosts_(ghosts),
        condition_(condition),
        wall_(is_upper(ghosts.face) ? ghosts.cells[axis_of(ghosts.face)] : 0),
        staggered_(staggered_axes(ghosts.at, ghosts.component)),
        centered_(has(staggered_, axis_of(ghosts.face)) ? 0 : 1),
        stride_(AcrossX                     ? ghosts.layout.x_stride
                : axis_of(ghosts.face) == 1 ? ghosts.layout.y_stride
                                            : ghosts.layout.z_stride),
        spacing_(ghosts.geometry.spacing[axis_of(ghosts.face)]),
        coordinate_(ghosts.geometry.coordinate_of(ghosts.face)) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    *address_of(cell) = static_cast<T>(condition_(ghost_at(cell)));
  }

 protected:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* address_of(Cell cell) const {
    return static_cast<T*>(ghosts_.data) + ghosts_.layout.any_index(cell, ghosts_.component);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ghost<T> ghost_at(Cell cell) const {
    const int axis = AcrossX ? 0 : axis_of(ghosts_.face) == 1 ? 1 : 2;
    const int ahead = 2 * ((axis == 0 ? cell.x : axis == 1 ? cell.y : cell.z) - wall_) + centered_;
    const int apart = ahead < 0 ? -ahead : ahead;
    const Point own = ghosts_.geometry.position(cell, static_cast<At>(staggered_));
    const Point position{axis == 0 ? coordinate_ : own.x, axis == 1 ? coordinate_ : own.y,
                         axis == 2 ? coordinate_ : own.z};
    const T* mirror = address_of(cell) - ahead * stride_;
    const bool is_mixed = ghosts_.at == At::faces || ghosts_.at == At::edges;
    const std::ptrdiff_t stride = ghosts_.layout.component_stride;
    const T* image =
        is_mixed ? address_of({inside(0, cell.x), inside(1, cell.y), inside(2, cell.z)}) : mirror;
    return {ghosts_.face,
            cell,
            ghosts_.component,
            (apart + 1) / 2 - 1,
            position,
            apart * spacing_,
            ghosts_.step,
            *mirror,
            ghosts_.time,
            image - ghosts_.component * stride,
            stride,
            ghosts_.components};
  }

  /// The cell that an index has its value from.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int inside(int axis, int index) const {
    const int cells = ghosts_.cells[axis];
    const int centered = has(staggered_, axis) ? 0 : 1;
    if (!has(ghosts_.walled, axis)) return index;
    if (index < 0) return -index - centered < cells ? -index - centered : cells - 1;
    return index < cells ? index : 2 * cells - index - (index == cells ? 1 : centered);
  }

  WallGhosts ghosts_;
  Condition condition_;
  int wall_;
  Axes staggered_;
  int centered_;  // 1 if the values lie half a cell from the wall, else 0
  std::ptrdiff_t stride_;
  double spacing_;
  double coordinate_;
};

template <class T, class Condition, bool AcrossX>
struct FillWall : FillGhosts<T, Condition, AcrossX> {
  using FillGhosts<T, Condition, AcrossX>::FillGhosts;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    *this->address_of(cell) = value_on_wall(this->condition_, this->ghost_at(cell));
  }
};

template <template <class, class, bool> class Fill, class T, class Condition>
void fill_by(const WallGhosts& ghosts, const Condition& condition) {
  constexpr const char* label = "cartwright::grid::boundary";
  if (axis_of(ghosts.face) == 0) {
    visit_cells<Run::along_y>(label, ghosts.box, Fill<T, Condition, true>(ghosts, condition),
                              ghosts.in_a_kernel);
  } else {
    visit_cells(label, ghosts.box, Fill<T, Condition, false>(ghosts, condition),
                ghosts.in_a_kernel);
  }
}

/// A boundary condition without its type.
struct BoundaryFiller {
  std::function<void(const WallGhosts&, bool on_the_wall)> fill;
  std::size_t fingerprint;
  bool is_mirror;  // which leaves the values on a wall alone
};

template <class T, class Condition>
BoundaryFiller filler_for(const Condition& condition) {
  constexpr bool is_mirror = std::is_same_v<Condition, Mirror>;
  const auto fill = [condition](const WallGhosts& ghosts, bool on_the_wall) {
    if constexpr (!is_mirror) {
      if (on_the_wall) return fill_by<FillWall, T>(ghosts, condition);
    }
    if (!on_the_wall) fill_by<FillGhosts, T>(ghosts, condition);
  };
  return {fill, fingerprint_of(condition), is_mirror};
}

}  // namespace cartwright::detail
