#pragma once

#include <cartwright/comm/op.hpp>
#include <cartwright/detail/accumulators.hpp>
#include <cartwright/detail/kernel.hpp>
#include <cartwright/detail/loops.hpp>
#include <cartwright/grid/input.hpp>

// The operators are op::sum, op::min, op::max, op::logical_and and op::logical_or. Every rank gets
// the same bits, whatever the number of ranks and threads: a floating-point sum is exact, rounded
// once to a double; integers add up in 64 bits; a NaN anywhere makes min and max NaN. A
// kernel that returns a Kokkos::Array of doubles gets several sums from one pass.

namespace cartwright {

/// Reduces `kernel(Near...)` over all cells, with inputs as for `sweep`. Collective.
template <detail::OpCode Code, class Function, detail::FieldInput... Inputs>
  requires(sizeof...(Inputs) > 0)
auto reduce(detail::BuiltinOp<Code> /*op*/, const Function& kernel, const Inputs&... inputs) {
  using Kernel = detail::KernelFor<Function, Inputs...>;
  detail::Pass pass({detail::as_input(inputs)...}, nullptr);
  const Kernel bound(kernel, pass.sources());
  detail::Accumulator<Code, typename Kernel::Result> total;
  pass.run([&](const Box& box) {
    detail::accumulate_cells("cartwright::grid::reduce", box, bound, total);
  });
  if constexpr (Kernel::can_stray) pass.report_stray_read();
  return total.result(pass.grid().comm());
}

/// Reduces the values of a field with one component. Collective.
template <detail::OpCode Code, class T>
auto reduce(detail::BuiltinOp<Code> op, const Field<T>& field) {
  detail::check_components(field, 1);
  return reduce(op, detail::OwnValue<T>{}, pointwise(field));
}

/// Reduces `value_at(Cell)` over the boxes that the ranks of `comm` pass, of which one at least
/// must hold a cell for min and max. Collective.
template <detail::OpCode Code, std::invocable<Cell> Function>
auto reduce_cells(detail::BuiltinOp<Code> /*op*/, const Communicator& comm, const Box& box,
                  const Function& value_at) {
  detail::Accumulator<Code, std::decay_t<std::invoke_result_t<Function, Cell>>> total;
  detail::accumulate_cells("cartwright::grid::reduce", box, value_at, total);
  return total.result(comm);
}

}  // namespace cartwright
