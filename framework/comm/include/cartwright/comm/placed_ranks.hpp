#pragma once

#include <cartwright/comm/communicator.hpp>

namespace cartwright {

/// Ranks, and the machine under them in their order. It makes several graphs on one placement, as a
/// Grid does for its halo plans. Calls that make something are collective, and do not compare the
/// ranks' arguments as `Communicator::make_graph` does.
class PlacedRanks {
 public:
  /// The ranks of `comm.base()` as they are.
  explicit PlacedRanks(const Communicator& comm);

  /// Fully connected.
  [[nodiscard]] const Communicator& comm() const { return comm_; }
  /// Where each rank of `comm()` runs.
  [[nodiscard]] const Machine& machine() const { return *machine_; }

  /// The same processes in the order that `search` finds. It runs on rank 0 alone.
  [[nodiscard]] PlacedRanks reordered(const std::function<Placement()>& search) const;
  /// The same placed for `graph` by the method `mapping`, or "none", and with its naming.
  [[nodiscard]] PlacedRanks reordered(const ProcessGraph& graph, std::string_view mapping,
                                      Objective objective) const;

  /// The graph of edges whose two ends are known to agree.
  [[nodiscard]] Communicator make_graph(const std::vector<Neighbor>& sources,
                                        const std::vector<Neighbor>& destinations) const;
  /// The graph that your `dist_graph` is on the same ranks. That stays yours to free.
  [[nodiscard]] Communicator adopt_graph(MPI_Comm dist_graph) const;

 private:
  Communicator comm_;
  std::shared_ptr<const Machine> machine_;
};

}  // namespace cartwright
