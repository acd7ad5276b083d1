#include "call_queue.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

std::pair<int, std::uint64_t> context_of(const Label& label) {
  return {label.origin, label.context};
}

}  // namespace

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

bool CallQueue::may_start(const Label& label, std::uint32_t epoch) const {
  return label.epoch != epoch + 1 && std::ranges::count(running_, context_of(label)) == 0;
}

std::optional<std::size_t> CallQueue::first(std::uint32_t epoch) {
  if (std::exchange(epoch_, epoch) != epoch) held_ = 0;
  for (; held_ < in_order_.size(); ++held_) {
    if (may_start(in_order_[held_].label, epoch)) return held_;
  }
  return std::nullopt;
}

std::optional<std::size_t> CallQueue::first_awaited(std::uint32_t epoch) const {
  for (auto call = in_order_.begin(); call != in_order_.end(); ++call) {
    if (call->label.use == ResultUse::discarded || !may_start(call->label, epoch)) continue;
    const auto is_alike = [&](const IncomingCall& other) {
      return context_of(other.label) == context_of(call->label);
    };
    if (std::none_of(in_order_.begin(), call, is_alike)) return call - in_order_.begin();
  }
  return std::nullopt;
}

IncomingCall CallQueue::start(std::size_t place) {
  IncomingCall call = std::move(in_order_[place]);
  place == 0 ? in_order_.pop_front()
             : void(in_order_.erase(in_order_.begin() + static_cast<std::ptrdiff_t>(place)));
  running_.push_back(context_of(call.label));
  return call;
}

void CallQueue::finish() {
  running_.pop_back();
  held_ = 0;
}

}  // namespace cartwright::detail
