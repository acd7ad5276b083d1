#pragma once

// The parts of a time step. A kernel returns one number for a field with one component, or a
// Kokkos::Array of them.

#include <cartwright/detail/stage_state.hpp>
#include <cartwright/grid/pure.hpp>

#include <vector>

namespace cartwright {

/// One pass of a kernel over the grid, for `iterate`. It keeps its kernel and fields alive.
class Stage {
 public:
  /// For the library; call `stage`.
  explicit Stage(detail::StageState state) : state_(std::move(state)) {}

  /// The stage may read the neighbors in its first output, since `older` keeps that field's former
  /// values. Nothing is copied: the kernel writes to the memory of `older`, which it may read
  /// pointwise, and the two fields then trade memory. Make `older` with `like`.
  [[nodiscard]] Stage keeping(const AnyField& older) const;

  /// The results belong to the time `fraction` of the way through the step, which their walls and
  /// later kernels see.
  [[nodiscard]] Stage at(double fraction) const;

  /// For the library.
  [[nodiscard]] const detail::StageState& state() const { return state_; }

 private:
  detail::StageState state_;
};

/// Stages in their order.
using Stages = std::vector<Stage>;

namespace detail {

template <class T>
struct Together {
  using value_type = T;
  std::vector<Output> outputs;
};

template <class T>
struct OfColor {
  using value_type = T;
  Field<T> field;
  Color color;
};

template <class Out>
concept StageOutput = std::derived_from<Out, Field<typename Out::value_type>> ||
                      std::same_as<Out, Together<typename Out::value_type>> ||
                      std::same_as<Out, OfColor<typename Out::value_type>>;

template <Calls Allowed = Calls::repeatable, class Out, class Function, class... Inputs>
StageState make_stage(const char* label, const Out& out, const Function& kernel,
                      const Inputs&... inputs) {
  using T = typename Out::value_type;
  StageState stage;
  if constexpr (check_kernel<T, Function, Inputs...>()) {
    using Bound = KernelFor<Function, Inputs...>;
    constexpr int components = components_of<typename Bound::Result>;
    if constexpr (std::same_as<Out, Together<T>>) {
      stage.outputs = out.outputs;
    } else if constexpr (std::same_as<Out, OfColor<T>>) {
      stage.outputs = {{out.field}};
      stage.color = out.color;
    } else {
      stage.outputs = {{out}};
    }
    check_components(stage.outputs, components);
    stage.inputs = {as_input(inputs)...};
    stage.update = [label, kernel, color = stage.color.value_or(Color{})](
                       const KernelOperands& operands, const Box& box, const LoopTuning& tuning) {
      const auto store = [&](const auto& to) {
        store_cells<Allowed>(label, box, to, Bound(kernel, operands.sources), tuning);
      };
      static_cast<void>(color);  // which not every kind of output uses
      if constexpr (std::same_as<Out, Together<T>>) {
        store(SeveralOutputs<T, components>(operands.targets));
      } else if constexpr (std::same_as<Out, OfColor<T>>) {
        store(ColoredOutput<T>{OneOutput<T>(operands.targets[0]), color});
      } else {
        store(OneOutput<T>(operands.targets[0]));
      }
    };
    stage.fingerprint = fingerprint_of(kernel);
    stage.can_stray = Bound::can_stray;
  }
  return stage;
}

inline void append(std::vector<StageState>& list, const Stage& stage) {
  list.push_back(stage.state());
}
inline void append(std::vector<StageState>& list, const Stages& stages) {
  for (const Stage& stage : stages) append(list, stage);
}

}  // namespace detail

/// Several fields of one value type as the output of a kernel, which returns the components of all
/// in one Kokkos::Array.
template <class T, std::same_as<Field<T>>... Others>
detail::Together<T> together(const Field<T>& first, const Others&... others) {
  return {{{first}, {others}...}};
}

/// As an output: the cells whose indices have an even sum. The kernel may read the others in the
/// same field.
template <class T>
detail::OfColor<T> red_cells(const Field<T>& field) {
  return {field, {true, 0}};
}

/// The same for the cells whose indices have an odd sum.
template <class T>
detail::OfColor<T> black_cells(const Field<T>& field) {
  return {field, {true, 1}};
}

/// The same for one of 2, 4 or 8 colors, by the grid's axes, of which no cell touches its like at a
/// corner. The bits of `color` are the parities of x, y and z.
template <class T>
detail::OfColor<T> cells_of_color(const Field<T>& field, int color) {
  return {field, {false, color}};
}

/// A stage that sets each value of `out` to `kernel(Near...)`, with one Near for each input. `out`
/// is a field, or comes from `together`, `red_cells`, `black_cells` or `cells_of_color`. Local.
template <detail::StageOutput Out, class Function, detail::FieldInput... Inputs>
Stage stage(const Out& out, const Function& kernel, const Inputs&... inputs) {
  return Stage(detail::make_stage("cartwright::grid::stage", out, kernel, inputs...));
}

/// How many steps to take, and how long each is.
struct Steps {
  /// So that a count alone will do.
  Steps(std::int64_t how_many, double length = 1) : count(how_many), dt(length) {}

  std::int64_t count;
  double dt;
};

/// Takes steps that each run the `stages`, of which each is a Stage or Stages, in their order.
/// Before a stage, its inputs get their walls and are exchanged, if they have changed. The kernels
/// must have no side effects. Where it pays, stages and steps share a pass over memory, as the
/// Blocking of the first field that is written allows. Collective.
template <class... Parts>
  requires(sizeof...(Parts) > 0 &&
           ((std::same_as<Parts, Stage> || std::same_as<Parts, Stages>) && ...))
void iterate(Steps steps, const Parts&... stages) {
  std::vector<detail::StageState> list;
  (detail::append(list, stages), ...);
  detail::run_steps(std::move(list), steps.count, steps.dt);
}

}  // namespace cartwright
