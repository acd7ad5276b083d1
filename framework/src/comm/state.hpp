#pragma once

#include <cartwright/comm/communicator.hpp>

#include <cstdint>
#include <optional>

namespace cartwright::detail {

bool mpi_is_running();

/// An MPI communicator, freed at the end if it is ours.
class CommHandle {
 public:
  enum class Owner { us, user };

  CommHandle(MPI_Comm comm, Owner owner) : comm_(comm), owner_(owner) {}
  CommHandle(const CommHandle&) = delete;
  CommHandle& operator=(const CommHandle&) = delete;
  ~CommHandle();

  [[nodiscard]] MPI_Comm get() const { return comm_; }

 private:
  MPI_Comm comm_;
  Owner owner_;
};

/// An ordered set of ranks, shared by a fully connected communicator and the graphs on it.
struct RankGroup {
  RankGroup(MPI_Comm comm, CommHandle::Owner owner);

  /// A tag for one operation's messages. All ranks draw tags in the same order.
  int next_tag();

  CommHandle user;
  CommHandle library;  // has no topology, which some MPI libraries mishandle in files and graphs
  int rank = 0;
  int size = 0;
  int last_tag = 0;
  std::optional<Placement> placement;
};

struct Graph {
  Graph(MPI_Comm comm, CommHandle::Owner owner, Neighborhood neighbors)
      : user(comm, owner), neighborhood(std::move(neighbors)) {}

  CommHandle user;
  Neighborhood neighborhood;
};

/// What the other parts of the framework need of a communicator.
struct CommunicatorAccess {
  static const std::shared_ptr<RankGroup>& group(const Communicator& comm) { return comm.group_; }

  /// The ranks placed for `graph`, fully connected and named as it is.
  static Communicator reordered(const Communicator& comm, const Machine& machine,
                                const ProcessGraph& graph, std::string_view mapping,
                                Objective objective);

  static Machine machine(const Communicator& comm);

  /// A graph on the ranks as they are, with one weight for each source and each destination.
  static Communicator with_edges(const Communicator& comm, Neighborhood neighborhood,
                                 const std::vector<std::int64_t>& source_weights,
                                 const std::vector<std::int64_t>& destination_weights);
};

}  // namespace cartwright::detail
