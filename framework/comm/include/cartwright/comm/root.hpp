#pragma once

namespace cartwright {

/// The rank that a collective's data comes from or goes to: a plain number, except on a bipartite
/// communicator. There the root's group passes `Root::local(r)` and the other `Root::remote(r)`.
class Root {
 public:
  enum class Group { unnamed, local, remote };

  constexpr Root(int rank) : rank_(rank) {}
  static constexpr Root local(int rank) { return {rank, Group::local}; }
  static constexpr Root remote(int rank) { return {rank, Group::remote}; }

  [[nodiscard]] constexpr int rank() const { return rank_; }
  [[nodiscard]] constexpr Group group() const { return group_; }

  bool operator==(const Root&) const = default;

 private:
  constexpr Root(int rank, Group group) : rank_(rank), group_(group) {}

  int rank_;
  Group group_ = Group::unnamed;
};

}  // namespace cartwright
