#pragma once

// Reductions whose result does not depend on the order of their terms.

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/comm/op.hpp>

#include <Kokkos_Core.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

namespace cartwright::detail {

struct FloatingSum {
  using Term = double;
  ExactSum sum;

  KOKKOS_FORCEINLINE_FUNCTION static Term term(double value) { return value; }
  KOKKOS_INLINE_FUNCTION void add(Term value) { sum.add(value); }
  KOKKOS_INLINE_FUNCTION void merge(const FloatingSum& other) { sum.add(other.sum); }
  void consume(std::span<Term> terms) { sum.consume(terms); }
  [[nodiscard]] double result(const Communicator& comm) const {
    return comm.allreduce(sum, op::sum).value();
  }
};

/// Several sums from one pass.
template <std::size_t N>
struct FloatingSums {
  using Term = double;
  using Terms = Kokkos::Array<double, N>;
  ExactSum parts[N];

  KOKKOS_FORCEINLINE_FUNCTION static Terms term(const Terms& values) { return values; }
  KOKKOS_INLINE_FUNCTION void add(const Terms& values) {
    for (std::size_t i = 0; i < N; ++i) parts[i].add(values[i]);
  }
  KOKKOS_INLINE_FUNCTION void merge(const FloatingSums& other) {
    for (std::size_t i = 0; i < N; ++i) parts[i].add(other.parts[i]);
  }
  [[nodiscard]] Terms result(const Communicator& comm) const {
    Terms sums{};
    for (std::size_t i = 0; i < N; ++i) sums[i] = comm.allreduce(parts[i], op::sum).value();
    return sums;
  }
};

/// Every other reduction, as one on 64-bit integers. For min and max these are keys that sort as
/// the values do, with NaN beyond them all.
template <OpCode Code, class Value>
struct IntegerFold {
  using Term = std::int64_t;
  static constexpr Term lowest = std::numeric_limits<Term>::min();
  static constexpr Term highest = std::numeric_limits<Term>::max();
  static constexpr bool is_logical = Code == OpCode::logical_and || Code == OpCode::logical_or;
  static constexpr OpCode fold = Code == OpCode::logical_and  ? OpCode::min
                                 : Code == OpCode::logical_or ? OpCode::max
                                                              : Code;
  static constexpr Term identity = fold == OpCode::min ? highest : fold == OpCode::max ? lowest : 0;
  static constexpr Term unsigned_bias =
      std::is_unsigned_v<Value> && Code != OpCode::sum ? lowest : 0;

  Term total = identity;

  KOKKOS_FORCEINLINE_FUNCTION static Term term(Value value) {
    if constexpr (is_logical) {
      return value != 0 ? 1 : 0;
    } else if constexpr (std::is_floating_point_v<Value>) {
      const double wide = value;
      Term bits = 0;
      memcpy(&bits, &wide, sizeof bits);
      return wide != wide ? ~identity : bits < 0 ? bits ^ highest : bits;
    } else {
      return static_cast<Term>(value) ^ unsigned_bias;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Term combine(Term a, Term b) {
    if constexpr (fold == OpCode::sum) {  // wraps instead of overflowing
      return static_cast<Term>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    } else {
      return (fold == OpCode::min ? b < a : b > a) ? b : a;
    }
  }

  KOKKOS_INLINE_FUNCTION void add(Term value) { total = combine(total, value); }
  KOKKOS_INLINE_FUNCTION void merge(const IntegerFold& other) { add(other.total); }
  void consume(std::span<Term> terms) {
    Term folded = total;
    for (const Term value : terms) folded = combine(folded, value);
    total = folded;
  }

  [[nodiscard]] auto result(const Communicator& comm) const {
    const Term all = comm.allreduce(total, BuiltinOp<fold>{});
    if constexpr (is_logical) {
      return all > 0;
    } else if constexpr (Code == OpCode::sum) {
      return static_cast<std::conditional_t<std::is_unsigned_v<Value> && sizeof(Value) == 8,
                                            std::uint64_t, std::int64_t>>(all);
    } else if constexpr (std::is_floating_point_v<Value>) {
      return static_cast<Value>(std::bit_cast<double>(all < 0 ? all ^ highest : all));
    } else {
      return static_cast<Value>(all ^ unsigned_bias);
    }
  }
};

template <OpCode Code, class Value>
concept CellReduction = Arithmetic<Value> && sizeof(Value) <= 8 && Code != OpCode::product &&
                        Code <= OpCode::logical_or;

template <OpCode Code, class Value>
struct AccumulatorFor {};

template <OpCode Code, class Value>
  requires CellReduction<Code, Value>
struct AccumulatorFor<Code, Value>
    : std::conditional<Code == OpCode::sum && std::is_floating_point_v<Value>, FloatingSum,
                       IntegerFold<Code, Value>> {};

template <std::size_t N>
struct AccumulatorFor<OpCode::sum, Kokkos::Array<double, N>> : std::type_identity<FloatingSums<N>> {
};

template <OpCode Code, class Value>
using Accumulator = typename AccumulatorFor<Code, Value>::type;

}  // namespace cartwright::detail
