#pragma once

#include <mpi.h>

namespace cartwright::detail {

struct RankGroup;

/// While one lives, the ranks of a communicator may block in MPI's collective calls on it, or on
/// parts of it: none has duties left, or is inside a call that it serves, or will start one.
/// Making it is collective.
class BlockingSection {
 public:
  explicit BlockingSection(const RankGroup& ranks);
  BlockingSection(MPI_Comm comm, bool may_serve);
  BlockingSection(const BlockingSection&) = delete;
  BlockingSection& operator=(const BlockingSection&) = delete;
  ~BlockingSection() { --open_sections; }

  /// What a wait does for the servers.
  static void serve_unless_inside();

 private:
  static inline int open_sections = 0;
};

}  // namespace cartwright::detail
