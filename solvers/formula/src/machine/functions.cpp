// The operations that the machine calls for a strip of cells, from memory to memory.

#include <cartwright/detail/vectors.hpp>

#include "row_run.hpp"
#include "vector_math.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

struct StripCall {
  std::array<const double*, 3> operands;
  double* out;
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

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the call writes to `out`
void apply_along(const Instruction& instruction, const std::array<const double*, 3>& operands,
                 double* out, int count) {
  const StripCall call{operands, out, count};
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
  apply_by_vectors_if_among<E::floor, E::ceil, E::mod, E::sqrt, E::abs, E::sign, E::min, E::max,
                            E::less, E::less_equal, E::greater, E::greater_equal, E::equal,
                            E::not_equal, E::logical_not, E::logical_and, E::logical_or, E::select>(
      operation, call);
}

}  // namespace cartwright::detail
