#pragma once

// The stack machine that expressions compile to. It runs on every back end.

#include <cartwright/detail/macros.hpp>
#include <cartwright/solvers/table.hpp>

#include <cmath>
#include <cstdint>

namespace cartwright::detail {

inline constexpr int max_stack_depth = 32;
inline constexpr int time_variable = 3;  // after x, y and z

/// Sorted by the number of operands.
enum class ExpressionOp : std::uint8_t {
  // clang-format off
  constant, variable,
  negate, logical_not, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, log10, sqrt,
  abs, floor, ceil, sign, erf, erfc, square, lookup,
  add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal,
  not_equal, logical_and, logical_or, min, max, atan2, mod,
  select,
  // clang-format on
};

KOKKOS_INLINE_FUNCTION constexpr int operands_of(ExpressionOp operation) {
  return operation < ExpressionOp::negate   ? 0
         : operation < ExpressionOp::add    ? 1
         : operation < ExpressionOp::select ? 2
                                            : 3;
}

/// What a lookup needs of a Table.
struct TableRows {
  const TableRow* first;
  std::int64_t count;
  bool has_steps;
};

/// How many rows have an argument of at most `argument`.
KOKKOS_INLINE_FUNCTION std::int64_t rows_up_to(const TableRows& rows, double argument) {
  std::int64_t low = 0;
  for (std::int64_t high = rows.count; low < high;) {
    const std::int64_t half = low + (high - low) / 2;
    if (rows.first[half].argument <= argument) {
      low = half + 1;
    } else {
      high = half;
    }
  }
  return low;
}

KOKKOS_INLINE_FUNCTION double look_up(const TableRows& rows, double argument) {
  if (argument != argument) return argument;
  const std::int64_t next = rows_up_to(rows, argument);
  if (next == 0) return rows.first->value;
  const TableRow& from = rows.first[next - 1];
  if (rows.has_steps || next == rows.count) return from.value;
  const TableRow& to = rows.first[next];
  const double share = (argument - from.argument) / (to.argument - from.argument);
  return from.value + share * (to.value - from.value);
}

struct Instruction {
  ExpressionOp operation = ExpressionOp::constant;
  int variable = 0;        // x, y, z or t; in a GridExpression, a bit for each that a table has
  std::int64_t table = 0;  // in a GridExpression: where that table begins
  double constant = 0;
  const TableRows* rows = nullptr;  // of a lookup; kernels need those of `device_program`

  bool operator==(const Instruction&) const = default;
};

/// A NaN operand gives NaN, in comparisons too, unless a condition discards it.
KOKKOS_INLINE_FUNCTION double apply(ExpressionOp operation, const double* operands) {
  const double a = operands[0];
  const double b = operands[operands_of(operation) > 1 ? 1 : 0];
  const auto unless_nan = [=](double result) { return a != a ? a : b != b ? b : result; };
  switch (operation) {  // clang-format off
    case ExpressionOp::constant:
    case ExpressionOp::variable:
    case ExpressionOp::lookup: break;
    case ExpressionOp::negate: return -a;
    case ExpressionOp::logical_not: return unless_nan(a == 0);
    case ExpressionOp::sin: return std::sin(a);
    case ExpressionOp::cos: return std::cos(a);
    case ExpressionOp::tan: return std::tan(a);
    case ExpressionOp::asin: return std::asin(a);
    case ExpressionOp::acos: return std::acos(a);
    case ExpressionOp::atan: return std::atan(a);
    case ExpressionOp::sinh: return std::sinh(a);
    case ExpressionOp::cosh: return std::cosh(a);
    case ExpressionOp::tanh: return std::tanh(a);
    case ExpressionOp::exp: return std::exp(a);
    case ExpressionOp::log: return std::log(a);
    case ExpressionOp::log10: return std::log10(a);
    case ExpressionOp::sqrt: return std::sqrt(a);
    case ExpressionOp::abs: return std::fabs(a);
    case ExpressionOp::floor: return std::floor(a);
    case ExpressionOp::ceil: return std::ceil(a);
    case ExpressionOp::sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case ExpressionOp::erf: return std::erf(a);
    case ExpressionOp::erfc: return std::erfc(a);
    case ExpressionOp::square: return a * a;
    case ExpressionOp::add: return a + b;
    case ExpressionOp::subtract: return a - b;
    case ExpressionOp::multiply: return a * b;
    case ExpressionOp::divide: return a / b;
    case ExpressionOp::power: return std::pow(a, b);
    case ExpressionOp::less: return unless_nan(a < b);
    case ExpressionOp::less_equal: return unless_nan(a <= b);
    case ExpressionOp::greater: return unless_nan(a > b);
    case ExpressionOp::greater_equal: return unless_nan(a >= b);
    case ExpressionOp::equal: return unless_nan(a == b);
    case ExpressionOp::not_equal: return unless_nan(a != b);
    case ExpressionOp::logical_and: return a == 0 ? 0 : unless_nan(b != 0);
    case ExpressionOp::logical_or: return a > 0 || a < 0 ? 1 : unless_nan(b != 0);
    case ExpressionOp::min: return unless_nan(a < b ? a : b);
    case ExpressionOp::max: return unless_nan(a > b ? a : b);
    case ExpressionOp::atan2: return std::atan2(a, b);
    case ExpressionOp::mod: return a - b * std::floor(a / b);
    case ExpressionOp::select: return a != a ? a : a != 0 ? b : operands[2];
  }  // clang-format on
  return a;
}

/// The same for any instruction with operands, a lookup included.
KOKKOS_INLINE_FUNCTION double execute(const Instruction& instruction, const double* operands) {
  return instruction.operation == ExpressionOp::lookup ? look_up(*instruction.rows, operands[0])
                                                       : apply(instruction.operation, operands);
}

/// `load(instruction)` gives a variable's value.
CARTWRIGHT_TAKES_HOST_FUNCTIONS
template <class Load>
KOKKOS_INLINE_FUNCTION double run_program(const Instruction* program, int length,
                                          const Load& load) {
  double stack[max_stack_depth + 1];  // a product of two formulas holds one more
  stack[0] = 0;
  double* top = stack;
  for (const Instruction* next = program; next != program + length; ++next) {
    if (next->operation == ExpressionOp::constant) {
      *top = next->constant;
    } else if (next->operation == ExpressionOp::variable) {
      *top = load(*next);
    } else {
      top -= operands_of(next->operation);
      *top = execute(*next, top);
    }
    ++top;
  }
  return stack[0];
}

}  // namespace cartwright::detail
