#pragma once

#include <cartwright/detail/fingerprint.hpp>
#include <cartwright/detail/loops.hpp>
#include <cartwright/detail/scalar.hpp>
#include <cartwright/grid/blocking.hpp>
#include <cartwright/grid/boundary.hpp>
#include <cartwright/grid/field_view.hpp>
#include <cartwright/grid/grid.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace cartwright {
namespace detail {
struct FieldState;

struct BoundaryFiller {
  std::function<void(const WallGhosts&)> fill;
  std::size_t fingerprint = no_fingerprint;
};
}  // namespace detail

/// How a Field is laid out. By default a cell has one value.
struct FieldSpec {
  int components = 1;
  /// Layers of ghost cells; by default as many along each axis as the grid's stencil reaches.
  std::optional<int> ghost_depth = {};
};

/// A field of any value type. Like a Kokkos View it is a handle: copies share the values.
class AnyField {
 public:
  /// The name in files and messages.
  [[nodiscard]] const std::string& name() const;
  /// The grid that the values lie on.
  [[nodiscard]] const Grid& grid() const;
  /// The number of values in a cell.
  [[nodiscard]] int components() const;
  /// The layers of ghost cells on each side along `axis`.
  [[nodiscard]] int ghost_depth(int axis) const;

  /// How many steps `iterate` has taken. Kernels and boundary conditions can read it.
  [[nodiscard]] std::int64_t step() const;
  /// Sets that count, as after a restart. Local; give all ranks the same.
  void set_step(std::int64_t step) const;

  /// Overrides what `iterate` would choose. That throws unless all ranks gave the same.
  void set_blocking(const Blocking& blocking) const;

  /// What the last `iterate` did.
  [[nodiscard]] const Blocking& last_blocking() const;

  /// For the library.
  [[nodiscard]] detail::FieldState& state() const { return *state_; }

 protected:
  /// Allocates zeroed values of `type`. Collective.
  AnyField(std::string name, const Grid& grid, const FieldSpec& spec, detail::ScalarType type);

  /// The memory that the largest block of such a field takes.
  static double largest_block_bytes(const Grid& grid, const FieldSpec& spec, int value_bytes);

  /// Sets the condition at one wall. Throws an InputError if the grid has none there.
  void set_filler(Face face, detail::BoundaryFiller filler) const;
  /// Sets the condition at all walls.
  void set_filler(const detail::BoundaryFiller& filler) const;

 private:
  std::shared_ptr<detail::FieldState> state_;
};

namespace detail {
void* values_of(const AnyField& field);
const Layout& layout_of(const AnyField& field);
const Memory& memory_of(const AnyField& field);

template <class T>
Values<T> values_as(const AnyField& field) {
  return {static_cast<T*>(values_of(field)), layout_of(field)};
}

/// For a solver's own field, which all ranks treat alike. Passes that write it leave out the
/// reductions by which the ranks learn of each other's views, settings and stray reads.
void skip_agreement(const AnyField& field);
}  // namespace detail

/// Values at the centers of a grid's cells, zero at first, with mirrors at the walls.
template <detail::Arithmetic T>
class Field : public AnyField {
 public:
  /// The type of one component of a cell.
  using value_type = T;

  /// Collective.
  Field(std::string name, const Grid& grid, const FieldSpec& spec = {})
      : AnyField(std::move(name), grid, spec, detail::scalar_type<T>) {
    set_filler(filler(Mirror{}));
  }

  /// The most memory that such a field takes on one rank. `iterate` doubles it.
  static double bytes_per_rank(const Grid& grid, const FieldSpec& spec = {}) {
    return largest_block_bytes(grid, spec, sizeof(T));
  }

  /// Sets the condition at one wall: Mirror, FixedValue, FixedGradient, GhostValue, or a
  /// KOKKOS_LAMBDA(Ghost<T>) that returns the ghost's value.
  template <std::invocable<Ghost<T>> Condition>
  void set_boundary(Face face, const Condition& condition) const {
    set_filler(face, filler(condition));
  }

  /// Sets the condition at all walls.
  template <std::invocable<Ghost<T>> Condition>
  void set_boundary(const Condition& condition) const {
    set_filler(filler(condition));
  }

  /// While a view or a copy of it exists, `iterate` copies each step into the view's memory. If the
  /// kernel and the walls are `pure`, it copies at most the last.
  [[nodiscard]] FieldView<T> view() const {
    return {detail::values_as<T>(*this), detail::memory_of(*this)};
  }

  /// The owned cells as a Kokkos View (x, y, z, component), indexed from 0. It stays valid as
  /// `view()` does. Local.
  [[nodiscard]] Kokkos::View<T****, Kokkos::LayoutStride, detail::MemorySpace> kokkos_view() const {
    const Box box = grid().owned();
    const FieldView<T> values = view();
    const Kokkos::View<T****, Kokkos::LayoutStride, detail::MemorySpace> unmanaged(
        &values(box.begin),
        Kokkos::LayoutStride(box.extent(0), 1, box.extent(1), values.stride(1), box.extent(2),
                             values.stride(2), components(), values.component_stride()));
    return detail::sharing(detail::memory_of(*this), unmanaged);
  }

 private:
  template <class Condition>
  static detail::BoundaryFiller filler(const Condition& condition) {
    const auto fill = [condition](const detail::WallGhosts& ghosts) {
      constexpr const char* label = "cartwright::grid::boundary";
      if (axis_of(ghosts.face) == 0) {
        detail::visit_cells<detail::Run::along_y>(
            label, ghosts.box, detail::FillGhosts<T, Condition, true>(ghosts, condition),
            ghosts.in_a_kernel);
      } else {
        detail::visit_cells(label, ghosts.box,
                            detail::FillGhosts<T, Condition, false>(ghosts, condition),
                            ghosts.in_a_kernel);
      }
    };
    return {fill, detail::fingerprint_of(condition)};
  }
};

}  // namespace cartwright
