#include <cartwright/comm/communicator.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "comm/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace cartwright {
namespace {

using Owner = detail::CommHandle::Owner;

/// Unlike MPI_Comm_dup, a split does not copy the topology.
MPI_Comm copy_without_topology(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_split(comm, 0, 0, &copy);
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

CartesianNaming naming_of(MPI_Comm cartesian, int dimension) {
  std::vector<int> dims(dimension);
  std::vector<int> periods(dimension);
  Coords coords(dimension);
  MPI_Cart_get(cartesian, dimension, dims.data(), periods.data(), coords.data());
  return CartesianNaming(dims, {periods.begin(), periods.end()});
}

Neighborhood neighborhood_of(MPI_Comm dist_graph) {
  int sources = 0;
  int destinations = 0;
  int weighted = 0;
  MPI_Dist_graph_neighbors_count(dist_graph, &sources, &destinations, &weighted);
  Neighborhood result{std::vector<int>(sources), std::vector<int>(destinations)};
  std::vector<int> weights(sources + destinations + 1);
  MPI_Dist_graph_neighbors(dist_graph, sources, result.sources.data(), weights.data(), destinations,
                           result.destinations.data(), weights.data() + sources);
  return result;
}

/// The edges that MPI is told of: Open MPI crashes on MPI_PROC_NULL among a graph's neighbors.
struct PresentEdges {
  PresentEdges(const std::vector<int>& all_ranks, const std::vector<std::int64_t>& all_weights) {
    // MPI takes a null pointer for a missing argument, even with no edges.
    ranks.reserve(1);
    weights.reserve(1);
    for (std::size_t edge = 0; edge < all_ranks.size(); ++edge) {
      if (all_ranks[edge] == no_rank) continue;
      ranks.push_back(all_ranks[edge]);
      weights.push_back(static_cast<int>(
          std::min<std::int64_t>(all_weights[edge], std::numeric_limits<int>::max())));
    }
  }

  std::vector<int> ranks;
  std::vector<int> weights;
};

}  // namespace

namespace detail {

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

CommHandle::~CommHandle() {
  if (owner_ == Owner::us && mpi_is_running()) MPI_Comm_free(&comm_);
}

RankGroup::RankGroup(MPI_Comm comm, Owner owner)
    : user(comm, owner), library(copy_without_topology(comm), Owner::us) {
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
}

int RankGroup::next_tag() {
  constexpr int largest_portable_tag = 32767;
  last_tag = last_tag % largest_portable_tag + 1;
  return last_tag;
}

Machine CommunicatorAccess::machine(const Communicator& comm) {
  return detect_machine(comm.group_->library.get());
}

Communicator CommunicatorAccess::reordered(const Communicator& comm, const Machine& machine,
                                           const ProcessGraph& graph, std::string_view mapping,
                                           Objective objective) {
  if (lowercase(trim(mapping)) == "none") return comm.base().with_naming(graph.naming());
  MPI_Comm parent = comm.group_->library.get();
  Placement placement =
      share_placement(parent, [&] { return place(graph, machine, mapping, objective); });
  Communicator placed;
  placed.group_ = std::make_shared<RankGroup>(apply_placement(parent, placement), Owner::us);
  placed.group_->placement = std::move(placement);
  return placed.with_naming(graph.naming());
}

Communicator CommunicatorAccess::with_edges(const Communicator& comm, Neighborhood neighborhood,
                                            const std::vector<std::int64_t>& source_weights,
                                            const std::vector<std::int64_t>& destination_weights) {
  const PresentEdges in(neighborhood.sources, source_weights);
  const PresentEdges out(neighborhood.destinations, destination_weights);
  // The adjacent form only: Open MPI 4.1 hangs in its ninth MPI_Dist_graph_create.
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(comm.group_->library.get(), static_cast<int>(in.ranks.size()),
                                 in.ranks.data(), in.weights.data(),
                                 static_cast<int>(out.ranks.size()), out.ranks.data(),
                                 out.weights.data(), MPI_INFO_NULL, /*reorder=*/0, &handle);
  Communicator graph = comm;
  graph.graph_ = std::make_shared<Graph>(handle, Owner::us, std::move(neighborhood));
  return graph;
}

}  // namespace detail

Communicator::Communicator(MPI_Comm comm) {
  if (!detail::mpi_is_running()) {
    throw Error("MPI is not running; make a cartwright::Environment first");
  }
  int is_inter = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &is_inter);
  if (comm == MPI_COMM_NULL || is_inter != 0) {
    throw InputError(
        "a Communicator adopts an intra-communicator, not an inter-communicator or "
        "MPI_COMM_NULL");
  }
  int kind = MPI_UNDEFINED;
  MPI_Topo_test(comm, &kind);
  if (kind == MPI_DIST_GRAPH) {
    group_ = std::make_shared<detail::RankGroup>(copy_without_topology(comm), Owner::us);
    graph_ = std::make_shared<detail::Graph>(comm, Owner::user, neighborhood_of(comm));
    return;
  }
  group_ = std::make_shared<detail::RankGroup>(comm, Owner::user);
  int dimension = 0;
  if (kind == MPI_CART) MPI_Cartdim_get(comm, &dimension);
  if (dimension > 0) naming_ = std::make_shared<CartesianNaming>(naming_of(comm, dimension));
}

int Communicator::rank() const { return group_->rank; }
int Communicator::size() const { return group_->size; }

Topology Communicator::topology() const {
  return graph_ ? Topology::graph : Topology::fully_connected;
}

MPI_Comm Communicator::handle() const { return graph_ ? graph_->user.get() : group_->user.get(); }

Communicator Communicator::base() const {
  Communicator result = *this;
  result.graph_.reset();
  return result;
}

Communicator Communicator::with_naming(CartesianNaming naming) const {
  if (naming.size() != size()) {
    throw InputError(fmt::format("the process grid {} names {} ranks and the communicator has {}",
                                 detail::format_extents(naming.dims()), naming.size(), size()),
                     "dims");
  }
  Communicator result = *this;
  result.naming_ = std::make_shared<CartesianNaming>(std::move(naming));
  return result;
}

const CartesianNaming& Communicator::naming() const {
  if (!naming_) throw InputError("the communicator has no naming; attach one with with_naming()");
  return *naming_;
}

Communicator Communicator::make_graph(const Stencil& stencil, std::string_view mapping,
                                      Objective objective) const {
  const ProcessGraph graph(naming(), stencil);
  const Communicator placed = detail::CommunicatorAccess::reordered(
      *this, detail::CommunicatorAccess::machine(*this), graph, mapping, objective);
  const std::vector<std::int64_t> ones(graph.offsets().size(), 1);
  return detail::CommunicatorAccess::with_edges(
      placed, naming().neighborhood(placed.rank(), graph.offsets()), ones, ones);
}

const Placement* Communicator::placement() const {
  const std::optional<Placement>& placement = group_->placement;
  return placement ? &*placement : nullptr;
}

Neighborhood Communicator::neighborhood() const {
  if (graph_) return graph_->neighborhood;
  std::vector<int> everyone(size());
  std::iota(everyone.begin(), everyone.end(), 0);
  return {everyone, everyone};
}

}  // namespace cartwright
