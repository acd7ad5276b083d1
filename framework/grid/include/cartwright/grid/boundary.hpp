#pragma once

#include <cartwright/detail/layout.hpp>
#include <cartwright/grid/box.hpp>
#include <cartwright/grid/pure.hpp>

#include <cstdint>
#include <type_traits>

namespace cartwright {

/// A ghost cell beyond a wall. A boundary condition is a function from this to the ghost's value.
template <class T>
struct Ghost {
  Face face;
  Cell cell;  ///< the ghost's own index, outside the grid
  int component;
  int layer;          ///< 0 for the ghosts that touch the wall
  Point position;     ///< the point on the wall in front of the ghost
  double distance;    ///< from the ghost's center to its mirror image's
  std::int64_t step;  ///< the field's step count
  T mirror;           ///< the value of the ghost's mirror image inside the grid
};

/// The field is even about the wall, so nothing diffuses through it. The default.
struct Mirror {
  /// The ghost's value.
  template <class T>
  KOKKOS_INLINE_FUNCTION T operator()(const Ghost<T>& ghost) const {
    return ghost.mirror;
  }
};

/// The field has `value` on the wall, halfway between a ghost and its mirror image.
struct FixedValue {
  double value;

  /// The ghost's value.
  template <class T>
  KOKKOS_INLINE_FUNCTION T operator()(const Ghost<T>& ghost) const {
    static_assert(std::is_floating_point_v<T>,
                  "an integer field has no values between its cells: use GhostValue");
    return static_cast<T>(2 * value - ghost.mirror);
  }
};

/// The field has `gradient` along the wall's outward normal.
struct FixedGradient {
  double gradient;

  /// The ghost's value.
  template <class T>
  KOKKOS_INLINE_FUNCTION T operator()(const Ghost<T>& ghost) const {
    return static_cast<T>(ghost.mirror + gradient * ghost.distance);
  }
};

/// The ghost cells themselves hold `value`.
template <class Value>
struct GhostValue {
  Value value;

  /// The ghost's value.
  template <class T>
  KOKKOS_INLINE_FUNCTION T operator()(const Ghost<T>& /*ghost*/) const {
    return static_cast<T>(value);
  }
};

/// Lets you write `GhostValue{0}`.
template <class Value>
GhostValue(Value) -> GhostValue<Value>;

namespace detail {

template <>
inline constexpr bool is_pure<Mirror> = true;
template <>
inline constexpr bool is_pure<FixedValue> = true;
template <>
inline constexpr bool is_pure<FixedGradient> = true;
template <class Value>
inline constexpr bool is_pure<GhostValue<Value>> = std::is_arithmetic_v<Value>;

/// The ghosts of one component beyond one wall.
struct WallGhosts {
  void* data;
  Layout layout;
  Geometry geometry;
  Box box;
  Face face;
  int wall;  // the index of the first cell above the wall
  int component;
  std::int64_t step;
  bool in_a_kernel;  // the calling thread is one of a loop's, and must do the work itself
};

/// Across x the loop runs along the wall, so that case is compiled apart.
template <class T, class Condition, bool AcrossX>
class FillGhosts {
 public:
  FillGhosts(const WallGhosts& ghosts, const Condition& condition)
      : field_{static_cast<T*>(ghosts.data) + ghosts.component * ghosts.layout.component_stride,
               ghosts.layout},
        geometry_(ghosts.geometry),
        condition_(condition),
        face_(ghosts.face),
        wall_(ghosts.wall),
        component_(ghosts.component),
        step_(ghosts.step),
        stride_(axis_of(face_) == 0   ? 1
                : axis_of(face_) == 1 ? field_.layout.y_stride
                                      : field_.layout.z_stride),
        spacing_(geometry_.spacing[axis_of(face_)]),
        coordinate_(geometry_.coordinate_of(face_)) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const int axis = AcrossX ? 0 : axis_of(face_) == 1 ? 1 : 2;
    const int above = (axis == 0 ? cell.x : axis == 1 ? cell.y : cell.z) - wall_;
    const int layer = above < 0 ? -1 - above : above;
    const Point center = geometry_.center(cell);
    const Point position{axis == 0 ? coordinate_ : center.x, axis == 1 ? coordinate_ : center.y,
                         axis == 2 ? coordinate_ : center.z};
    T* value = &field_(cell);
    *value = static_cast<T>(
        condition_(Ghost<T>{face_, cell, component_, layer, position, (2 * layer + 1) * spacing_,
                            step_, value[-(2 * above + 1) * stride_]}));
  }

 private:
  Values<T> field_;
  Geometry geometry_;
  Condition condition_;
  Face face_;
  int wall_;
  int component_;
  std::int64_t step_;
  std::ptrdiff_t stride_;
  double spacing_;
  double coordinate_;
};

}  // namespace detail
}  // namespace cartwright
