#pragma once

// Calls on one member go straight there, and calls on all take a tree, so the two kinds can pass
// each other. Each call says how many of the other kind its origin made before it.

#include "label.hpp"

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

  /// The place of the first call that may start. One waits while another runs that was made from
  /// the same context, or if its origin has settled more often than `epoch`.
  [[nodiscard]] std::optional<std::size_t> first(std::uint32_t epoch);

  /// The same among those whose result is awaited, and that pass none from their own context.
  [[nodiscard]] std::optional<std::size_t> first_awaited(std::uint32_t epoch) const;

  // Calls finish in the opposite order.
  IncomingCall start(std::size_t place);
  void finish();

  [[nodiscard]] std::size_t size() const { return in_order_.size(); }
  [[nodiscard]] std::size_t depth() const { return running_.size(); }

 private:
  struct Origin {
    std::uint32_t group_calls = 0;
    std::uint32_t direct_calls = 0;     // since the last of those
    std::deque<IncomingCall> early[2];  // on one member, and on all
  };
  static bool admits(Origin& origin, const IncomingCall& call);
  [[nodiscard]] bool may_start(const Label& label, std::uint32_t epoch) const;

  std::map<int, Origin> origins_;
  std::deque<IncomingCall> in_order_;
  std::vector<std::pair<int, std::uint64_t>> running_;  // origins and contexts

  // So many at the front are known to be held back, until a call finishes or the epoch changes.
  std::size_t held_ = 0;
  std::uint32_t epoch_ = 0;
};

}  // namespace cartwright::detail
