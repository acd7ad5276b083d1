#pragma once

#include <cartwright/comm/op.hpp>
#include <cartwright/detail/data.hpp>
#include <cartwright/detail/scalar.hpp>

#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>

namespace cartwright::detail {

template <OpCode Code, ReducibleBy<Code> T>
T apply_op(BuiltinOp<Code> /*op*/, const T& a, const T& b) {
  // Integers wrap, as they do in MPI, where C++ would overflow.
  using Wide = std::conditional_t<std::integral<T>, std::uint64_t, T>;
  if constexpr (Code == OpCode::sum) return static_cast<T>(Wide(a) + Wide(b));
  if constexpr (Code == OpCode::product) return static_cast<T>(Wide(Wide(a) * Wide(b)));
  if constexpr (Code == OpCode::min) return b < a ? b : a;
  if constexpr (Code == OpCode::max) return a < b ? b : a;
  if constexpr (Code == OpCode::logical_and) return static_cast<T>(a && b);
  if constexpr (Code == OpCode::logical_or) return static_cast<T>(a || b);
  if constexpr (Code == OpCode::bit_and) return static_cast<T>(a & b);
  if constexpr (Code == OpCode::bit_or) return static_cast<T>(a | b);
  if constexpr (Code == OpCode::bit_xor) return static_cast<T>(a ^ b);
}

template <class T, class Function>
  requires std::is_invocable_r_v<T, const Function&, const T&, const T&>
T apply_op(const Function& function, const T& a, const T& b) {
  return function(a, b);
}

template <class T, class Function>
  requires std::is_invocable_r_v<T, const Function&, const T&, const T&>
T apply_op(const CommutativeOp<Function>& op, const T& a, const T& b) {
  return op.function(a, b);
}

template <class T, OpCode Code>
T identity_of(BuiltinOp<Code> /*op*/) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Code == OpCode::min) {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  } else if constexpr (Code == OpCode::max) {
    return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  } else if constexpr (Code == OpCode::bit_and) {
    return static_cast<T>(-1);
  } else {
    return static_cast<T>(Code == OpCode::product || Code == OpCode::logical_and ? 1 : 0);
  }
}

template <class Op>
inline constexpr std::optional<OpCode> code_of;
template <OpCode Code>
inline constexpr std::optional<OpCode> code_of<BuiltinOp<Code>> = Code;

template <class Op>
inline constexpr bool is_commutative = code_of<Op>.has_value();
template <class Function>
inline constexpr bool is_commutative<CommutativeOp<Function>> = true;

template <class Op, class T>
concept OpOn = requires(const Op& op, const T& value) { detail::apply_op(op, value, value); };

/// An operator that reduces the elements of `Send` into those of `Receive`.
template <class Op, class Send, class Receive>
concept OpBetween =
    ReadableData<Send> && WritableData<Receive> &&
    std::same_as<const Element<Send>, const Element<Receive>> && OpOn<Op, Element<Receive>>;

/// An operator on elements of one type, without the types.
struct ReductionKind {
  std::size_t element_bytes;
  bool commutative;
  std::optional<OpCode> code;  // of a built-in operator on an arithmetic type, which MPI has too
  ScalarType scalar;

  /// right = left (op) right, as MPI's user functions do it.
  void (*combine)(const void* op, const std::byte* left, std::byte* right, std::size_t bytes);
  void (*fill_with_identity)(std::byte* data, std::size_t bytes);  // null for a function
  std::shared_ptr<const void> (*copy)(const void* op);
};

template <class T, class Op>
void combine_elements(const void* op, const std::byte* left, std::byte* right, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(T)) {
    // Copies, since nothing aligns the temporary buffers for T.
    alignas(T) std::byte a[sizeof(T)];
    alignas(T) std::byte b[sizeof(T)];
    std::memcpy(a, left + at, sizeof(T));
    std::memcpy(b, right + at, sizeof(T));
    const T result = detail::apply_op(*static_cast<const Op*>(op), *reinterpret_cast<const T*>(a),
                                      *reinterpret_cast<const T*>(b));
    std::memcpy(right + at, &result, sizeof(T));
  }
}

template <class T, class Op>
inline constexpr ReductionKind reduction_kind = [] {
  ReductionKind kind{.element_bytes = sizeof(T),
                     .commutative = is_commutative<Op>,
                     .code = {},
                     .scalar = {},
                     .combine = combine_elements<T, Op>,
                     .fill_with_identity = nullptr,
                     .copy = [](const void* op) -> std::shared_ptr<const void> {
                       return std::make_shared<Op>(*static_cast<const Op*>(op));
                     }};
  if constexpr (code_of<Op>.has_value()) {
    kind.fill_with_identity = [](std::byte* data, std::size_t bytes) {
      const T value = identity_of<T>(Op{});
      for (std::size_t at = 0; at < bytes; at += sizeof(T))
        std::memcpy(data + at, &value, sizeof(T));
    };
    if constexpr (Arithmetic<T>) {
      kind.code = code_of<Op>;
      kind.scalar = scalar_type<T>;
    }
  }
  return kind;
}();

/// The operator of one call; `kind` is null if it has none.
struct Reduction {
  const ReductionKind* kind = nullptr;
  const void* op = nullptr;

  void combine(const std::byte* left, std::byte* right, std::size_t bytes) const {
    kind->combine(op, left, right, bytes);
  }
};

}  // namespace cartwright::detail
