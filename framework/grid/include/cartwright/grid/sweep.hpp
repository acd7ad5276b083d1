#pragma once

// Calls that run one kernel. It returns one number for a field with one component, or a
// Kokkos::Array of them.

#include <cartwright/grid/stage.hpp>

namespace cartwright {
namespace detail {

/// `value_at` gives one component if `is_uniform`, which all get.
template <class T, class Function>
void fill_with(const Field<T>& field, const Function& value_at, bool is_uniform) {
  const auto update = [&](const KernelOperands& operands, const Box& box,
                          const LoopTuning& /*tuning*/) {
    OneOutput<T> out(operands.targets[0]);
    for (int i = 0; i < (is_uniform ? field.components() : 1); ++i) {
      store_cells("cartwright::grid::fill", box, out, value_at, {});
      out.layout.shift += out.layout.component_stride;
    }
  };
  const StageState stage{{{field}}, {}, update};
  if (!is_uniform)
    check_components(stage.outputs, components_of<std::invoke_result_t<Function, Cell>>);
  run_once(stage);
}

}  // namespace detail

/// Sets each owned value to `value_at(Cell)`. Local.
template <class T, std::invocable<Cell> Function>
void fill(const Field<T>& field, const Function& value_at) {
  if constexpr (detail::check_result<std::invoke_result_t<Function, Cell>, T>())
    detail::fill_with(field, value_at, /*is_uniform=*/false);
}

/// Sets all owned values to `value`. Local.
template <class T>
void fill(const Field<T>& field, std::type_identity_t<T> value) {
  detail::fill_with(field, detail::Constant<T>{value}, /*is_uniform=*/true);
}

/// Sets each value of `out` to `kernel(Near...)`, with one Near for each input. It exchanges the
/// inputs' ghost cells while it updates the cells that need none. `out` is as for `stage`. Unless
/// it is an input too, it gets the time and step count of the first input that has been given a
/// time. Collective.
template <detail::StageOutput Out, class Function, detail::FieldInput... Inputs>
void sweep(const Out& out, const Function& kernel, const Inputs&... inputs) {
  detail::run_once(
      detail::make_stage<detail::Calls::once>("cartwright::grid::sweep", out, kernel, inputs...));
}

/// Replaces `field` `steps` times by `kernel(Near of field, Near of each coefficient...)`, which
/// must have no side effects. The coefficients stay as they are and are exchanged once. The field
/// keeps a second buffer, or some room to shift in, from then on. Where it pays, several steps
/// share a pass over memory or an exchange: see Blocking. Collective.
template <class T, class Function, detail::FieldInput... Inputs>
void iterate(const Field<T>& field, Steps steps, const Function& kernel,
             const Inputs&... coefficients) {
  detail::run_replacing(
      detail::make_stage("cartwright::grid::iterate", field, kernel, field, coefficients...),
      steps.count, steps.dt);
}

}  // namespace cartwright
