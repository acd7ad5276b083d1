#pragma once

#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/share.hpp>
#include <cartwright/grid/box.hpp>

#include <cstddef>

namespace cartwright {

/// A rank's part of a field for kernels: its owned and ghost cells, by their global indices. It
/// keeps the memory alive, and shows the field's present values after `iterate` too.
template <class T>
class FieldView {
 public:
  /// Of no field, to be set later.
  FieldView() = default;
  /// For the library; call Field::view.
  FieldView(const detail::Values<T>& values, const detail::Memory& memory)
      : data_(values.data), layout_(values.layout), share_(memory) {}

  /// The value of an owned or a ghost cell. The index is not checked.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Cell cell, int component = 0) const {
    return data_[layout_.index(cell, component)];
  }

  /// The component may follow the grid's last axis: `view(x, y, component)` in two dimensions.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int x, int y = 0, int z = 0, int component = 0) const {
    return (*this)(Cell{x, y, z}, component);
  }

  /// How many elements apart two cells lie that are neighbors along `axis`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? layout_.y_stride : layout_.z_stride;
  }
  /// How many elements apart two components of a cell lie.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t component_stride() const {
    return layout_.component_stride;
  }

 private:
  T* data_ = nullptr;
  detail::Layout layout_;
  detail::Share share_;
};

}  // namespace cartwright
