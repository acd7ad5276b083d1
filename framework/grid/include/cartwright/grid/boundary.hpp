#pragma once

#include <cartwright/detail/value_types.hpp>
#include <cartwright/grid/box.hpp>
#include <cartwright/grid/pure.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace cartwright {

/// A ghost cell beyond a wall. A boundary condition is a function from this to the ghost's value.
/// A staggered value that lies on the wall is its own mirror image, at the distance 0 and in the
/// layer -1. It gets the value that the condition leaves unchanged.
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
  double time = 0;    ///< the field's time

  const T* image = nullptr;             ///< For the library.
  std::ptrdiff_t component_stride = 0;  ///< For the library.
  int components = 0;                   ///< For the library.

  /// The same as `mirror`, of any component; NaN for one that the field lacks. Where components lie
  /// at different places, it is the value in the cell of the mirror image.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T mirror_of(int other) const {
    if (other == component) return mirror;
    if (other < 0 || other >= components)
      return std::numeric_limits<detail::RealOf<T>>::quiet_NaN();
    return image[other * component_stride];
  }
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
    static_assert(detail::Continuous<T>,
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
inline constexpr bool is_pure<GhostValue<Value>> = FieldValue<Value>;

}  // namespace detail
}  // namespace cartwright
