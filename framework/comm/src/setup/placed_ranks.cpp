#include <cartwright/comm/placed_ranks.hpp>

#include <cartwright/mapping/mpi.hpp>
#include <cartwright/text.hpp>

#include <cartwright/comm/blocking_section.hpp>
#include "setup/discovery.hpp"
#include "setup/graph_facts.hpp"
#include "system/new_communicator.hpp"

#include <algorithm>
#include <limits>

namespace cartwright {
namespace {

using namespace detail;

/// The edges that MPI is told of: Open MPI crashes on MPI_PROC_NULL among a graph's neighbors.
struct PresentEdges {
  explicit PresentEdges(const std::vector<Neighbor>& edges) {
    // MPI takes a null pointer for a missing argument, even with no edges.
    ranks.reserve(1);
    weights.reserve(1);
    for (const auto& [rank, weight] : edges) {
      if (rank == no_rank) continue;
      ranks.push_back(rank);
      weights.push_back(
          static_cast<int>(std::min<std::int64_t>(weight, std::numeric_limits<int>::max())));
    }
  }

  std::vector<int> ranks;
  std::vector<int> weights;
};

std::vector<int> ranks_of(const std::vector<Neighbor>& edges) {
  std::vector<int> ranks(edges.size());
  std::ranges::transform(edges, ranks.begin(), &Neighbor::rank);
  return ranks;
}

Communicator as_graph(CommState state, std::shared_ptr<const Machine> machine, MPI_Comm handle,
                      CommHandle::Owner owner, Neighborhood peers) {
  state.links =
      std::make_shared<Links>(Topology::graph, state.group, handle, owner, std::move(peers));
  state.links->graph = learn_graph(state, std::move(machine));
  return Communicator(std::move(state));
}

}  // namespace

PlacedRanks::PlacedRanks(const Communicator& comm)
    : comm_(comm.base()),
      machine_(std::make_shared<Machine>(machine_of(BlockingSection(comm).handle()))) {}

PlacedRanks PlacedRanks::reordered(const std::function<Placement()>& search) const {
  const BlockingSection section(comm_);
  Placement placement = share_placement(section.handle(), search);

  std::vector<Location> locations;
  locations.reserve(placement.rank_at.size());
  for (const int rank : placement.rank_at) locations.push_back(machine_->location(rank));

  CommState state = comm_.state();
  state.group = std::make_shared<RankGroup>(new_communicator(section.handle(), [&](MPI_Comm* made) {
    *made = apply_placement(section.handle(), placement);
  }));
  inherit_network(*state.group, *comm_.state().group);
  state.group->placement = std::move(placement);

  PlacedRanks placed = *this;
  placed.comm_ = Communicator(std::move(state));
  placed.machine_ = std::make_shared<Machine>(std::move(locations));
  return placed;
}

PlacedRanks PlacedRanks::reordered(const ProcessGraph& graph, std::string_view mapping,
                                   Objective objective) const {
  PlacedRanks named = *this;
  named.comm_ = comm_.with_naming(graph.naming());
  if (lowercase(trim(mapping)) == "none") return named;
  return named.reordered([&] { return place(graph, *machine_, mapping, objective); });
}

Communicator PlacedRanks::make_graph(const std::vector<Neighbor>& sources,
                                     const std::vector<Neighbor>& destinations) const {
  const PresentEdges in(sources);
  const PresentEdges out(destinations);
  const BlockingSection section(comm_);

  // The adjacent form only: Open MPI 4.1 hangs in its ninth MPI_Dist_graph_create.
  MPI_Comm handle = new_communicator(section.handle(), [&](MPI_Comm* made) {
    MPI_Dist_graph_create_adjacent(section.handle(), static_cast<int>(in.ranks.size()),
                                   in.ranks.data(), in.weights.data(),
                                   static_cast<int>(out.ranks.size()), out.ranks.data(),
                                   out.weights.data(), MPI_INFO_NULL, /*reorder=*/0, made);
  });
  return as_graph(comm_.state(), machine_, handle, CommHandle::Owner::us,
                  {ranks_of(sources), ranks_of(destinations)});
}

Communicator PlacedRanks::adopt_graph(MPI_Comm dist_graph) const {
  int sources = 0;
  int destinations = 0;
  int weighted = 0;
  MPI_Dist_graph_neighbors_count(dist_graph, &sources, &destinations, &weighted);
  std::vector<int> peers(sources + destinations + 1);
  std::vector<int> weights(peers.size());
  MPI_Dist_graph_neighbors(dist_graph, sources, peers.data(), weights.data(), destinations,
                           peers.data() + sources, weights.data() + sources);
  std::ranges::replace(peers, int{MPI_PROC_NULL}, no_rank);
  const auto middle = peers.begin() + sources;
  return as_graph(comm_.state(), machine_, dist_graph, CommHandle::Owner::user,
                  {{peers.begin(), middle}, {middle, middle + destinations}});
}

}  // namespace cartwright
