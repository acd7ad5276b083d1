#pragma once

#include <cartwright/detail/reads.hpp>

#include <cstdint>

namespace cartwright {

/// What a kernel sees of one field: the values around the cell that it updates.
template <class T>
class Near {
 public:
  /// For the library, which hands each kernel its arguments.
  KOKKOS_FORCEINLINE_FUNCTION Near(const detail::Source& source, Cell cell,
                                   detail::Screening screening = {})
      : Near(source, cell, screening,
             static_cast<const T*>(source.data) + source.layout.index(cell), 0) {}

  /// For the library. The cell lies so many `planes` above `base`. Cells that count from the same
  /// base are seen by the compiler to read the same values.
  KOKKOS_FORCEINLINE_FUNCTION Near(const detail::Source& source, Cell cell,
                                   detail::Screening screening, const T* base, int planes)
      : source_(&source), base_(base), screening_(screening), cell_(cell), planes_(planes) {}

  /// The value at an offset, which must be zero or in the stencil. For any other, the call that
  /// runs the kernel throws an InputError on all ranks.
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int dx = 0, int dy = 0, int dz = 0) const {
    std::uint32_t* strayed = screening_.strayed;
    if (strayed == nullptr) {
      if (!source_->check({dx, dy, dz}, component_)) return T{};
      return base_[source_->layout.distance(dx, dy, dz + planes_, component_)];
    }
    *strayed |= screening_.screen->forbids(dx, dy, dz) | std::uint32_t{source_->lacks(component_)};
    if (screening_.by_component) *strayed |= screening_.screen->forbids(dx, dy, dz, component_);
    return base_[source_->distance(dx, dy, dz, component_, planes_)];
  }

  /// The value `steps` cells away along `axis`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T along(int axis, int steps) const {
    return (*this)(axis == 0 ? steps : 0, axis == 1 ? steps : 0, axis == 2 ? steps : 0);
  }

  /// The cell's own value, so that a kernel that needs no more can take a plain T.
  KOKKOS_FORCEINLINE_FUNCTION operator T() const { return (*this)(); }

  /// Another component: `n[1](dx, dy, dz)`.
  KOKKOS_FORCEINLINE_FUNCTION Near operator[](int component) const {
    Near other = *this;
    other.component_ = component;
    return other;
  }

  /// The cell that is being updated, by its index in the whole grid.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cell() const { return cell_; }

  /// The field's step count.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t step() const { return source_->step; }

  /// The time of the field's values.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double time() const { return source_->time; }

  /// The length of the step that `iterate` is taking; NaN in other calls.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double dt() const { return source_->dt; }

 private:
  const detail::Source* source_;
  const T* base_;
  detail::Screening screening_;
  Cell cell_;
  int planes_;
  int component_ = 0;
};

}  // namespace cartwright
