#pragma once

#include <cartwright/detail/group_calls.hpp>

#include <optional>
#include <string>

namespace cartwright::detail {

struct MemberFailure {
  int member = 0;
  std::string message = {};

  /// Of the exception that is being handled.
  static MemberFailure current(int member);

  [[nodiscard]] std::exception_ptr exception() const;
};

/// What some members have given for one call. A tree that follows the machine need not have ranges
/// of ranks as its subtrees, so results that must stay in order are kept as a value for each run.
class Tally {
 public:
  /// Of a member whose result is not wanted.
  Tally() = default;
  Tally(int member, Bytes value, FunctionId combiner);
  explicit Tally(MemberFailure failure) : failure_(std::move(failure)) {}

  static Tally read(std::span<const std::byte> message);
  [[nodiscard]] Bytes message() const;

  void add(Tally other);

  /// Combines what can be. A failure in that is put down to `self`.
  void fold(int self);

  /// Of all members, once folded.
  [[nodiscard]] Outcome outcome() &&;

 private:
  struct Run {
    int first;
    int end;
    FunctionId combiner;
    Bytes value;
  };

  std::optional<MemberFailure> failure_;
  std::vector<Run> runs_;
};

}  // namespace cartwright::detail
