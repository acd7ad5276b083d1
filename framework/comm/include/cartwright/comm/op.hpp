#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace cartwright {
namespace detail {

enum class OpCode { sum, product, min, max, logical_and, logical_or, bit_and, bit_or, bit_xor };

template <OpCode Code>
struct BuiltinOp {};

template <class Function>
struct CommutativeOp {
  Function function;
};

}  // namespace detail

/// The operators of reductions. Collectives also take any associative function of two elements,
/// which they apply in rank order.
namespace op {
/// a + b. Integers wrap around.
inline constexpr detail::BuiltinOp<detail::OpCode::sum> sum;
/// a * b. Integers wrap around.
inline constexpr detail::BuiltinOp<detail::OpCode::product> product;
/// The lesser of two integers or reals.
inline constexpr detail::BuiltinOp<detail::OpCode::min> min;
/// The greater of two integers or reals.
inline constexpr detail::BuiltinOp<detail::OpCode::max> max;
/// a && b, for integers and bool.
inline constexpr detail::BuiltinOp<detail::OpCode::logical_and> logical_and;
/// a || b, for integers and bool.
inline constexpr detail::BuiltinOp<detail::OpCode::logical_or> logical_or;
/// a & b, for integers.
inline constexpr detail::BuiltinOp<detail::OpCode::bit_and> bit_and;
/// a | b, for integers.
inline constexpr detail::BuiltinOp<detail::OpCode::bit_or> bit_or;
/// a ^ b, for integers.
inline constexpr detail::BuiltinOp<detail::OpCode::bit_xor> bit_xor;

/// Promises that `function(a, b)` equals `function(b, a)`. Graphs take no other functions.
template <class Function>
constexpr detail::CommutativeOp<Function> commutative(Function function) {
  return {std::move(function)};
}
}  // namespace op

namespace detail {

/// The standard library's, or Kokkos's.
template <class T>
concept ComplexNumber = std::is_class_v<T> && requires(T a) {
  a.imag();
  a = a + a * a;
};

/// Logical and bitwise operators take integers only, and a bool cannot hold a sum.
template <class T, OpCode Code>
concept ReducibleBy = (std::integral<T> && !(std::same_as<T, bool> && Code == OpCode::sum)) ||
                      (std::floating_point<T> && Code <= OpCode::max) ||
                      (ComplexNumber<T> && Code <= OpCode::product);

}  // namespace detail
}  // namespace cartwright
