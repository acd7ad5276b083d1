#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// Ranks, and the machine under them in their order.
struct PlacedRanks {
  Communicator comm;
  std::shared_ptr<const Machine> machine;
};

// All of these are collective over the ranks of `base()`.

/// The ranks of `comm.base()` as they are.
PlacedRanks locate(const Communicator& comm);

PlacedRanks reorder(const PlacedRanks& ranks, const std::function<Placement()>& search);

/// The ranks placed for `graph` by the method `mapping`, or "none", with its naming.
PlacedRanks reorder(const PlacedRanks& ranks, const ProcessGraph& graph, std::string_view mapping,
                    Objective objective);

/// The graph of edges whose two ends are known to agree.
Communicator with_edges(const PlacedRanks& ranks, const std::vector<Neighbor>& sources,
                        const std::vector<Neighbor>& destinations);

/// The graph that the program's `dist_graph` is on the same ranks.
Communicator adopt_edges(const PlacedRanks& ranks, MPI_Comm dist_graph);

/// Throws unless all ranks have the same naming, or none, and ask for the same mapping.
void check_same_layout(const Communicator& comm, std::string_view mapping, Objective objective);

}  // namespace cartwright::detail
