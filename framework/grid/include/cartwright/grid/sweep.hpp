#pragma once

#include <cartwright/detail/kernel.hpp>
#include <cartwright/detail/loops.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/grid/input.hpp>
#include <cartwright/grid/near.hpp>
#include <cartwright/grid/pure.hpp>

#include <cstdint>

// A kernel returns one number for a field with one component, or a Kokkos::Array of them.

namespace cartwright {

/// Sets each owned cell to `value_at(Cell)`. Local.
template <class T, std::invocable<Cell> Function>
void fill(const Field<T>& field, const Function& value_at) {
  detail::check_components(field, detail::components_of<std::invoke_result_t<Function, Cell>>);
  detail::store_cells("cartwright::grid::fill", field.grid().owned(), detail::values_as<T>(field),
                      value_at, {});
}

/// Sets all components of all owned cells to `value`. Local.
template <class T>
void fill(const Field<T>& field, std::type_identity_t<T> value) {
  detail::Values<T> plane = detail::values_as<T>(field);
  for (int component = 0; component < field.components(); ++component) {
    detail::store_cells("cartwright::grid::fill", field.grid().owned(), plane,
                        detail::Constant<T>{value}, {});
    plane.layout.shift += plane.layout.component_stride;
  }
}

/// Sets each cell of `out` to `kernel(Near...)`, with one Near for each input. It exchanges the
/// inputs' ghost cells while it updates the cells that need none. Collective.
template <class T, class Function, detail::FieldInput... Inputs>
void sweep(const Field<T>& out, const Function& kernel, const Inputs&... inputs) {
  using Kernel = detail::KernelFor<Function, Inputs...>;
  detail::check_components(out, detail::components_of<typename Kernel::Result>);
  detail::Pass pass({detail::as_input(inputs)...}, &out);
  const Kernel bound(kernel, pass.sources());
  pass.run([&](const Box& box) {
    detail::store_cells("cartwright::grid::sweep", box, detail::values_as<T>(out), bound,
                        pass.tuning());
  });
  if constexpr (Kernel::can_stray) pass.report_stray_read();
}

/// Replaces `field` `steps` times by `kernel(Near of field, Near of each coefficient...)`, which
/// must have no side effects. The coefficients stay as they are and are exchanged once. The field
/// keeps a second buffer from then on. Where it pays, several steps share a pass over memory or an
/// exchange: see Blocking. Collective.
template <class T, class Function, detail::FieldInput... Inputs>
void iterate(const Field<T>& field, std::int64_t steps, const Function& kernel,
             const Inputs&... coefficients) {
  using Kernel = detail::KernelFor<Function, Field<T>, Inputs...>;
  detail::check_components(field, detail::components_of<typename Kernel::Result>);
  const auto update = [kernel](std::span<const detail::Source> sources, void* next, const Box& box,
                               const detail::LoopTuning& tuning) {
    const detail::Values<T> out{static_cast<T*>(next), sources.front().layout};
    detail::store_cells("cartwright::grid::iterate", box, out, Kernel(kernel, sources), tuning);
  };
  detail::run_steps({detail::as_input(field), detail::as_input(coefficients)...}, steps,
                    {detail::fingerprint_of(kernel), detail::flat_loops, update});
}

}  // namespace cartwright
