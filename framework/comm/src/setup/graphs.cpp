// The graph of a stencil, and those whose edges the ranks list.

#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <cartwright/comm/placed_ranks.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "calls/agreement.hpp"

namespace cartwright {
namespace {

using Edges = std::vector<GraphEdge>;
using Neighbors = std::vector<Neighbor>;

std::string describe_offsets(const std::vector<Offset>& offsets) {
  constexpr std::size_t most_listed = 8;
  std::string listed = fmt::format("{}", offsets);
  if (offsets.size() <= most_listed) return listed;
  return fmt::format("{} offsets with the checksum {:08x}", offsets.size(),
                     std::hash<std::string>{}(listed) & 0xffffffffU);
}

/// Throws unless all ranks have the same naming, or none, and ask for the same mapping.
void check_same_layout(const Communicator& comm, std::string_view mapping, Objective objective) {
  detail::check_same_call(comm.base().state(), {.errand = detail::Errand::make_graph});
  comm.unchecked().require_same("naming", detail::describe_naming(comm));
  comm.unchecked().require_same(
      "mapping",
      fmt::format("'{}' for the least {}", lowercase(trim(mapping)), name_of(objective)));
}

/// Whether the ranks are to be placed. Collective.
bool is_placed(const Communicator& comm, std::string_view mapping, Objective objective) {
  check_same_layout(comm, mapping, objective);
  const std::string method = lowercase(trim(mapping));
  if (method == "none" || method == "best") return method == "best";
  throw InputError(
      fmt::format("a graph of listed edges takes the mapping 'none' or 'best', not '{}'", mapping),
      "mapping");
}

void check_listed(const Communicator& everyone, const Neighbors& listed, const char* side) {
  for (const auto& [rank, weight] : listed) {
    if (rank != no_rank && (rank < 0 || rank >= everyone.size())) {
      throw InputError(
          fmt::format("make_graph: rank {} lists the {} {}; the ranks are 0 to {}, or no_rank",
                      everyone.rank(), side, rank, everyone.size() - 1));
    }
    if (weight < 0) {
      throw InputError(
          fmt::format("make_graph: rank {} gives its {} {} the weight {}; use 0 or more",
                      everyone.rank(), side, rank, weight));
    }
  }
}

/// The ranks that list this one, by rank, with the weights that they give.
Neighbors those_who_list(const Communicator& everyone, const Neighbors& listed, const char* side) {
  everyone.fail_together([&] { check_listed(everyone, listed, side); });
  std::vector<int> ranks(listed.size());
  std::vector<std::int64_t> weights(listed.size());
  std::ranges::transform(listed, ranks.begin(), &Neighbor::rank);
  std::ranges::transform(listed, weights.begin(), &Neighbor::weight);
  const std::vector<int> listers = everyone.alltoall_crs(ranks, weights, weights).sources;
  Neighbors others(listers.size());
  for (std::size_t i = 0; i < others.size(); ++i) others[i] = {listers[i], weights[i]};
  return others;
}

/// `told` is what the other ends list of the edges to this rank.
void check_ends_agree(int self, Neighbors sources, const Neighbors& told) {
  std::erase_if(sources, [](const Neighbor& source) { return source.rank == no_rank; });
  std::ranges::stable_sort(sources, {}, &Neighbor::rank);
  const auto [mine, theirs] = std::ranges::mismatch(
      sources, told,
      [](const auto& a, const auto& b) { return a.rank == b.rank && a.weight == b.weight; });
  if (mine == sources.end() && theirs == told.end()) return;
  const int other = std::min(mine == sources.end() ? max_ranks : mine->rank,
                             theirs == told.end() ? max_ranks : theirs->rank);
  const auto sent = std::ranges::count(told, other, &Neighbor::rank);
  const auto received = std::ranges::count(sources, other, &Neighbor::rank);
  if (sent != received) {
    throw InputError(
        fmt::format("make_graph: rank {0} lists {2} edge{4} to rank {1}, and rank {1} lists {3} "
                    "from rank {0}; both ends must list each edge",
                    other, self, sent, received, sent == 1 ? "" : "s"));
  }
  throw InputError(
      fmt::format("make_graph: the edge from rank {0} to rank {1} has the weight {2} on rank {0} "
                  "and {3} on rank {1}; give both ends the same",
                  other, self, theirs->weight, mine->weight));
}

/// The edges of all ranks on rank 0, and none elsewhere.
Edges gathered(const Communicator& everyone, const Neighbors& destinations) {
  Edges edges;
  for (const auto& [rank, weight] : destinations) {
    if (rank != no_rank) edges.push_back({everyone.rank(), rank, weight});
  }
  std::ranges::stable_sort(edges, {}, &GraphEdge::to);
  everyone.alltoallv_crs({0}, edges, {std::ssize(edges)}, edges);
  return edges;
}

/// The graph of edges whose two ends agree.
Communicator graph_of(const Communicator& comm, Neighbors sources, Neighbors destinations,
                      bool places, Objective objective) {
  PlacedRanks ranks(comm);
  if (places) {
    const Edges all = gathered(comm.unchecked(), destinations);
    ranks = ranks.reordered([&] { return place_graph(all, ranks.machine(), objective); });
    // The edges were listed for a rank, not for the process that had it.
    for (Neighbors* listed : {&sources, &destinations})
      ranks.comm().alltoallv_crs({comm.rank()}, *listed, {std::ssize(*listed)}, *listed);
  }
  return ranks.make_graph(sources, destinations);
}

}  // namespace

Communicator Communicator::make_graph(const Stencil& stencil, std::string_view mapping,
                                      Objective objective) const {
  check_same_layout(*this, mapping, objective);
  unchecked().require_same("stencil", describe_offsets(stencil.offsets()));
  const ProcessGraph graph(naming(), stencil);
  const PlacedRanks placed = PlacedRanks(*this).reordered(graph, mapping, objective);
  const auto [sources, destinations] = naming().neighborhood(placed.comm().rank(), graph.offsets());
  return placed.make_graph({sources.begin(), sources.end()},
                           {destinations.begin(), destinations.end()});
}

Communicator Communicator::make_graph(const Neighbors& sources, const Neighbors& destinations,
                                      std::string_view mapping, Objective objective) const {
  const bool places = is_placed(*this, mapping, objective);
  const Communicator everyone = unchecked();
  const Neighbors told = those_who_list(everyone, destinations, "destination");
  everyone.fail_together([&] { check_listed(everyone, sources, "source"); });
  everyone.fail_together([&] { check_ends_agree(rank(), sources, told); });
  return graph_of(*this, sources, destinations, places, objective);
}

Communicator Communicator::make_graph_from_destinations(const Neighbors& destinations,
                                                        std::string_view mapping,
                                                        Objective objective) const {
  const bool places = is_placed(*this, mapping, objective);
  return graph_of(*this, those_who_list(unchecked(), destinations, "destination"), destinations,
                  places, objective);
}

Communicator Communicator::make_graph_from_sources(const Neighbors& sources,
                                                   std::string_view mapping,
                                                   Objective objective) const {
  const bool places = is_placed(*this, mapping, objective);
  return graph_of(*this, sources, those_who_list(unchecked(), sources, "source"), places,
                  objective);
}

Communicator Communicator::make_graph_from_edges(const Edges& edges, std::string_view mapping,
                                                 Objective objective) const {
  const bool places = is_placed(*this, mapping, objective);
  const Communicator everyone = unchecked();
  std::vector<int> starts;
  Neighbors ends;
  everyone.fail_together([&] {
    for (const auto& [from, to, weight] : edges) {
      if (std::min(from, to) < 0 || std::max(from, to) >= size() || weight < 0) {
        throw InputError(
            fmt::format("make_graph: rank {} names an edge from {} to {} with the weight {}; the "
                        "ranks are 0 to {}, and a weight is 0 or more",
                        rank(), from, to, weight, size() - 1));
      }
      starts.push_back(from);
      ends.emplace_back(to, weight);
    }
  });
  everyone.alltoall_crs(starts, ends, ends);
  std::ranges::stable_sort(ends, {}, &Neighbor::rank);
  return graph_of(*this, those_who_list(everyone, ends, "destination"), ends, places, objective);
}

}  // namespace cartwright
