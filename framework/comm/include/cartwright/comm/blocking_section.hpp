#pragma once

#include <cartwright/comm/communicator.hpp>

namespace cartwright {

/// While one lives, the ranks may block in plain MPI collectives, or in a library that makes them,
/// such as HDF5. No rank then has blocks to pass on for others, or runs a method of a Group.
class BlockingSection {
 public:
  /// Waits until that holds for all ranks of `comm.base()`. Collective over those.
  explicit BlockingSection(const Communicator& comm);
  /// The same for the ranks of `comm`. With `may_serve`, some may be running a Group's methods.
  BlockingSection(MPI_Comm comm, bool may_serve);
  BlockingSection(const BlockingSection&) = delete;
  BlockingSection& operator=(const BlockingSection&) = delete;
  /// Local.
  ~BlockingSection();

  /// The ranks, for collectives and files. It has no topology, which some MPI libraries mishandle.
  [[nodiscard]] MPI_Comm handle() const { return comm_; }

 private:
  MPI_Comm comm_;
};

}  // namespace cartwright
