#pragma once

// Calls on one member go straight there, and calls on all take a tree, so the two kinds can pass
// each other. Each call says how many of the other kind its origin made before it.

#include "comm/group/label.hpp"

#include <deque>
#include <map>
#include <optional>

namespace cartwright::detail {

/// The calls on one member that an origin has made since its last call on all.
struct DirectCount {
  int member;
  std::uint32_t calls;
};

struct IncomingCall {
  Label label;
  Bytes arguments;
  std::uint32_t direct_calls = 0;  // of a call on all: this member's DirectCount
};

/// The calls that a member has yet to run.
class CallQueue {
 public:
  void add(IncomingCall call);

  /// Whether a call may start. One waits while another runs that was made from the same context,
  /// or if its origin has settled more often than `epoch`.
  [[nodiscard]] bool has_next(std::uint32_t epoch);

  /// After `has_next`. Calls finish in the opposite order.
  IncomingCall start_next();
  void finish();

  [[nodiscard]] std::size_t size() const { return in_order_.size(); }

 private:
  struct Origin {
    std::uint32_t group_calls = 0;
    std::uint32_t direct_calls = 0;     // since the last of those
    std::deque<IncomingCall> early[2];  // on one member, and on all
  };
  static bool admits(Origin& origin, const IncomingCall& call);

  std::map<int, Origin> origins_;
  std::deque<IncomingCall> in_order_;
  std::vector<std::pair<int, std::uint64_t>> running_;  // origins and contexts

  // So many at the front are known to be held back, until a call finishes or the epoch changes.
  std::size_t held_ = 0;
  std::uint32_t epoch_ = 0;
};

}  // namespace cartwright::detail
