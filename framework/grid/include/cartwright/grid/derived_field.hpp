#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/for_each_cell.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <string>

namespace cartwright {
namespace detail {

/// Which values of a derived field are wanted. They go to `out` with a cell's components side by
/// side. Both pointers are into the kernels' memory.
struct Evaluation {
  Box box;
  const Cell* cells;  // if not null: these, as far as they are in the box, and not the whole box
  std::int64_t count;
  int first_component;
  int components;
  void* out;
};

template <class T, class Function>
struct Evaluate {
  Evaluation wanted;
  Function function;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Cell cell = wanted.cells != nullptr ? wanted.cells[i] : wanted.box.cell(i);
    if (!wanted.box.contains(cell)) return;
    T values[components_of<std::invoke_result_t<Function, Cell>>];
    put(EvenRow<T>{values, 1}, 0, function(cell));
    T* out = static_cast<T*>(wanted.out) + i * wanted.components;
    for (int c = 0; c < wanted.components; ++c) out[c] = values[wanted.first_component + c];
  }
};

/// The same for all components in a whole box, as files want them, in a loop that vectorizes.
template <class T, class Function>
struct EvaluateAll {
  Box box;
  T* out;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    constexpr int components = components_of<std::invoke_result_t<Function, Cell>>;
    put(EvenRow<T>{out + index_in(box, cell) * components, 1}, 0, function(cell));
  }
};

using Evaluator = std::function<void(const Evaluation&)>;

struct SourceState {
  std::string name;
  Grid grid;
  ScalarType type;
  int components;
  std::optional<AnyField> stored;
  std::function<Evaluator()> evaluator;  // of the present values, unless stored. Collective
  At at = At::centers;
};

}  // namespace detail

/// Values that can be written to a file: a Field or a DerivedField.
class FieldSource {
 public:
  /// Shares the values of `field`.
  FieldSource(const AnyField& field);

  /// The name under which the values are stored.
  [[nodiscard]] const std::string& name() const { return state_.name; }
  /// The grid that they lie on.
  [[nodiscard]] const Grid& grid() const { return state_.grid; }
  /// The number of values in a cell.
  [[nodiscard]] int components() const { return state_.components; }
  /// Where in the cells the values lie.
  [[nodiscard]] At at() const { return state_.at; }
  /// The indices at which some component has a value.
  [[nodiscard]] Box domain() const;
  /// This rank's part of them.
  [[nodiscard]] Box owned() const;
  /// The values at the cells' centers: of a staggered field the mean of those around, or if they
  /// are integers the cell's own. Local.
  [[nodiscard]] FieldSource at_centers() const;
  /// For the library.
  [[nodiscard]] const detail::SourceState& state() const { return state_; }

 protected:
  /// For the library.
  explicit FieldSource(detail::SourceState state) : state_(std::move(state)) {}

 private:
  detail::SourceState state_;
};

namespace detail {
/// Throws an InputError unless the field has it.
void check_component(const FieldSource& field, int component);
}  // namespace detail

/// A field that takes no memory. Its values are worked out, a few at a time, when they are written
/// or gathered.
template <detail::FieldValue T>
class DerivedField : public FieldSource {
 public:
  /// The type of one component of a cell.
  using value_type = T;

  /// `value_at(Cell)` is a kernel that gives an owned cell's value, or a Kokkos::Array of its
  /// components. Local.
  template <std::invocable<Cell> Function>
  DerivedField(std::string name, const Grid& grid, const Function& value_at)
      : FieldSource({std::move(name), grid, detail::field_type<T>,
                     detail::components_of<std::invoke_result_t<Function, Cell>>, std::nullopt,
                     [value_at] { return evaluator_for(value_at); }}) {}

  /// For values whose kernel changes, as a solver's does with each step. All ranks call `present()`
  /// now and whenever values are wanted. Its fields must differ in nothing but their kernel.
  explicit DerivedField(const std::function<DerivedField()>& present)
      : FieldSource(renewed(present().state(), present)) {}

 private:
  template <class Function>
  static detail::Evaluator evaluator_for(const Function& value_at) {
    return [value_at](const detail::Evaluation& wanted) {
      const char* label = "cartwright::grid::derived_field";
      if (wanted.cells == nullptr &&
          wanted.components == detail::components_of<std::invoke_result_t<Function, Cell>>) {
        for_each_cell(
            label, wanted.box,
            detail::EvaluateAll<T, Function>{wanted.box, static_cast<T*>(wanted.out), value_at});
      } else {
        detail::launch_on({}, label, wanted.count, detail::Evaluate<T, Function>{wanted, value_at});
      }
    };
  }

  static detail::SourceState renewed(detail::SourceState state,
                                     const std::function<DerivedField()>& present) {
    state.evaluator = [present] { return present().state().evaluator(); };
    return state;
  }
};

}  // namespace cartwright
