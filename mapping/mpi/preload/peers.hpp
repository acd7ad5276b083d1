#pragma once

#include <mpi.h>

#include <atomic>
#include <vector>

namespace cartwright::preload {

/// Whom a communicator's ranks stand for. It lives in an attribute, as long as the communicator.
class Peers {
 public:
  static Peers& of(MPI_Comm comm);

  /// The number of ranks that a message may go to.
  [[nodiscard]] int size() const { return static_cast<int>(world_ranks_.size()); }

  /// The rank in MPI_COMM_WORLD, or MPI_UNDEFINED for MPI_PROC_NULL and for another job's process.
  int world_rank(int rank);

  /// Whom a neighborhood collective sends to, in the order of its buffers.
  [[nodiscard]] const std::vector<int>& destinations() const { return destinations_; }

 private:
  explicit Peers(MPI_Comm comm);

  MPI_Comm comm_;
  bool is_inter_;
  std::vector<std::atomic<int>> world_ranks_;  // found when first needed: each may take a search
  std::vector<int> destinations_;
};

}  // namespace cartwright::preload
