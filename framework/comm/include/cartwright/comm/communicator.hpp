#pragma once

#include <cartwright/comm/collectives.hpp>
#include <cartwright/comm/explanation.hpp>
#include <cartwright/mapping/placement.hpp>
#include <cartwright/naming.hpp>

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace cartwright {

/// Who may talk to whom. It decides what a collective means.
enum class Topology {
  fully_connected,  ///< collectives run over all ranks; buffers are in rank order
  bipartite,        ///< data crosses between two groups; buffers are in the remote group's order
  graph,            ///< collectives run over each rank's neighbors; buffers are in their order
};

/// The other end of an edge of a graph.
struct Neighbor {
  /// From a rank alone, or from `{rank, weight}`.
  constexpr Neighbor(int other_rank = no_rank, std::int64_t edge_weight = 1)
      : rank(other_rank), weight(edge_weight) {}

  int rank;             ///< or `no_rank`, which only keeps a place in the buffers
  std::int64_t weight;  ///< the traffic on the edge, in any unit
};

/// The blocks that a sparse exchange brought, in the order in which they lie in the buffer: by
/// source, and those of one source as it gave them.
struct Arrivals {
  std::vector<int> sources = {};
  std::vector<std::int64_t> counts = {};  ///< of elements
  std::string_view algorithm = {};        ///< the one that ran
};

/// The source of a receive that takes a message from any rank.
inline constexpr int any_source = -1001;  // like no_rank, unlike any constant of MPI
/// The tag of a receive that takes a message with any tag.
inline constexpr int any_tag = -1;

/// Without `with_checks`, the ranks compare their arguments in so many of a communicator's first
/// collectives, and then in one of every `calls_per_check`.
inline constexpr int first_checked_calls = 100;
/// See `first_checked_calls`.
inline constexpr int calls_per_check = 10'000;

struct PLogP;

/// A group of ranks with a topology and, as a mere attribute, a Cartesian naming. Copies share the
/// MPI communicators. Cartwright's messages never mix with those that you send on `handle()`.
/// The collectives are in collectives.hpp.
class Communicator : public detail::Collectives {
 public:
  /// Adopts a communicator, which stays yours to free once this and its copies are gone. An
  /// inter-communicator is bipartite, a dist graph stays a graph, and a Cartesian communicator's
  /// shape becomes the naming. Collective.
  explicit Communicator(MPI_Comm comm);
  /// For the library.
  explicit Communicator(detail::CommState state) { state_ = std::move(state); }

  /// On a bipartite communicator, of this rank's own group.
  [[nodiscard]] int rank() const;
  /// The number of ranks; on a bipartite communicator, in this rank's own group.
  [[nodiscard]] int size() const;

  /// Of the other group of a bipartite communicator.
  [[nodiscard]] int remote_size() const;

  /// Whether it is fully connected, bipartite or a graph.
  [[nodiscard]] Topology topology() const;

  /// For plain MPI calls. A graph's handle is a dist graph without the `no_rank` neighbors.
  [[nodiscard]] MPI_Comm handle() const;

  /// The same ranks, in the same order and with the same naming, fully connected; of a bipartite
  /// communicator, this rank's own group. Local.
  [[nodiscard]] Communicator base() const;

  /// The ranks of `base()` with no naming and none of the options, for a library's own collectives.
  /// Their arguments are never compared, which saves time. Local.
  [[nodiscard]] Communicator unchecked() const;

  /// Where this rank's blocks come from and go to, in buffer order.
  [[nodiscard]] Neighborhood neighborhood() const;

  // Attributes. Each call is local and returns a changed copy; all ranks must give the same.

  /// Gives the ranks Cartesian coordinates. The naming must have `size()` ranks.
  [[nodiscard]] Communicator with_naming(CartesianNaming naming) const;
  /// Whether the ranks have coordinates.
  [[nodiscard]] bool has_naming() const { return state_.naming != nullptr; }
  /// Throws an InputError if there is none.
  [[nodiscard]] const CartesianNaming& naming() const;
  /// This rank's coordinates in the naming.
  [[nodiscard]] Coords coords() const { return naming().coords(rank()); }

  /// "auto", "mpi", "direct", "combining", "ring", "mesh", "hypercube", "split", "pairwise" or
  /// "wide-area"; for sparse exchanges "personalized", "non-blocking", "locality-personalized" or
  /// "locality-non-blocking". Communicators made from the result choose their own.
  [[nodiscard]] Communicator with_algorithm(std::string_view name) const;

  /// Whether every collective first compares the ranks' arguments, and fails on all of them.
  /// Otherwise the first 100 do, and then one in 10,000.
  [[nodiscard]] Communicator with_checks(bool on = true) const;

  /// Whether device data passes through the host even if MPI could read it. In a build without a
  /// device, all data is then treated so.
  [[nodiscard]] Communicator with_staging(bool on = true) const;

  /// Whether persistent requests on a graph may use shared memory within a node.
  [[nodiscard]] Communicator with_shared_memory(bool on = true) const;

  /// Promises that no rank blocks in a plain MPI call while one of its requests is under way.
  /// "auto" may then have ranks pass each other's blocks on, as it does in blocking calls.
  [[nodiscard]] Communicator with_forwarding(bool on = true) const;

  /// How many ranks of `base()` share this rank's memory, whatever CARTWRIGHT_NODES declares.
  /// Collective over all of `base()`.
  [[nodiscard]] int ranks_on_node() const;
  /// What messages cost on the slowest level of the network that joins the ranks of `base()`.
  /// network_profile.hpp has the type. Local.
  [[nodiscard]] const PLogP& slowest_link() const;

  /// The algorithm that such a call gets, and why. Local.
  [[nodiscard]] Explanation explain(const CallDescription& description) const;

  // New communicators from the ranks of `base()`. Collective over those.

  /// The ranks that give the same color, 0 or more, in the order of their keys and then ranks.
  [[nodiscard]] Communicator split(int color, int key = 0) const;

  /// Connects the ranks that say true with those that say false.
  [[nodiscard]] Communicator make_bipartite(bool side) const;

  /// The graph in which every rank sends to the ranks at the stencil's neighbors and receives from
  /// those at their opposites. The method `mapping` reorders the ranks; "none" keeps them.
  /// Needs a naming.
  [[nodiscard]] Communicator make_graph(const Stencil& stencil, std::string_view mapping = "best",
                                        Objective objective = Objective::time) const;

  /// Any graph. Both ends list each edge, with the same weight; the n-th edge to a rank is its n-th
  /// from this one. With the mapping "best", a process may get another rank, and that rank's edges.
  [[nodiscard]] Communicator make_graph(const std::vector<Neighbor>& sources,
                                        const std::vector<Neighbor>& destinations,
                                        std::string_view mapping = "none",
                                        Objective objective = Objective::sum) const;

  /// The same from plain ranks, as in a Neighborhood.
  template <std::same_as<std::vector<int>> Ranks>
  [[nodiscard]] Communicator make_graph(const Ranks& sources, const Ranks& destinations,
                                        std::string_view mapping = "none",
                                        Objective objective = Objective::sum) const {
    return make_graph(std::vector<Neighbor>(sources.begin(), sources.end()),
                      std::vector<Neighbor>(destinations.begin(), destinations.end()), mapping,
                      objective);
  }

  // Graphs of which only one end knows each edge. The other end gets its neighbors by rank.

  /// Each rank lists those that it sends to. `mapping` is "none" or "best", as in `make_graph`.
  [[nodiscard]] Communicator make_graph_from_destinations(
      const std::vector<Neighbor>& destinations, std::string_view mapping = "none",
      Objective objective = Objective::sum) const;
  /// The same if each rank lists those that it receives from.
  [[nodiscard]] Communicator make_graph_from_sources(const std::vector<Neighbor>& sources,
                                                     std::string_view mapping = "none",
                                                     Objective objective = Objective::sum) const;

  /// Any rank may name any edge, and an edge that is named twice is there twice. Both ends get
  /// their neighbors by rank.
  [[nodiscard]] Communicator make_graph_from_edges(const std::vector<GraphEdge>& edges,
                                                   std::string_view mapping = "none",
                                                   Objective objective = Objective::sum) const;

  /// How the ranks were last reordered, or null if they never were.
  [[nodiscard]] const Placement* placement() const;

  /// Whether this is a graph, made on a naming, in which all ranks have their neighbors at the same
  /// offsets, as far as open edges let them. Its collectives can combine messages.
  [[nodiscard]] bool is_isomorphic() const;

  // Point to point, with neighbors only. `no_rank` is a peer with which nothing happens. A buffer
  // with one axis may receive a shorter message; any other must fit exactly.

  /// Sends `data` to `destination`, and returns when it may be overwritten. Tags count from 0.
  void send(const ConstBufferRef& data, int destination, int tag = 0) const;
  /// The same without waiting. `data` must not change until the request is complete.
  Request isend(const ConstBufferRef& data, int destination, int tag = 0) const;
  /// Waits for a message from `source`, or `any_source`, with `tag`, or `any_tag`.
  Status recv(const BufferRef& data, int source, int tag = 0) const;
  /// The same without waiting. The request has the Status once it is complete.
  Request irecv(const BufferRef& data, int source, int tag = 0) const;
  /// Sends and receives at once, so that a ring of ranks cannot deadlock. The buffers may overlap.
  Status sendrecv(const ConstBufferRef& send, int destination, const BufferRef& receive, int source,
                  int tag = 0) const;

  /// Fits a container's length, or a View's first extent, to the message.
  template <detail::Resizable Data>
  Status recv_resized(Data& data, int source, int tag = 0) const {
    return recv_rows(detail::FittedBuffer(data), source, tag);
  }

  // Sparse exchanges, in which only the senders know who talks to whom. `receive` is fitted as by
  // `recv_resized`, and may be `send`. A destination may be named many times, or be `no_rank`. A
  // wrong destination or count throws on all ranks. Collective.

  /// Sends one of the equal blocks of `send` to each destination.
  template <detail::Resizable Data>
  Arrivals alltoall_crs(const RanksRef& destinations, const ConstBufferRef& send,
                        Data& receive) const {
    return exchange_blocks(destinations, send, nullptr, receive, detail::FittedBuffer(receive));
  }

  /// The same with a count of elements for each destination.
  template <detail::Resizable Data>
  Arrivals alltoallv_crs(const RanksRef& destinations, const ConstBufferRef& send,
                         const Counts& counts, Data& receive) const {
    return exchange_blocks(destinations, send, &counts, receive, detail::FittedBuffer(receive));
  }

  /// Runs `work`. If it throws on any rank, every rank throws the lowest such rank's failure as an
  /// Error, or as the InputError that it was. Collective over all ranks, on any topology.
  void fail_together(const std::function<void()>& work) const;
  /// Throws an InputError on all ranks unless they give the same `text`. The message calls it "the
  /// `subject`". Collective over all ranks, on any topology.
  void require_same(std::string_view subject, const std::string& text) const;

  /// For the library.
  [[nodiscard]] const detail::CommState& state() const { return state_; }

 private:
  Status recv_rows(const detail::FittedBuffer& data, int source, int tag) const;
  Arrivals exchange_blocks(const RanksRef& destinations, const ConstBufferRef& send,
                           const Counts* counts, const BufferRef& receive,
                           const detail::FittedBuffer& fitted) const;
};

}  // namespace cartwright
