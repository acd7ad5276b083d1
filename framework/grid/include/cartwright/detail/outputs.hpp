#pragma once

// The memory that a kernel's results go to.

#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/stores.hpp>

#include <span>

namespace cartwright::detail {

/// An output of a kernel, without its value type.
struct Target {
  void* data;
  Layout layout;
  int components;
};

/// The components of one field.
template <class T>
struct OneOutput : Values<T> {
  using Value = T;

  explicit OneOutput(const Target& target)
      : Values<T>{static_cast<T*>(target.data), target.layout} {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION EvenRow<T> row(Cell first) const {
    return {&(*this)(first), this->layout.component_stride};
  }
};

/// The `N` components of several fields, one field after the other.
template <class T, int N>
class SeveralOutputs {
 public:
  using Value = T;

  explicit SeveralOutputs(std::span<const Target> targets) {
    int next = 0;
    for (const auto& [data, layout, components] : targets) {
      for (int i = 0; i < components; ++i) {
        planes_[next++] = {static_cast<T*>(data), layout.index({}, i), layout.y_stride,
                           layout.z_stride};
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T*, N> row(Cell first) const {
    return rows(first, std::make_index_sequence<N>{});
  }

 private:
  struct Plane {
    T* data;
    std::ptrdiff_t shift;
    std::ptrdiff_t y_stride;
    std::ptrdiff_t z_stride;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* at(Cell cell) const {
      return data + (shift + cell.x + cell.y * y_stride + cell.z * z_stride);
    }
  };

  template <std::size_t... I>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T*, N> rows(
      Cell first, std::index_sequence<I...> /*components*/) const {
    return {planes_[I].at(first)...};
  }

  Plane planes_[N];
};

/// Every other cell along x, in all rows or in some.
struct Color {
  bool is_checkered;  // then `parities` is that of x + y + z
  int parities;       // else a bit for each axis

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_in_row(int y, int z) const {
    return is_checkered || ((y & 1) | (z & 1) << 1) == parities >> 1;
  }
  /// From `cell` to the first of this color in its row: 0 or 1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gap_from(Cell cell) const {
    return (cell.x + (is_checkered ? cell.y + cell.z : 0) + parities) & 1;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(Cell cell) const {
    return is_in_row(cell.y, cell.z) && gap_from(cell) == 0;
  }
};

/// The cells of one color in one field.
template <class T>
struct ColoredOutput : OneOutput<T> {
  Color color;
};

/// Sets a cell of `out`, if it is one that `out` has.
CARTWRIGHT_TAKES_HOST_FUNCTIONS
template <class Out, class Function>
KOKKOS_FORCEINLINE_FUNCTION void store_cell(const Out& out, Cell cell, const Function& function) {
  if constexpr (requires { out.color; }) {
    if (!out.color.holds(cell)) return;
  }
  put(out.row(cell), 0, function(cell));
}

}  // namespace cartwright::detail
