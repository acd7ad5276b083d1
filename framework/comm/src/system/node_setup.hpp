#pragma once

// How the ranks of a node share its cores and GPUs.

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

namespace cartwright::detail {

/// The PCI addresses of the GPUs that this process may use; none without a GPU back end.
std::vector<std::string> visible_gpus();

/// The ranks of the job on this node. All calls are collective over the job.
class NodeSetup {
 public:
  NodeSetup();
  NodeSetup(const NodeSetup&) = delete;
  NodeSetup& operator=(const NodeSetup&) = delete;
  ~NodeSetup();

  /// An index into `gpus`, which this rank sees. Warns if ranks must share one.
  [[nodiscard]] std::optional<int> choose_gpu(const std::vector<std::string>& gpus) const;

  /// Warns if so many threads on this rank must share a processor with others.
  void check_threads(int threads) const;

 private:
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> gather(const std::vector<T>& mine) const;

  MPI_Comm node_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace cartwright::detail
