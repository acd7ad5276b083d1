#pragma once

#include <cartwright/comm/op.hpp>
#include <cartwright/detail/accumulators.hpp>
#include <cartwright/detail/reducing_loops.hpp>
#include <cartwright/detail/stage_state.hpp>

// The operators are op::sum, op::min, op::max, op::logical_and and op::logical_or. Every rank gets
// the same bits, whatever the number of ranks and threads: a floating-point sum is exact, rounded
// once to a double; integers add up in 64 bits; a NaN anywhere makes min and max NaN. A
// kernel that returns a Kokkos::Array gets each entry reduced, in one pass. Complex values add up.

namespace cartwright {

namespace detail {

/// Callers compile nothing more unless it holds, so that its message is the only one.
template <OpCode Code, class Result>
constexpr bool check_reduction() {
  constexpr bool fits = requires { typename Accumulator<Code, std::decay_t<Result>>; };
  static_assert(fits,
                "a reduction takes op::sum, min, max, logical_and or logical_or, and a kernel that "
                "returns a number of up to 8 bytes or a Kokkos::Array (not a std::array) of them");
  return fits;
}

}  // namespace detail

/// Reduces `kernel(Near...)` over the places of the first input, with inputs as for `sweep`. If
/// that field's components lie at different places, it goes over the cells. Collective.
template <detail::OpCode Code, class Function, detail::FieldInput... Inputs>
  requires(sizeof...(Inputs) > 0)
auto reduce(detail::BuiltinOp<Code> /*op*/, const Function& kernel, const Inputs&... inputs) {
  using namespace detail;
  if constexpr (!check_arguments<Function, Inputs...>()) {
    return 0.0;
  } else if constexpr (!check_reduction<Code, typename KernelFor<Function, Inputs...>::Result>()) {
    return typename KernelFor<Function, Inputs...>::Result();
  } else {
    using Bound = KernelFor<Function, Inputs...>;
    Accumulator<Code, typename Bound::Result> total;
    const auto add = [&](const KernelOperands& operands, const Box& box,
                         const LoopTuning& /*tuning*/) {
      accumulate_cells("cartwright::grid::reduce", box, Bound(kernel, operands.sources), total);
    };
    const StageState stage{.outputs = {},
                           .inputs = {as_input(inputs)...},
                           .update = add,
                           .can_stray = Bound::can_stray};
    run_once(stage);
    return total.result(stage.inputs.front().field.grid().comm());
  }
}

/// Reduces the values of a field with one component. Collective.
template <detail::OpCode Code, class T>
auto reduce(detail::BuiltinOp<Code> op, const Field<T>& field) {
  detail::check_one_component(field);
  return reduce(op, detail::OwnValue<T>{}, pointwise(field));
}

/// Reduces `value_at(Cell)` over the boxes that the ranks of `comm` pass, of which one at least
/// must hold a cell for min and max. Collective.
template <detail::OpCode Code, std::invocable<Cell> Function>
auto reduce_cells(detail::BuiltinOp<Code> /*op*/, const Communicator& comm, const Box& box,
                  const Function& value_at) {
  using Result = std::decay_t<std::invoke_result_t<Function, Cell>>;
  if constexpr (detail::check_reduction<Code, Result>()) {
    detail::Accumulator<Code, Result> total;
    detail::accumulate_cells("cartwright::grid::reduce", box, value_at, total);
    return total.result(comm);
  } else {
    return Result();
  }
}

}  // namespace cartwright
