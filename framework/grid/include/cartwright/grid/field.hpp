#pragma once

#include <cartwright/detail/fill_ghosts.hpp>
#include <cartwright/grid/blocking.hpp>
#include <cartwright/grid/boundary.hpp>
#include <cartwright/grid/field_view.hpp>
#include <cartwright/grid/grid.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cartwright {
namespace detail {
struct FieldState;

/// A user's View, without its type.
struct ForeignArray {
  Memory memory;  // from its first value on
  std::vector<std::size_t> extents;
  std::vector<std::size_t> strides;
};
}  // namespace detail

/// How a Field is laid out. By default a cell has one value.
struct FieldSpec {
  int components = 1;
  /// Layers of ghost cells; by default as many along each axis as the grid's stencil reaches.
  std::optional<int> ghost_depth = {};
  At at = At::centers;  ///< where in the cells the values lie
};

/// How a View of your own holds a rank's block of a field.
struct ViewSpec {
  /// Layers of ghost cells on each side: one number for all axes, or one for each, x first.
  std::vector<int> ghosts;
  /// What each of its indices counts, such as "zyx", with "c" for the components. By default the
  /// grid's axes from x on, and then the components if there is one more.
  std::string indices = {};
  At at = At::centers;  ///< where in the cells the values lie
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

  /// Where in the cells the values lie.
  [[nodiscard]] At at() const;
  /// The indices of a component's values: the grid's cells, and where it is staggered those on the
  /// upper walls too.
  [[nodiscard]] Box domain(int component = 0) const;
  /// This rank's part of them.
  [[nodiscard]] Box owned(int component = 0) const;

  /// How many steps `iterate` has taken. Kernels and boundary conditions can read it.
  [[nodiscard]] std::int64_t step() const;
  /// Sets that count, as after a restart. Local; give all ranks the same.
  void set_step(std::int64_t step) const;

  /// The time of the values, which kernels and boundary conditions can read. Until you give a time
  /// or a step's length, it is the step count.
  [[nodiscard]] double time() const;
  /// Sets it. Local; give all ranks the same.
  void set_time(double time) const;
  /// Counts a step of the length `dt`, in a loop of your own. Local.
  void advance(double dt) const;

  /// Overrides what `iterate` would choose. That throws unless all ranks gave the same.
  void set_blocking(const Blocking& blocking) const;

  /// What the last `iterate` did.
  [[nodiscard]] const Blocking& last_blocking() const;

  /// For the library.
  [[nodiscard]] detail::FieldState& state() const { return *state_; }

  /// For the library. Sets the condition of one component or all, at one wall or all. Throws an
  /// InputError if there is no such wall or component.
  void set_filler(std::optional<Face> face, std::optional<int> component,
                  const detail::BoundaryFiller& filler) const;

 protected:
  /// Allocates zeroed values of `type`. Collective.
  AnyField(std::string name, const Grid& grid, const FieldSpec& spec, detail::ScalarType type);

  /// The same in a user's memory, with the values that it has.
  AnyField(std::string name, const Grid& grid, const detail::ForeignArray& array,
           const ViewSpec& spec, detail::ScalarType type);
  /// Zeroed values with all else as in `other`, but for the ghosts if given.
  AnyField(std::string name, const AnyField& other, std::optional<int> ghost_depth);

  /// For the library.
  explicit AnyField(std::shared_ptr<detail::FieldState> state) : state_(std::move(state)) {}

  /// The memory that the largest block of such a field takes.
  static double largest_block_bytes(const Grid& grid, const FieldSpec& spec, int value_bytes);

 private:
  std::shared_ptr<detail::FieldState> state_;
};

/// Trades the values of two fields that are alike, with no copy. Their names, walls and times stay,
/// unlike with std::swap. Views stay with the memory. Local; call it on all ranks.
void swap_values(const AnyField& a, const AnyField& b);

namespace detail {
/// Throws an InputError unless the values of a row lie side by side.
Target target_of(const AnyField& field);
const Memory& memory_of(const AnyField& field);

/// Gives a field the conditions, step count and time of one with as many components.
void copy_walls(const AnyField& to, const AnyField& from);

/// The time that the field was given, if any.
std::optional<double>& given_time(const AnyField& field);

/// For a solver's own field, which all ranks treat alike. Passes that write it leave out the
/// reductions by which the ranks learn of each other's views, settings and stray reads.
void skip_agreement(const AnyField& field);

/// A field like `field`, for what a step keeps for itself. Collective.
AnyField scratch_like(const AnyField& field);
}  // namespace detail

/// Values on a grid's cells, zero at first, with mirrors at the walls. `T` is an arithmetic type or
/// a Kokkos::complex.
template <detail::FieldValue T>
class Field : public AnyField {
 public:
  /// The type of one component of a cell.
  using value_type = T;

  /// Collective.
  Field(std::string name, const Grid& grid, const FieldSpec& spec = {})
      : AnyField(std::move(name), grid, spec, detail::field_type<T>) {
    set_boundary(Mirror{});
  }

  /// A field whose memory is `view`: a Kokkos View of any layout that holds this rank's block and
  /// its ghosts. Nothing is copied, and the View keeps its values. Collective.
  template <class View>
    requires Kokkos::is_view<View>::value
  Field(std::string name, const Grid& grid, const View& view, const ViewSpec& spec)
      : AnyField(std::move(name), grid, array_of(view), spec, detail::field_type<T>) {
    set_boundary(Mirror{});
  }

  /// A new field of zeros with this one's grid, components, places, walls, step count and time, and
  /// by default its ghosts. Collective.
  [[nodiscard]] Field like(std::string name, std::optional<int> ghost_depth = {}) const {
    return Field(std::move(name), *this, ghost_depth);
  }

  /// The most memory that such a field takes on one rank. `iterate` doubles it.
  static double bytes_per_rank(const Grid& grid, const FieldSpec& spec = {}) {
    return largest_block_bytes(grid, spec, sizeof(T));
  }

  /// Sets the condition at one wall: Mirror, FixedValue, FixedGradient, GhostValue, or a
  /// KOKKOS_LAMBDA(Ghost<T>) that returns the ghost's value.
  template <std::invocable<Ghost<T>> Condition>
  void set_boundary(Face face, const Condition& condition) const {
    set_filler(face, {}, detail::filler_for<T>(condition));
  }

  /// The same for one component.
  template <std::invocable<Ghost<T>> Condition>
  void set_boundary(Face face, int component, const Condition& condition) const {
    set_filler(face, component, detail::filler_for<T>(condition));
  }

  /// Sets the condition at all walls.
  template <std::invocable<Ghost<T>> Condition>
  void set_boundary(const Condition& condition) const {
    set_filler({}, {}, detail::filler_for<T>(condition));
  }

  /// While a view or a copy of it exists, `iterate` copies each step into the view's memory. If the
  /// kernel and the walls are `pure`, it copies at most the last.
  [[nodiscard]] FieldView<T> view() const {
    return {detail::OneOutput<T>(detail::target_of(*this)), detail::memory_of(*this)};
  }

  /// The owned cells as a Kokkos View (x, y, z, component), indexed from 0, without the values on
  /// the upper walls. It stays valid as `view()` does. Local.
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
  Field(std::string name, const Field& other, std::optional<int> ghost_depth)
      : AnyField(std::move(name), other, ghost_depth) {}

  template <class View>
  static detail::ForeignArray array_of(const View& view) {
    static_assert(std::is_same_v<typename View::value_type, T> &&
                      std::is_same_v<typename View::memory_space, detail::MemorySpace>,
                  "a field wraps a View of its own value type, in the memory of the kernels");
    const detail::Memory bytes(reinterpret_cast<std::byte*>(view.data()), view.span() * sizeof(T));
    detail::ForeignArray array{detail::sharing(view, bytes), {}, {}};
    for (unsigned index = 0; index < View::rank; ++index) {
      array.extents.push_back(view.extent(index));
      array.strides.push_back(view.stride(index));
    }
    return array;
  }
};

}  // namespace cartwright
