#pragma once

// Interval arithmetic for the operations of a formula. Rounding is monotonic, so without being
// directed it still encloses what the formula's own floating-point arithmetic gives.

#include <cartwright/solvers/expression.hpp>

#include <cmath>

namespace cartwright::detail {

/// The values that a part of a formula can take.
struct ValueRange : Interval {
  bool may_be_nan = false;

  [[nodiscard]] bool is_constant() const { return low == high && !may_be_nan; }
  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
};

inline double middle(Interval of) { return of.low + of.width() / 2; }

/// Of an operation's result. Operands that it does not have are ignored.
ValueRange range_of(ExpressionOp operation, const ValueRange& a, const ValueRange& b,
                    const ValueRange& c);

/// Whether the operation may jump or have a kink within these operands.
bool may_switch(ExpressionOp operation, const ValueRange& a, const ValueRange& b);

/// For an operation that can switch: a number that changes just where it does.
double branch_of(ExpressionOp operation, double a, double b);

/// How many times the operands span the distance over which the operation is close to a polynomial
/// of low degree. Well below 1, it hides no peak.
double roughness_of(ExpressionOp operation, const ValueRange& a, const ValueRange& b,
                    const ValueRange& result);

}  // namespace cartwright::detail
