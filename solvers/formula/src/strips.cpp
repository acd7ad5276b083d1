#include <cartwright/solvers/detail/strips.hpp>

#include <cartwright/detail/vectors.hpp>

#include "vector_math.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

struct StripCall {
  const double* operands[3];
  double* out;  // which may be the first operand
  int count;
};

template <ExpressionOp Operation>
struct ApplyAlong {
  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const StripCall& call) {
    constexpr int last = operands_of(Operation) - 1;
    const auto at = [&](int i) {
      const double operands[] = {call.operands[0][i], call.operands[std::min(1, last)][i],
                                 call.operands[last][i]};
      return apply(Operation, operands);
    };
#pragma omp simd
    for (int i = 0; i < call.count; ++i) call.out[i] = at(i);
  }
};

template <class Function>
struct FunctionAlong {
  template <class Width>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const StripCall& call) {
    const double* in = call.operands[0];
    std::int64_t covered = 0;
    for (int i = 0; i < call.count; ++i) covered += Function::covers(in[i]) ? 1 : 0;
    if (covered < call.count) {
      for (int i = 0; i < call.count; ++i)
        call.out[i] = Function::covers(in[i]) ? Function::of(in[i]) : Function::elsewhere(in[i]);
      return;
    }
#pragma omp simd
    for (int i = 0; i < call.count; ++i) call.out[i] = Function::of(in[i]);
  }
};

template <ExpressionOp... Vectorized>
void apply_by_vectors_if_among(ExpressionOp operation, const StripCall& call) {
  if (((operation == Vectorized && (with_widest_vectors<ApplyAlong<Vectorized>>(call), true)) ||
       ...))
    return;
  for (int i = 0; i < call.count; ++i) {
    const double operands[] = {call.operands[0][i], call.operands[operands_of(operation) - 1][i],
                               0};
    call.out[i] = apply(operation, operands);
  }
}

void apply_along(const Instruction& instruction, const StripCall& call) {
  using E = ExpressionOp;
  const E operation = instruction.operation;
  if (operation == E::lookup) {
    for (int i = 0; i < call.count; ++i)
      call.out[i] = look_up(*instruction.rows, call.operands[0][i]);
    return;
  }
  if (operation == E::exp) return with_widest_vectors<FunctionAlong<VectorExp>>(call);
  if (operation == E::log) return with_widest_vectors<FunctionAlong<VectorLog>>(call);
  if (operation == E::sin) return with_widest_vectors<FunctionAlong<VectorSine<0>>>(call);
  if (operation == E::cos) return with_widest_vectors<FunctionAlong<VectorSine<1>>>(call);
  apply_by_vectors_if_among<E::add, E::subtract, E::multiply, E::divide, E::negate, E::square,
                            E::sqrt, E::abs, E::sign, E::min, E::max, E::less, E::less_equal,
                            E::greater, E::greater_equal, E::equal, E::not_equal, E::logical_not,
                            E::logical_and, E::logical_or, E::select>(operation, call);
}

}  // namespace

std::pair<int, int> support_of(std::span<const double> values) {
  auto end = static_cast<int>(values.size());
  while (end > 0 && values[end - 1] == 0) --end;
  int begin = 0;
  while (begin < end && values[begin] == 0) ++begin;
  return {begin, end};
}

const double* run_on_strip(std::span<const Instruction> program, int count,
                           const std::function<StripOperand(const Instruction&)>& load,
                           StripScratch& scratch) {
  StripOperand stack[max_stack_depth + 1] = {};
  const auto values_of = [&](int place) -> const double* {
    if (stack[place].values != nullptr) return stack[place].values;
    std::fill_n(scratch.values[place], count, stack[place].uniform);
    return scratch.values[place];
  };
  int top = 0;
  for (const Instruction& next : program) {
    const int operands = operands_of(next.operation);
    top -= operands;
    if (operands == 0) {
      stack[top] = next.operation == ExpressionOp::constant ? StripOperand{nullptr, next.constant}
                                                            : load(next);
    } else if (std::ranges::none_of(std::span(stack + top, operands), &StripOperand::values)) {
      double uniforms[3] = {};
      for (int i = 0; i < operands; ++i) uniforms[i] = stack[top + i].uniform;
      stack[top].uniform = execute(next, uniforms);
    } else {
      StripCall call{{}, scratch.values[top], count};
      for (int i = 0; i < operands; ++i) call.operands[i] = values_of(top + i);
      apply_along(next, call);
      stack[top].values = call.out;
    }
    ++top;
  }
  return values_of(0);
}

}  // namespace cartwright::detail
