#pragma once

namespace cartwright {

/// The rank that a collective's data comes from or goes to: a plain number, except on a bipartite
/// communicator. There the root's group passes `Root::local(r)` and the other `Root::remote(r)`.
class Root {
 public:
  /// Where the root is, as the calling rank sees it.
  enum class Group { unnamed, local, remote };

  /// A rank of a communicator that is not bipartite.
  constexpr Root(int rank) : rank_(rank) {}
  /// A rank of the caller's own group.
  static constexpr Root local(int rank) { return {rank, Group::local}; }
  /// A rank of the other group.
  static constexpr Root remote(int rank) { return {rank, Group::remote}; }

  /// Within its group.
  [[nodiscard]] constexpr int rank() const { return rank_; }
  /// Which of the three it was made as.
  [[nodiscard]] constexpr Group group() const { return group_; }

  /// The same rank in the same group.
  bool operator==(const Root&) const = default;

 private:
  constexpr Root(int rank, Group group) : rank_(rank), group_(group) {}

  int rank_;
  Group group_ = Group::unnamed;
};

}  // namespace cartwright
