#pragma once

#include <cartwright/grid/box.hpp>

#include <cstddef>

namespace cartwright::detail {

/// Where a rank keeps a field's values: as a rule with unit stride in x, and one block of memory a
/// component.
struct Layout {
  std::ptrdiff_t y_stride = 0;
  std::ptrdiff_t z_stride = 0;
  std::ptrdiff_t component_stride = 0;
  std::ptrdiff_t shift = 0;     // takes global indices to this rank's memory
  std::ptrdiff_t x_stride = 1;  // only in a user's memory is it not

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t distance(int x, int y, int z,
                                                                    int component = 0) const {
    return y * y_stride + z * z_stride + component * component_stride + x;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t index(Cell cell,
                                                                 int component = 0) const {
    return shift + distance(cell.x, cell.y, cell.z, component);
  }
  /// The same for any stride in x.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t any_index(Cell cell,
                                                                     int component = 0) const {
    return shift + distance(0, cell.y, cell.z, component) + cell.x * x_stride;
  }
};

/// A buffer of a field as the library's own loops write it, for no longer than a call.
template <class T>
struct Values {
  T* data;
  Layout layout;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Cell cell) const { return data[layout.index(cell)]; }
};

}  // namespace cartwright::detail
