#pragma once

#include <cartwright/comm/member_error.hpp>
#include <cartwright/detail/archive.hpp>
#include <cartwright/detail/group_calls.hpp>

namespace cartwright {

/// The result of a call on a group, which may be yet to come. Copies share it, and it may outlive
/// the group.
template <class T>
class [[nodiscard]] Future {
 public:
  /// Of no call. It is ready, and has no value.
  Future() = default;
  /// For the library.
  explicit Future(std::shared_ptr<const detail::Outcome> outcome) : outcome_(std::move(outcome)) {}

  /// Serves a little; true when `get` would not wait.
  [[nodiscard]] bool test() const { return !outcome_ || detail::poll(*outcome_); }

  /// Serves until the result is there. Throws a MemberError if the method threw.
  T get() const {
    if (outcome_) detail::await(*outcome_);
    if constexpr (!std::is_void_v<T>) {
      if (!outcome_) throw std::logic_error("the future is empty");
      return detail::unpacked<T>(outcome_->value.span());
    }
  }

 private:
  std::shared_ptr<const detail::Outcome> outcome_;  // null if the result is discarded
};

}  // namespace cartwright
