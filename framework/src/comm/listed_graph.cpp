// Graphs of which each rank lists its own edges.

#include <cartwright/comm/communicator.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "comm/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace cartwright {
namespace {

using Edges = std::vector<GraphEdge>;

void check_listed(const Communicator& everyone, const std::vector<Neighbor>& listed,
                  const char* side) {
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

std::pair<int, int> ends_of(const GraphEdge& edge) { return {edge.from, edge.to}; }

/// Sorted by their ends; edges between the same ranks keep their order.
Edges edges_of(int self, const std::vector<Neighbor>& listed, bool outgoing) {
  Edges edges;
  for (const auto& [rank, weight] : listed) {
    if (rank != no_rank) edges.push_back({outgoing ? self : rank, outgoing ? rank : self, weight});
  }
  std::ranges::stable_sort(edges, {}, ends_of);
  return edges;
}

/// The finalizer of SplitMix64 (Steele, Lea and Flood, 2014).
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

std::uint64_t checksum_of(const Edges& edges) {
  std::uint64_t sum = 0;
  std::int64_t repeat = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto& [from, to, weight] = edges[i];
    repeat = i > 0 && ends_of(edges[i]) == ends_of(edges[i - 1]) ? repeat + 1 : 0;
    std::uint64_t hash = 1;
    for (const std::int64_t part : {std::int64_t{from}, std::int64_t{to}, repeat, weight}) {
      hash = scrambled(hash + part);
    }
    sum += hash;
  }
  return sum;
}

/// Those of all ranks on rank 0, and none elsewhere.
Edges gathered(const Communicator& everyone, const Edges& mine) {
  std::vector<std::size_t> counts(everyone.rank() == 0 ? everyone.size() : 0);
  everyone.gather(mine.size(), counts);
  Edges all(std::reduce(counts.begin(), counts.end()));
  everyone.gatherv(mine, all, counts);
  return all;
}

void name_disagreement(const Edges& outgoing, const Edges& incoming) {
  std::map<std::pair<int, int>, std::pair<std::vector<std::int64_t>, std::vector<std::int64_t>>>
      weights;
  for (const GraphEdge& edge : outgoing) weights[ends_of(edge)].first.push_back(edge.weight);
  for (const GraphEdge& edge : incoming) weights[ends_of(edge)].second.push_back(edge.weight);
  for (const auto& [ends, listed] : weights) {
    const auto& [sent, received] = listed;
    if (sent.size() != received.size()) {
      throw InputError(fmt::format(
          "make_graph: rank {0} lists {2} edge{4} to rank {1}, and rank {1} lists {3} "
          "from rank {0}; both ends must list each edge",
          ends.first, ends.second, sent.size(), received.size(), sent.size() == 1 ? "" : "s"));
    }
    const auto [out, in] = std::ranges::mismatch(sent, received);
    if (out == sent.end()) continue;
    throw InputError(
        fmt::format("make_graph: the edge from rank {0} to rank {1} has the weight {2} on rank {0} "
                    "and {3} on rank {1}; give both ends the same",
                    ends.first, ends.second, *out, *in));
  }
}

/// One sum shows whether the ends agree. Only if they do not are the edges brought together.
void check_ends_agree(const Communicator& everyone, const Edges& outgoing, const Edges& incoming) {
  if (everyone.allreduce(checksum_of(outgoing) - checksum_of(incoming), op::sum) == 0) return;
  const Edges all_outgoing = gathered(everyone, outgoing);
  const Edges all_incoming = gathered(everyone, incoming);
  everyone.fail_together([&] { name_disagreement(all_outgoing, all_incoming); });
}

/// The edges were listed for a rank, not for the process that had it.
std::vector<Neighbor> handed_over(const Communicator& placed, int old_rank,
                                  const std::vector<Neighbor>& listed) {
  const int lister = [&] {
    const std::vector<int>& rank_at = placed.placement()->rank_at;
    return static_cast<int>(std::ranges::find(rank_at, placed.rank()) - rank_at.begin());
  }();
  std::size_t count = 0;
  placed.sendrecv(listed.size(), old_rank, count, lister);
  std::vector<Neighbor> mine(count, no_rank);
  placed.sendrecv(listed, old_rank, mine, lister);
  return mine;
}

}  // namespace

Communicator Communicator::make_graph(const std::vector<Neighbor>& sources,
                                      const std::vector<Neighbor>& destinations,
                                      std::string_view mapping, Objective objective) const {
  detail::check_same_layout(*this, mapping, objective);
  const std::string method = detail::lowercase(detail::trim(mapping));
  if (method != "none" && method != "best") {
    throw InputError(
        fmt::format("a graph of listed edges takes the mapping 'none' or 'best', not '{}'",
                    mapping),
        "mapping");
  }
  const Communicator everyone = detail::all_ranks_of(base().state());
  everyone.fail_together([&] {
    check_listed(everyone, sources, "source");
    check_listed(everyone, destinations, "destination");
  });
  const Edges outgoing = edges_of(rank(), destinations, /*outgoing=*/true);
  check_ends_agree(everyone, outgoing, edges_of(rank(), sources, /*outgoing=*/false));

  const detail::PlacedRanks ranks = detail::locate(*this);
  if (method == "none") return detail::with_edges(ranks, sources, destinations);
  const Edges all = gathered(everyone, outgoing);
  const detail::PlacedRanks placed =
      detail::reorder(ranks, [&] { return place_graph(all, *ranks.machine, objective); });
  const std::vector<Neighbor> new_sources = handed_over(placed.comm, rank(), sources);
  return detail::with_edges(placed, new_sources, handed_over(placed.comm, rank(), destinations));
}

}  // namespace cartwright
