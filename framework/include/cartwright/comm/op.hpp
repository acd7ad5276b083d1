#pragma once

#include <concepts>

namespace cartwright {
namespace detail {

enum class OpCode { sum, product, min, max, logical_and, logical_or, bit_and, bit_or };

template <OpCode Code>
struct BuiltinOp {};

}  // namespace detail

/// The operators of reductions.
namespace op {
inline constexpr detail::BuiltinOp<detail::OpCode::sum> sum;
inline constexpr detail::BuiltinOp<detail::OpCode::product> product;
inline constexpr detail::BuiltinOp<detail::OpCode::min> min;
inline constexpr detail::BuiltinOp<detail::OpCode::max> max;
inline constexpr detail::BuiltinOp<detail::OpCode::logical_and> logical_and;
inline constexpr detail::BuiltinOp<detail::OpCode::logical_or> logical_or;
inline constexpr detail::BuiltinOp<detail::OpCode::bit_and> bit_and;
inline constexpr detail::BuiltinOp<detail::OpCode::bit_or> bit_or;
}  // namespace op

namespace detail {

/// Logical and bitwise operators take integers only, and a bool cannot hold a sum.
template <class T, OpCode Code>
concept ReducibleBy = (std::integral<T> && !(std::same_as<T, bool> && Code == OpCode::sum)) ||
                      (std::floating_point<T> && Code <= OpCode::max);

}  // namespace detail
}  // namespace cartwright
