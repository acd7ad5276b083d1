#pragma once

#include <cartwright/detail/group_calls.hpp>

namespace cartwright::detail {

/// Ends every message of a group, so that it comes off without moving the rest.
struct Label {
  enum class Kind : std::uint8_t {
    call,
    value,         ///< the result of a call on one member
    failure,       ///< the message of an exception in its place
    lost_failure,  ///< the same for a call that no one waits for
    tally,         ///< the results of a subtree, on their way up
    verdict,       ///< the result of a reduction that all members make, on its way down
  };

  /// Stands for the origin of a reduction that all members make.
  static constexpr int all_members = -1;

  Kind kind = Kind::call;
  Invocation invocation = Invocation::one;
  ResultUse use = ResultUse::returned;
  std::uint8_t unused = 0;
  int origin = 0;
  int member = 0;                   // whose result is wanted, or who failed
  std::uint32_t epoch = 0;          // how often the origin had settled
  std::uint32_t group_calls = 0;    // that the origin made before
  std::uint32_t direct_counts = 0;  // entries that come before the label; see CallQueue
  std::uint64_t ticket = 0;         // the origin's number for the call
  std::uint64_t context = 0;        // the run of a method from which it was made, or 0
  FunctionId method = 0;
  FunctionId combiner = 0;
};

inline Bytes labelled(Bytes body, const Label& label) {
  body.append(&label, sizeof label);
  return body;
}

}  // namespace cartwright::detail
