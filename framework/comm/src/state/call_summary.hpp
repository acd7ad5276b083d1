#pragma once

#include <cartwright/detail/collective.hpp>
#include <cartwright/detail/comm_state.hpp>
#include <cartwright/detail/reduction.hpp>

#include <compare>
#include <cstdint>
#include <string>

namespace cartwright::detail {

enum class Form { blocking, non_blocking, persistent };

/// What a collective call is, if it is no Collective.
enum class Errand {
  none,
  fail_together,
  make_bipartite,
  make_graph,
  sparse_exchange,
  end_of_program
};

struct OperatorSummary {
  static constexpr int function = -1;
  static constexpr int commutative_function = -2;

  static OperatorSummary of(const ReductionKind& kind) {
    const int other = kind.commutative ? commutative_function : function;
    return {kind.element_bytes, kind.code ? static_cast<int>(*kind.code) : other, kind.scalar.kind};
  }

  auto operator<=>(const OperatorSummary&) const = default;

  std::size_t element_bytes = 0;  // 0 without an operator
  int code = 0;                   // an OpCode, or one of the above
  ScalarType::Kind numbers = {};
};

/// What all ranks must give alike in a collective call.
struct CallSummary {
  auto operator<=>(const CallSummary&) const = default;

  /// A weighted sum, of which the compiler works out most: it is on the way of every call.
  [[nodiscard]] std::uint64_t digest() const {
    const auto at = [](unsigned bit, auto value) {
      return static_cast<std::uint64_t>(value) << bit;
    };
    const std::uint64_t call = at(0, collective) + at(5, errand) + at(8, form) + at(10, algorithm) +
                               at(14, is_checked) + at(15, has_mailboxes) + at(16, forwards);
    return call + at(17, op.code) + at(21, op.numbers) + at(23, op.element_bytes) + at(40, root) +
           block_bytes * 0x9e3779b97f4a7c15U;
  }

  Collective collective = {};
  std::size_t block_bytes = 0;  // if the blocks of all ranks have one size
  int root = no_rank;
  OperatorSummary op = {};
  Errand errand = Errand::none;
  Form form = Form::blocking;
  Algorithm algorithm = Algorithm::automatic;
  bool is_checked = false;
  bool has_mailboxes = false;
  bool forwards = false;
};

std::string name_of(const CallSummary& call);

/// With its arguments, and with those options in which `other` differs.
std::string describe(const CallSummary& call, const CallSummary& other);

}  // namespace cartwright::detail
