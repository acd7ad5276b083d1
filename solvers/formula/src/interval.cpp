#include "interval.hpp"

#include <numbers>

namespace cartwright::detail {
namespace {

using Op = ExpressionOp;
using std::numbers::pi;

constexpr ValueRange any_number{{-HUGE_VAL, HUGE_VAL}};
constexpr ValueRange anything{{-HUGE_VAL, HUGE_VAL}, true};

ValueRange between(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? anything : ValueRange{{std::min(a, b), std::max(a, b)}};
}

ValueRange hull(const ValueRange& a, const ValueRange& b) {
  return {cartwright::hull(a, b), a.may_be_nan || b.may_be_nan};
}

ValueRange truth(bool always, bool never) { return {{always ? 1.0 : 0.0, never ? 0.0 : 1.0}}; }
bool is_true(const ValueRange& a) { return !a.holds(0); }
bool is_false(const ValueRange& a) { return a.low == 0 && a.high == 0; }

ValueRange monotonic(Op operation, Interval a) {
  return between(apply(operation, &a.low), apply(operation, &a.high));
}

/// For a function that is a number only within `domain`.
ValueRange monotonic_in(Interval domain, Op operation, const ValueRange& a) {
  const auto clamped = [&](double at) { return std::clamp(at, domain.low, domain.high); };
  ValueRange result = monotonic(operation, {clamped(a.low), clamped(a.high)});
  result.may_be_nan = a.low < domain.low || a.high > domain.high;
  return result;
}

ValueRange magnitudes(const ValueRange& a) { return {{a.distance_from_zero(), a.magnitude()}}; }

/// Whether `a` holds `at` plus a multiple of `period`.
bool passes(const ValueRange& a, double at, double period) {
  return !(at + period * std::ceil((a.low - at) / period) > a.high);
}

ValueRange wave(Op operation, const ValueRange& a, double crest) {
  if (!(a.width() < 2 * pi)) return {{-1, 1}};
  ValueRange result = monotonic(operation, a);
  if (passes(a, crest, 2 * pi)) result.high = 1;
  if (passes(a, crest + pi, 2 * pi)) result.low = -1;
  return result;
}

/// For an operation that is monotonic in each operand.
template <class Operation>
ValueRange at_corners(const ValueRange& a, const ValueRange& b, const Operation& of) {
  return hull(between(of(a.low, b.low), of(a.low, b.high)),
              between(of(a.high, b.low), of(a.high, b.high)));
}

ValueRange product(const ValueRange& a, const ValueRange& b) {
  // An infinite end stands for large numbers, which a zero cancels.
  return at_corners(a, b, [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; });
}

ValueRange quotient(const ValueRange& a, const ValueRange& b) {
  if (!b.holds(0)) return at_corners(a, b, [](double x, double y) { return x / y; });
  ValueRange result = b.low == 0 && b.high > 0 ? product(a, {{1 / b.high, HUGE_VAL}}) : any_number;
  result.may_be_nan = a.holds(0);
  return result;
}

bool is_whole(const ValueRange& a) { return a.low == a.high && a.low == std::floor(a.low); }

ValueRange power(const ValueRange& a, const ValueRange& b) {
  const auto raise = [](double x, double y) { return std::pow(x, y); };
  if (a.low >= 0) return at_corners(a, b, raise);
  if (is_whole(b)) {
    if (std::fmod(b.low, 2) == 0) return at_corners(magnitudes(a), b, raise);
    return b.low < 0 && a.holds(0) ? any_number : at_corners(a, b, raise);
  }
  if (b.low < b.high) return anything;
  return {at_corners({{0, std::max(a.high, 0.0)}}, b, raise), true};
}

bool crosses_the_cut(const ValueRange& y, const ValueRange& x) { return y.holds(0) && x.low <= 0; }

ValueRange periods(const ValueRange& a, const ValueRange& b) {
  return monotonic(Op::floor, quotient(a, b));
}

ValueRange remainder(const ValueRange& a, const ValueRange& b) {
  const ValueRange whole = periods(a, b);
  if (!whole.is_constant()) return {hull(b, {}), b.holds(0)};
  const ValueRange taken = product(b, whole);
  return between(a.low - taken.high, a.high - taken.low);
}

/// As if no operand could be NaN.
ValueRange range_of_numbers(Op operation, const ValueRange& a, const ValueRange& b) {
  switch (operation) {  // clang-format off
    case Op::logical_not: return truth(is_false(a), is_true(a));
    case Op::sin: return wave(operation, a, pi / 2);
    case Op::cos: return wave(operation, a, 0);
    case Op::tan: return passes(a, pi / 2, pi) ? any_number : monotonic(operation, a);
    case Op::asin: case Op::acos: return monotonic_in({-1, 1}, operation, a);
    case Op::log: case Op::log10: case Op::sqrt: return monotonic_in({0, HUGE_VAL}, operation, a);
    case Op::cosh: case Op::abs: case Op::square: return monotonic(operation, magnitudes(a));
    case Op::add: return between(a.low + b.low, a.high + b.high);
    case Op::subtract: return between(a.low - b.high, a.high - b.low);
    case Op::multiply: return product(a, b);
    case Op::divide: return quotient(a, b);
    case Op::power: return power(a, b);
    case Op::less: return truth(a.high < b.low, a.low >= b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case Op::greater: return range_of_numbers(Op::less, b, a);
    case Op::greater_equal: return range_of_numbers(Op::less_equal, b, a);
    case Op::equal: return truth(a.high <= b.low && a.low >= b.high, a.high < b.low || a.low > b.high);
    case Op::not_equal: return range_of_numbers(Op::logical_not, range_of_numbers(Op::equal, a, b), b);
    case Op::logical_and: return truth(is_true(a) && is_true(b), is_false(a) || is_false(b));
    case Op::logical_or: return truth(is_true(a) || is_true(b), is_false(a) && is_false(b));
    case Op::min: return between(std::min(a.low, b.low), std::min(a.high, b.high));
    case Op::max: return between(std::max(a.low, b.low), std::max(a.high, b.high));
    case Op::mod: return remainder(a, b);
    case Op::atan2:
      if (crosses_the_cut(a, b)) return {{-pi, pi}};
      return at_corners(a, b, [](double y, double x) { return std::atan2(y, x); });
    default: return monotonic(operation, a);
  }  // clang-format on
}

/// Of an operation that is singular where `a` is zero.
double nearness_to_zero(const ValueRange& a) {
  return a.low == a.high ? 0 : 2 * a.width() / a.distance_from_zero();
}

}  // namespace

ValueRange range_of(Op operation, const ValueRange& a, const ValueRange& b, const ValueRange& c) {
  if (operation == Op::select) {
    ValueRange result = is_true(a) ? b : is_false(a) ? c : hull(b, c);
    result.may_be_nan |= a.may_be_nan;
    return result;
  }
  ValueRange result = range_of_numbers(operation, a, b);
  const bool ignores_b = operands_of(operation) == 1 ||
                         (operation == Op::logical_and && is_false(a)) ||
                         (operation == Op::logical_or && is_true(a));
  result.may_be_nan |= a.may_be_nan || (b.may_be_nan && !ignores_b);
  return result;
}

// Equality and the logical operations are left out: they change on a region only where one of their
// operands has switched.
bool may_switch(Op operation, const ValueRange& a, const ValueRange& b) {
  switch (operation) {  // clang-format off
    case Op::abs: return a.low < 0 && a.high > 0;
    case Op::min: case Op::max: return a.low < b.high && b.low < a.high;
    case Op::mod: return !periods(a, b).is_constant();
    case Op::floor: case Op::ceil: case Op::sign:
    case Op::less: case Op::less_equal: case Op::greater: case Op::greater_equal:
      return a.may_be_nan || b.may_be_nan || !range_of_numbers(operation, a, b).is_constant();
    default: return false;
  }  // clang-format on
}

double branch_of(Op operation, double a, double b) {
  const double operands[] = {operation == Op::mod ? a / b : a, operation == Op::abs ? 0 : b, 0};
  const bool has_kink = operation == Op::abs || operation == Op::min || operation == Op::max;
  const double branch = apply(operation == Op::mod ? Op::floor
                              : has_kink           ? Op::less
                                                   : operation,
                              operands);
  return std::isnan(branch) ? HUGE_VAL : branch;
}

double roughness_of(Op operation, const ValueRange& a, const ValueRange& b,
                    const ValueRange& result) {
  constexpr double highest_plain_power = 5;
  constexpr double of_a_polynomial = 0.4;  // it needs more of Gauss's points, but no halving
  switch (operation) {  // clang-format off
    case Op::sin: case Op::cos: case Op::exp: case Op::sinh: case Op::cosh: return a.width();
    case Op::tanh: case Op::erf: return 2 * a.width();
    case Op::erfc: return 2 * a.width() * std::max(1.0, a.low);
    case Op::atan: return 2 * a.width() / std::max(1.0, a.distance_from_zero());
    case Op::tan: return 2 * a.width() * std::max(1.0, result.magnitude());
    case Op::asin: case Op::acos: return 2 * a.width() / std::max(0.0, 1 - a.magnitude());
    case Op::log: case Op::log10: case Op::sqrt: return nearness_to_zero(a);
    case Op::divide: return nearness_to_zero(b);
    case Op::atan2: return 4 * result.width();
    case Op::power:
      if (is_whole(b) && b.low >= 0 && b.low <= highest_plain_power) return std::fmin(b.low * a.width() / a.magnitude(), of_a_polynomial);
      return std::max(nearness_to_zero(a), std::log(result.magnitude() / result.distance_from_zero()));
    default: return 0;
  }                                        // clang-format on
}

}  // namespace cartwright::detail
