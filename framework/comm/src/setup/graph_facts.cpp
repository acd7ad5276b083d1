#include "setup/graph_facts.hpp"

#include "network/chooser.hpp"
#include "schedules/combining.hpp"
#include "schedules/direct.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace cartwright::detail {
namespace {

std::vector<Offset> offsets_from(const Communicator& everyone, int teller, int dimension,
                                 const std::vector<Offset>& mine) {
  std::vector<int> entries;
  for (const Offset& offset : mine) entries.insert(entries.end(), offset.begin(), offset.end());
  everyone.bcast_resized(entries, teller);
  std::vector<Offset> offsets;
  for (auto entry = entries.begin(); entry != entries.end(); entry += dimension) {
    offsets.emplace_back(entry, entry + dimension);
  }
  return offsets;
}

/// Träff et al. broadcast one rank's sorted offsets for all to compare with their own. With open
/// edges no rank may have them all, so the rank that has the most unknown ones speaks, until none
/// has any, or until one lacks an offset that it has room for.
std::optional<Isomorphism> find_isomorphism(const CommState& graph) {
  const Communicator everyone = all_ranks_of(graph);
  const CartesianNaming& naming = *graph.naming;
  const int rank = everyone.rank();
  const std::vector<Offset> mine = sorted_offsets(naming, rank, graph.links->peers.destinations);
  std::vector<Offset> known;
  while (true) {
    std::vector<Offset> within_reach;
    std::ranges::copy_if(known, std::back_inserter(within_reach), [&](const Offset& offset) {
      return naming.offset_rank(rank, offset) != no_rank;
    });
    const std::int64_t unknown = std::ssize(mine) - std::ssize(within_reach);
    std::array<std::int64_t, 2> vote{std::ranges::includes(mine, within_reach) ? 0 : 1,
                                     unknown * everyone.size() + rank};
    everyone.allreduce(vote, vote, op::max);
    if (vote[0] != 0) return std::nullopt;
    if (vote[1] < everyone.size()) break;
    const std::vector<Offset> told = offsets_from(
        everyone, static_cast<int>(vote[1] % everyone.size()), naming.dimension(), mine);
    std::vector<Offset> all;
    std::ranges::set_union(known, told, std::back_inserter(all));
    known = std::move(all);
  }
  std::optional<Isomorphism> match = match_offsets(naming, rank, graph.links->peers, known);
  if (!everyone.allreduce(match.has_value(), op::logical_and)) match.reset();
  return match;
}

Pattern bytes_to_all(const Neighborhood& peers, int rank) {
  Pattern pattern;
  pattern.self = rank;
  for (const int peer : peers.destinations) {
    pattern.sent.push_back({peer, {1, pattern.sent.size(), 1}});
  }
  for (const int peer : peers.sources) {
    pattern.received.push_back({peer, {2, pattern.received.size(), 1}});
  }
  return pattern;
}

void price_algorithms(const CommState& graph, const Isomorphism& neighbors, GraphFacts& facts) {
  const int rank = graph.group->rank;
  const auto price = [&](const Schedule& schedule) {
    return cost_of(schedule, graph.group->chooser->network(), rank, /*shared_memory=*/false);
  };
  Pattern pattern = bytes_to_all(graph.links->peers, rank);
  const HopSizes sizes(neighbors, 1);
  std::array<Cost, 3> costs;
  costs[0] = price(direct_schedule(pattern));
  costs[1] = price(combining_schedule(neighbors, pattern, sizes));
  pattern.one_block_for_all = true;
  costs[2] = price(combining_schedule(neighbors, pattern, sizes));
  all_ranks_of(graph).allreduce(costs, costs, op::commutative([](Cost a, Cost b) {
                                  return Cost{std::max(a.overhead, b.overhead),
                                              std::max(a.volume, b.volume)};
                                }));
  facts.direct = costs[0];
  facts.combined_alltoall = costs[1];
  facts.combined_allgather = costs[2];
}

}  // namespace

GraphFacts learn_graph(const CommState& graph, std::shared_ptr<const Machine> machine) {
  const auto& [sources, destinations] = graph.links->sorted_peers;
  const auto is_duplicate = [](int a, int b) { return a == b && a != no_rank; };
  std::array some_rank{std::ranges::adjacent_find(destinations, is_duplicate) != destinations.end(),
                       sources.empty() && destinations.empty()};
  all_ranks_of(graph).allreduce(some_rank, some_rank, op::logical_or);

  GraphFacts facts;
  facts.machine = std::move(machine);
  facts.has_duplicate_edges = some_rank[0];
  facts.all_have_slots = !some_rank[1];
  if (graph.naming) facts.isomorphism = find_isomorphism(graph);
  if (facts.isomorphism) price_algorithms(graph, *facts.isomorphism, facts);
  return facts;
}

}  // namespace cartwright::detail
