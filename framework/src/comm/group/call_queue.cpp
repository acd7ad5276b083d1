#include "comm/group/call_queue.hpp"

#include <algorithm>

namespace cartwright::detail {

bool CallQueue::admits(Origin& origin, const IncomingCall& call) {
  if (call.label.group_calls != origin.group_calls) return false;
  if (call.label.invocation == Invocation::one) {
    ++origin.direct_calls;
    return true;
  }
  if (call.direct_calls != origin.direct_calls) return false;
  ++origin.group_calls;
  origin.direct_calls = 0;
  return true;
}

void CallQueue::add(IncomingCall call) {
  Origin& origin = origins_[call.label.origin];
  if (!admits(origin, call))
    return origin.early[call.label.invocation == Invocation::one ? 0 : 1].push_back(
        std::move(call));
  in_order_.push_back(std::move(call));
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    for (std::deque<IncomingCall>& early : origin.early) {
      for (; !early.empty() && admits(origin, early.front()); has_moved = true) {
        in_order_.push_back(std::move(early.front()));
        early.pop_front();
      }
    }
  }
}

bool CallQueue::has_next(std::uint32_t epoch) {
  if (std::exchange(epoch_, epoch) != epoch) held_ = 0;
  for (; held_ < in_order_.size(); ++held_) {
    const Label& label = in_order_[held_].label;
    if (label.epoch != epoch + 1 &&
        std::ranges::count(running_, std::pair(label.origin, label.context)) == 0) {
      return true;
    }
  }
  return false;
}

IncomingCall CallQueue::start_next() {
  const auto next = in_order_.begin() + static_cast<std::ptrdiff_t>(held_);
  IncomingCall call = std::move(*next);
  held_ == 0 ? in_order_.pop_front() : void(in_order_.erase(next));
  running_.emplace_back(call.label.origin, call.label.context);
  return call;
}

void CallQueue::finish() {
  running_.pop_back();
  held_ = 0;
}

}  // namespace cartwright::detail
