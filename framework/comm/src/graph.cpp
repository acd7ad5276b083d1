#include "graph.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "agreement.hpp"
#include "graph_facts.hpp"
#include "network/discovery.hpp"
#include "run/blocking_section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace cartwright {
namespace detail {
namespace {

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

Communicator as_graph(const PlacedRanks& ranks, MPI_Comm handle, CommHandle::Owner owner,
                      Neighborhood peers) {
  CommState state = ranks.comm.state();
  state.links =
      std::make_shared<Links>(Topology::graph, state.group, handle, owner, std::move(peers));
  state.links->graph = learn_graph(state, ranks.machine);
  return Communicator(std::move(state));
}

std::string describe_offsets(const std::vector<Offset>& offsets) {
  constexpr std::size_t most_listed = 8;
  std::string listed = fmt::format("{}", offsets);
  if (offsets.size() <= most_listed) return listed;
  return fmt::format("{} offsets with the checksum {:08x}", offsets.size(),
                     std::hash<std::string>{}(listed) & 0xffffffffU);
}

}  // namespace

PlacedRanks locate(const Communicator& comm) {
  const RankGroup& group = *comm.state().group;
  const BlockingSection section(group);
  return {comm.base(), std::make_shared<Machine>(detect_machine(group.library.get()))};
}

PlacedRanks reorder(const PlacedRanks& ranks, const std::function<Placement()>& search) {
  CommState state = ranks.comm.state();
  const BlockingSection section(*state.group);
  MPI_Comm parent = state.group->library.get();
  Placement placement = share_placement(parent, search);
  std::vector<Location> locations;
  locations.reserve(placement.rank_at.size());
  for (const int rank : placement.rank_at) locations.push_back(ranks.machine->location(rank));
  state.group = std::make_shared<RankGroup>(apply_placement(parent, placement));
  inherit_network(*state.group, *ranks.comm.state().group);
  state.group->placement = std::move(placement);
  return {Communicator(std::move(state)), std::make_shared<Machine>(std::move(locations))};
}

PlacedRanks reorder(const PlacedRanks& ranks, const ProcessGraph& graph, std::string_view mapping,
                    Objective objective) {
  PlacedRanks named{ranks.comm.with_naming(graph.naming()), ranks.machine};
  if (lowercase(trim(mapping)) == "none") return named;
  return reorder(named, [&] { return place(graph, *ranks.machine, mapping, objective); });
}

Communicator with_edges(const PlacedRanks& ranks, const std::vector<Neighbor>& sources,
                        const std::vector<Neighbor>& destinations) {
  const PresentEdges in(sources);
  const PresentEdges out(destinations);
  MPI_Comm parent = ranks.comm.state().group->library.get();
  const BlockingSection section(*ranks.comm.state().group);
  // The adjacent form only: Open MPI 4.1 hangs in its ninth MPI_Dist_graph_create.
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(parent, static_cast<int>(in.ranks.size()), in.ranks.data(),
                                 in.weights.data(), static_cast<int>(out.ranks.size()),
                                 out.ranks.data(), out.weights.data(), MPI_INFO_NULL, /*reorder=*/0,
                                 &handle);
  return as_graph(ranks, handle, CommHandle::Owner::us,
                  {ranks_of(sources), ranks_of(destinations)});
}

Communicator adopt_edges(const PlacedRanks& ranks, MPI_Comm dist_graph) {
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
  return as_graph(ranks, dist_graph, CommHandle::Owner::user,
                  {{peers.begin(), middle}, {middle, middle + destinations}});
}

void check_same_layout(const Communicator& comm, std::string_view mapping, Objective objective) {
  const Communicator everyone = all_ranks_of(comm.base().state());
  check_same_call(comm.base().state(), {.errand = Errand::make_graph});
  require_same(everyone, "the naming", describe_naming(comm));
  require_same(everyone, "the mapping",
               fmt::format("'{}' for the least {}", lowercase(trim(mapping)),
                           objective == Objective::sum ? "sum" : "maximum"));
}

}  // namespace detail

Communicator Communicator::make_graph(const Stencil& stencil, std::string_view mapping,
                                      Objective objective) const {
  detail::check_same_layout(*this, mapping, objective);
  detail::require_same(detail::all_ranks_of(base().state()), "the stencil",
                       detail::describe_offsets(stencil.offsets()));
  const ProcessGraph graph(naming(), stencil);
  const detail::PlacedRanks placed =
      detail::reorder(detail::locate(*this), graph, mapping, objective);
  const auto [sources, destinations] = naming().neighborhood(placed.comm.rank(), graph.offsets());
  return detail::with_edges(placed, {sources.begin(), sources.end()},
                            {destinations.begin(), destinations.end()});
}

}  // namespace cartwright
