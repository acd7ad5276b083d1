#pragma once

// Reductions whose result does not depend on the order of their terms. On a CPU an accumulator
// consumes rows of terms. On a GPU each thread has an `InRegisters`, which it moves to shared
// words.

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/comm/op.hpp>
#include <cartwright/detail/flat_loops.hpp>

#include <Kokkos_Core.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

namespace cartwright::detail {

struct FloatingSum {
  using Term = double;
  static constexpr int words = ExactSum::word_count;
  static constexpr OpCode fold = OpCode::sum;
  static constexpr std::int64_t identity = 0;

  ExactSum sum;

  /// Each part takes the rounding errors of the one before (Knuth's two-sum). What is still left,
  /// as it seldom is, goes to the words.
  struct InRegisters {
    double parts[3] = {};

    KOKKOS_FORCEINLINE_FUNCTION void add(double term, std::int64_t* shared) {
      if (std::fabs(term) < 0x1p990) {  // no thread's sum overflows
        for (double& part : parts) {
          const double rounded = part + term;
          const double taken = rounded - part;
          term = (part - (rounded - taken)) + (term - taken);
          part = rounded;
        }
      }
      spill(term, shared);
    }
    KOKKOS_FORCEINLINE_FUNCTION void move_to(std::int64_t* shared) const {
      for (const double part : parts) spill(part, shared);
    }
    KOKKOS_INLINE_FUNCTION static void spill(double term, std::int64_t* shared) {
      if (term == 0) return;
      ExactSum::spread(term, [shared](unsigned word, std::int64_t part) {
        if (part != 0) Kokkos::atomic_add(shared + word, part);
      });
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static Term term(double value) { return value; }
  void add(Term value) { sum.add(value); }
  void merge(const FloatingSum& other) { sum.add(other.sum); }
  void merge_words(const std::int64_t* shared) { sum.add_words(shared); }
  void consume(std::span<Term> terms) { sum.consume(terms); }
  [[nodiscard]] double result(const Communicator& comm) const {
    return comm.allreduce(sum, op::sum).value();
  }
};

/// Several reductions from one pass.
template <class Part, std::size_t N>
struct Several {
  using Term = typename Part::Term;
  using Terms = Kokkos::Array<Term, N>;
  static constexpr int words = N * Part::words;
  static constexpr OpCode fold = Part::fold;
  static constexpr std::int64_t identity = Part::identity;

  Part parts[N];

  struct InRegisters {
    typename Part::InRegisters parts[N];

    KOKKOS_FORCEINLINE_FUNCTION void add(const Terms& terms, std::int64_t* shared) {
      for (std::size_t i = 0; i < N; ++i) parts[i].add(terms[i], shared + i * Part::words);
    }
    KOKKOS_FORCEINLINE_FUNCTION void move_to(std::int64_t* shared) const {
      for (std::size_t i = 0; i < N; ++i) parts[i].move_to(shared + i * Part::words);
    }
  };

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION static Terms term(const Values& values) {
    return each_term(values, std::make_index_sequence<N>{});
  }
  template <class Values, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION static Terms each_term(const Values& values,
                                                     std::index_sequence<I...> /*parts*/) {
    return {Part::term(values[I])...};
  }
  void add(const Terms& terms) {
    for (std::size_t i = 0; i < N; ++i) parts[i].add(terms[i]);
  }
  void merge(const Several& other) {
    for (std::size_t i = 0; i < N; ++i) parts[i].merge(other.parts[i]);
  }
  void merge_words(const std::int64_t* shared) {
    for (std::size_t i = 0; i < N; ++i) parts[i].merge_words(shared + i * Part::words);
  }
  [[nodiscard]] auto result(const Communicator& comm) const {
    Kokkos::Array<decltype(parts[0].result(comm)), N> results{};
    for (std::size_t i = 0; i < N; ++i) results[i] = parts[i].result(comm);
    return results;
  }
};

struct ComplexSum : Several<FloatingSum, 2> {
  KOKKOS_FORCEINLINE_FUNCTION static Terms term(const Kokkos::complex<double>& value) {
    return {value.real(), value.imag()};
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): loops know the exact type
  [[nodiscard]] Kokkos::complex<double> result(const Communicator& comm) const {
    const Terms sums = Several::result(comm);
    return {sums[0], sums[1]};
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
  static constexpr int words = 1;

  Term total = identity;

  struct InRegisters {
    Term total = identity;

    KOKKOS_FORCEINLINE_FUNCTION void add(Term term, const std::int64_t* /*shared*/) {
      total = fold_words(fold, total, term);
    }
    KOKKOS_FORCEINLINE_FUNCTION void move_to(std::int64_t* shared) const {
      if constexpr (fold == OpCode::min) Kokkos::atomic_fetch_min(shared, total);
      if constexpr (fold == OpCode::max) Kokkos::atomic_fetch_max(shared, total);
      if constexpr (fold == OpCode::sum)  // which may wrap
        Kokkos::atomic_add(reinterpret_cast<std::uint64_t*>(shared), std::uint64_t(total));
    }
  };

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

  void add(Term value) { total = fold_words(fold, total, value); }
  void merge(const IntegerFold& other) { add(other.total); }
  void merge_words(const std::int64_t* shared) { add(*shared); }
  void consume(std::span<Term> terms) {
    Term folded = total;
    for (const Term value : terms) folded = fold_words(fold, folded, value);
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

template <OpCode Code, class Value, std::size_t N>
  requires CellReduction<Code, Value>
struct AccumulatorFor<Code, Kokkos::Array<Value, N>>
    : std::type_identity<Several<typename AccumulatorFor<Code, Value>::type, N>> {};

template <class Real>
struct AccumulatorFor<OpCode::sum, Kokkos::complex<Real>> : std::type_identity<ComplexSum> {};

template <OpCode Code, class Value>
using Accumulator = typename AccumulatorFor<Code, Value>::type;

}  // namespace cartwright::detail
