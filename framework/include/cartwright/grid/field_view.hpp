#pragma once

#include <cartwright/grid/box.hpp>

#include <cstddef>

namespace cartwright {
namespace detail {

/// Where a rank keeps a field's values: unit stride in x and one block of memory a component.
struct Layout {
  std::ptrdiff_t y_stride = 0;
  std::ptrdiff_t z_stride = 0;
  std::ptrdiff_t component_stride = 0;
  std::ptrdiff_t shift = 0;  // takes global indices to this rank's memory

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t distance(int x, int y, int z,
                                                                    int component = 0) const {
    return y * y_stride + z * z_stride + component * component_stride + x;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t index(Cell cell,
                                                                 int component = 0) const {
    return shift + distance(cell.x, cell.y, cell.z, component);
  }
};

}  // namespace detail

/// A rank's part of a field for kernels: its owned and ghost cells, by their global indices.
/// It does not own the values, and `iterate` on the field invalidates it.
template <class T>
class FieldView {
 public:
  FieldView() = default;
  KOKKOS_INLINE_FUNCTION FieldView(T* data, const detail::Layout& layout)
      : data_(data), layout_(layout) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Cell cell, int component = 0) const {
    return data_[layout_.index(cell, component)];
  }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int x, int y = 0, int z = 0, int component = 0) const {
    return (*this)(Cell{x, y, z}, component);
  }

  /// How many elements apart two cells lie that are neighbors along `axis`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? layout_.y_stride : layout_.z_stride;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t component_stride() const {
    return layout_.component_stride;
  }

 private:
  T* data_ = nullptr;
  detail::Layout layout_;
};

}  // namespace cartwright
