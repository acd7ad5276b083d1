#pragma once

#include <cartwright/comm/communicator.hpp>

#include "data/strided_plan.hpp"
#include "network/cost.hpp"
#include "schedules/isomorphism.hpp"
#include "state/call_summary.hpp"
#include "state/ledger.hpp"
#include "system/handle.hpp"

#include <optional>

namespace cartwright::detail {

class Chooser;
class ExecutionCache;
class NodeMemory;
struct SparseState;

/// Where the messages of one communicator's schedules travel.
class Lane {
 public:
  Lane(MPI_Comm comm, CommHandle::Owner owner, int largest_tag)
      : comm_(comm, owner), tags_per_form_((largest_tag - sparse_tags) / 2) {}

  [[nodiscard]] MPI_Comm comm() const { return comm_.get(); }

  /// A tag for one collective's messages. All ranks draw tags in the same order.
  int next_tag(Form form);

  /// The first of the tags that are kept for sparse exchanges.
  [[nodiscard]] int first_sparse_tag() const { return 2 * tags_per_form_ + 1; }
  static constexpr int sparse_tags = 6;

 private:
  CommHandle comm_;
  int tags_per_form_;
  int last_tags_[2] = {};
};

/// So many ranks from `first` on, as sources and as destinations.
Neighborhood consecutive_ranks(int first, int count);

/// An ordered set of ranks, shared by a fully connected communicator and the graphs on it.
struct RankGroup {
  explicit RankGroup(MPI_Comm comm, CommHandle::Owner owner = CommHandle::Owner::us);

  /// All ranks as sources and destinations.
  const Neighborhood& everyone();

  CommHandle user;
  CommHandle library;   // has no topology, which some MPI libraries mishandle in files and graphs
  CommHandle messages;  // for point-to-point calls
  int rank = 0;
  int size = 0;
  int largest_tag = 0;
  std::shared_ptr<Lane> lane;        // on `library`
  std::shared_ptr<Chooser> chooser;  // null only while the group is being made
  bool leaves_all_to_mpi = true;
  bool may_serve = false;        // see Server::is_in_program
  bool takes_shortcuts = false;  // it leaves all to MPI, and does not serve
  Ledger ledger;
  std::shared_ptr<ExecutionCache> cache;
  std::optional<Placement> placement;
  StridedPlans strided_plans;
  std::vector<std::byte> spare_bytes;       // for MPI to move in place of empty blocks
  std::shared_ptr<NodeMemory> node_memory;  // made when a request first needs it
  std::shared_ptr<SparseState> sparse;      // made by the first sparse exchange

 private:
  Neighborhood everyone_;
};

/// What all ranks know of a graph.
struct GraphFacts {
  std::shared_ptr<const Machine> machine;
  std::optional<Isomorphism> isomorphism;
  bool has_duplicate_edges = false;
  bool all_have_slots = false;  // and so can tell the size of a block from their buffers

  // Of blocks of one byte, on the rank that pays most.
  Cost direct;
  Cost combined_alltoall;
  Cost combined_allgather;

  [[nodiscard]] const Cost& combined(bool one_block_for_all) const {
    return one_block_for_all ? combined_allgather : combined_alltoall;
  }
};

/// The edges of a bipartite or a graph communicator.
struct Links {
  Links(Topology kind, std::shared_ptr<RankGroup> ranks, MPI_Comm comm, CommHandle::Owner owner,
        Neighborhood ends);

  Topology topology;
  std::shared_ptr<RankGroup> carrier;  // all ranks, of both groups if there are two
  CommHandle user;
  CommHandle messages;  // has the topology; for point-to-point calls and MPI's own collectives
  std::shared_ptr<Lane> lane;  // on the ranks of the carrier
  Neighborhood peers;          // as ranks of the carrier
  Neighborhood sorted_peers;
  GraphFacts graph;
  Ledger ledger;
  std::shared_ptr<ExecutionCache> cache;
};

inline Topology topology_of(const CommState& comm) {
  return comm.links ? comm.links->topology : Topology::fully_connected;
}

/// Where the messages of one collective travel.
struct Channel {
  Channel(const CommState& comm, const char* name, Form form);

  const char* call;  // its name, for errors
  std::shared_ptr<RankGroup> ranks;
  std::shared_ptr<Lane> lane;
  int tag;
};

/// The ranks that a communicator's schedules run on.
inline const std::shared_ptr<RankGroup>& carrier_of(const CommState& comm) {
  return comm.links ? comm.links->carrier : comm.group;
}

inline Ledger& ledger_of(const CommState& comm) {
  return comm.links ? comm.links->ledger : comm.group->ledger;
}

inline const Neighborhood& peers_of(const CommState& comm) {
  return comm.links ? comm.links->peers : comm.group->everyone();
}

/// Those ranks, fully connected and without checks: for the library's own collectives.
inline Communicator all_ranks_of(const CommState& comm) {
  return Communicator(CommState{carrier_of(comm), nullptr, nullptr, {}});
}

}  // namespace cartwright::detail
