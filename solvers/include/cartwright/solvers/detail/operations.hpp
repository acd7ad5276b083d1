#pragma once

// The stack machine that expressions compile to. It runs on every back end.

#include <Kokkos_Macros.hpp>

#include <cmath>
#include <cstdint>

namespace cartwright::detail {

inline constexpr int max_stack_depth = 32;
inline constexpr int time_variable = 3;  // after x, y and z

/// Sorted by the number of operands.
enum class Operation : std::uint8_t {
  // clang-format off
  constant, variable,
  negate, logical_not, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, log10, sqrt,
  abs, floor, ceil, sign, erf, erfc, square,
  add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal,
  not_equal, logical_and, logical_or, min, max, atan2, mod,
  select,
  // clang-format on
};

KOKKOS_INLINE_FUNCTION constexpr int operands_of(Operation operation) {
  return operation < Operation::negate   ? 0
         : operation < Operation::add    ? 1
         : operation < Operation::select ? 2
                                         : 3;
}

struct Instruction {
  Operation operation = Operation::constant;
  int variable = 0;        // x, y, z or t
  std::int64_t table = 0;  // in a GridExpression: where the values along that variable are
  double constant = 0;
};

/// A NaN operand gives NaN, in comparisons too, unless a condition discards it.
KOKKOS_INLINE_FUNCTION double apply(Operation operation, const double* operands) {
  const double a = operands[0];
  const double b = operands[operands_of(operation) > 1 ? 1 : 0];
  const auto unless_nan = [=](double result) { return a != a ? a : b != b ? b : result; };
  switch (operation) {  // clang-format off
    case Operation::constant:
    case Operation::variable: break;
    case Operation::negate: return -a;
    case Operation::logical_not: return unless_nan(a == 0);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::log10: return std::log10(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::abs: return std::fabs(a);
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case Operation::erf: return std::erf(a);
    case Operation::erfc: return std::erfc(a);
    case Operation::square: return a * a;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return std::pow(a, b);
    case Operation::less: return unless_nan(a < b);
    case Operation::less_equal: return unless_nan(a <= b);
    case Operation::greater: return unless_nan(a > b);
    case Operation::greater_equal: return unless_nan(a >= b);
    case Operation::equal: return unless_nan(a == b);
    case Operation::not_equal: return unless_nan(a != b);
    case Operation::logical_and: return a == 0 ? 0 : unless_nan(b != 0);
    case Operation::logical_or: return a > 0 || a < 0 ? 1 : unless_nan(b != 0);
    case Operation::min: return unless_nan(a < b ? a : b);
    case Operation::max: return unless_nan(a > b ? a : b);
    case Operation::atan2: return std::atan2(a, b);
    case Operation::mod: return a - b * std::floor(a / b);
    case Operation::select: return a != a ? a : a != 0 ? b : operands[2];
  }  // clang-format on
  return a;
}

/// `load(instruction)` gives a variable's value.
template <class Load>
KOKKOS_INLINE_FUNCTION double run_program(const Instruction* program, int length,
                                          const Load& load) {
  double stack[max_stack_depth];
  stack[0] = 0;
  double* top = stack;
  for (const Instruction* next = program; next != program + length; ++next) {
    if (next->operation == Operation::constant) {
      *top = next->constant;
    } else if (next->operation == Operation::variable) {
      *top = load(*next);
    } else {
      top -= operands_of(next->operation);
      *top = apply(next->operation, top);
    }
    ++top;
  }
  return stack[0];
}

}  // namespace cartwright::detail
