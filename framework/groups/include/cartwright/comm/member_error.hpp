#pragma once

#include <stdexcept>
#include <string>

namespace cartwright {

/// What the caller gets for an exception in a member of a group. It is no `Error`, since the other
/// ranks know nothing of it.
class MemberError : public std::runtime_error {
 public:
  /// For what the member `rank` threw.
  MemberError(int rank, const std::string& message)
      : runtime_error("member " + std::to_string(rank) + " of a group: " + message), rank_(rank) {}

  /// In the group. If several members failed, the lowest.
  [[nodiscard]] int rank() const { return rank_; }

 private:
  int rank_;
};

}  // namespace cartwright
