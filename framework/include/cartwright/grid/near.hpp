#pragma once

#include <cartwright/grid/field_view.hpp>

#include <cstdint>

/// Whether kernels check each read against the stencil. On unless NDEBUG is defined.
#ifndef CARTWRIGHT_CHECK_READS
#ifdef NDEBUG
#define CARTWRIGHT_CHECK_READS 0
#else
#define CARTWRIGHT_CHECK_READS 1
#endif
#endif

namespace cartwright {
namespace detail {

/// A read that a kernel was not allowed.
struct StrayRead {
  int input = -1;
  Cell offset;
  int component = 0;
};

/// The reads that a kernel may make of one input.
struct AllowedReads {
  Box offsets{{0, 0, 0}, {1, 1, 1}};
  const std::uint8_t* mask = nullptr;  // over `offsets`, x fastest; null allows them all
  int components = 1;
  int input = 0;
  StrayRead* stray = nullptr;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool check(Cell offset, int component) const {
    bool allowed = component >= 0 && component < components && offsets.contains(offset);
    if (allowed && mask != nullptr) {
      const Cell low = offsets.begin;
      const std::int64_t row =
          std::int64_t{offset.z - low.z} * offsets.extent(1) + (offset.y - low.y);
      allowed = mask[row * offsets.extent(0) + (offset.x - low.x)] != 0;
    }
    if (!allowed) *stray = {input, offset, component};
    return allowed;
  }
};

/// An input of a kernel, without its value type.
struct Source {
  const void* data = nullptr;
  Layout layout;
  std::int64_t step = 0;
  std::ptrdiff_t lead = 0;  // from a cell to the farthest one ahead in memory that it reads
  AllowedReads allowed;
};

}  // namespace detail

// Checked and unchecked code can meet in one program.
#if CARTWRIGHT_CHECK_READS
inline namespace checked {
#else
inline namespace unchecked {
#endif

/// What a kernel sees of one field: the values around the cell that it updates.
template <class T>
class Near {
 public:
  static constexpr bool checks_reads = CARTWRIGHT_CHECK_READS != 0;

  KOKKOS_FORCEINLINE_FUNCTION Near(const detail::Source& source, Cell cell, int component = 0)
      : source_(&source), cell_(cell), component_(component) {}

  /// The value at an offset, which must be zero or in the stencil.
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int dx = 0, int dy = 0, int dz = 0) const {
    if constexpr (checks_reads) {
      if (!source_->allowed.check({dx, dy, dz}, component_)) return T{};
    }
    const T* center = static_cast<const T*>(source_->data) + source_->layout.index(cell_);
    return center[source_->layout.distance(dx, dy, dz, component_)];
  }

  /// The value `steps` cells away along `axis`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T along(int axis, int steps) const {
    return (*this)(axis == 0 ? steps : 0, axis == 1 ? steps : 0, axis == 2 ? steps : 0);
  }

  /// The cell's own value, so that a kernel that needs no more can take a plain T.
  KOKKOS_FORCEINLINE_FUNCTION operator T() const { return (*this)(); }

  /// Another component: `n[1](dx, dy, dz)`.
  KOKKOS_FORCEINLINE_FUNCTION Near operator[](int component) const {
    return Near(*source_, cell_, component);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cell() const { return cell_; }

  /// The field's step count.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t step() const { return source_->step; }

 private:
  const detail::Source* source_;
  Cell cell_;
  int component_;
};

}  // namespace (un)checked
}  // namespace cartwright
