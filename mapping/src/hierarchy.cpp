#include "hierarchy.hpp"

#include "methods/bands.hpp"
#include "methods/methods.hpp"
#include "search/search.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Some vertices of the traffic, and the edges among them by local index.
struct Share {
  std::vector<int> vertices;
  std::vector<GraphEdge> edges;
};

/// `vertices` names what the indices of `parts` and of the edges stand for.
std::vector<Share> divide(const TrafficGraph& traffic, std::span<const int> vertices,
                          const Parts& parts, std::size_t count) {
  std::vector<Share> shares(count);
  std::vector<int> local(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    local[i] = static_cast<int>(shares[parts[i]].vertices.size());
    shares[parts[i]].vertices.push_back(vertices[i]);
  }
  traffic.for_each_edge([&](int from, int to, std::int64_t weight) {
    if (parts[from] == parts[to])
      shares[parts[from]].edges.push_back({local[from], local[to], weight});
  });
  return shares;
}

/// `stencil` is the graph whose positions the share's vertices are, or null.
Parts split(const Share& share, const ProcessGraph* stencil, std::span<const int> sizes,
            Objective objective, std::int64_t work) {
  const auto count = static_cast<int>(share.vertices.size());
  if (sizes.size() == 1 || std::ssize(sizes) == count) return parts_in_turn(sizes);
  const TrafficGraph traffic(share.edges, count);
  const Adjacency graph = traffic.adjacency();
  Contest contest([&](const Parts& parts) { return traffic.cost(parts, sizes.size()); },
                  {objective, static_cast<double>(sizes.size())});
  contest.offer("blocked", parts_in_turn(sizes));
  contest.offer("metis", partition_with_metis(graph, sizes));
  const std::int64_t band_cuts =
      std::min<std::int64_t>(64, work / (64 * (count + traffic.edge_count())));
  if (stencil != nullptr && band_cuts > 0) {
    offer_bands({*stencil, share.vertices, sizes, {}}, static_cast<int>(band_cuts),
                [&](Parts parts) { contest.offer("bands", std::move(parts)); });
  }
  improve(contest, graph, sizes, work);
  return contest.best().parts;
}

/// The lengths of the runs of equal `key` in `items`.
template <class Key>
std::vector<int> run_lengths(std::span<const int> items, const Key& key) {
  std::vector<int> lengths;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == 0 || key(items[i]) != key(items[i - 1])) lengths.push_back(0);
    ++lengths.back();
  }
  return lengths;
}

constexpr std::array levels_in_a_node{&Location::package, &Location::numa_domain, &Location::cache,
                                      &Location::core};

std::vector<int> assign_inside_nodes(const TrafficGraph& traffic, const Machine& machine,
                                     const Parts& node_of, std::int64_t work) {
  const std::int64_t work_per_rank = work / machine.ranks() / 2;
  std::vector<int> rank_at(node_of.size());
  std::span<const int> ranks_left = machine.ranks_by_location();
  const std::function<void(const Share&, int)> assign = [&](const Share& share, int level) {
    const auto count = static_cast<int>(share.vertices.size());
    if (level == std::ssize(levels_in_a_node) || count <= 2) {
      for (int i = 0; i < count; ++i) rank_at[share.vertices[i]] = ranks_left[i];
      ranks_left = ranks_left.subspan(count);
      return;
    }
    const auto sizes = run_lengths(ranks_left.first(count), [&](int rank) {
      return machine.location(rank).*levels_in_a_node[level];
    });
    const Parts parts =
        split(share, traffic.stencil(), sizes, Objective::sum, work_per_rank * count);
    for (const Share& inner :
         divide(TrafficGraph(share.edges, count), share.vertices, parts, sizes.size()))
      assign(inner, level + 1);
  };
  for (const Share& node :
       divide(traffic, first_integers(node_of.size()), node_of, machine.nodes()))
    assign(node, 0);
  return rank_at;
}

bool knows_inside_of_nodes(const Machine& machine) {
  return std::ranges::any_of(machine.ranks_by_location(), [&](int rank) {
    return std::ranges::any_of(levels_in_a_node, [&](auto level) {
      return machine.location(rank).*level != Location::anywhere;
    });
  });
}

std::vector<int> nodes_per_site(const Machine& machine) {
  return run_lengths(sites_of_nodes(machine), std::identity{});
}

}  // namespace

std::vector<int> sites_of_nodes(const Machine& machine) {
  std::vector<int> sites(machine.sites() > 1 ? machine.nodes() : 0);
  for (int rank = 0; !sites.empty() && rank < machine.ranks(); ++rank) {
    sites[machine.location(rank).node] = machine.location(rank).site;
  }
  return sites;
}

Parts split_sites_first(const TrafficGraph& traffic, const Machine& machine, Objective objective,
                        std::int64_t work) {
  const auto site_sizes = run_lengths(machine.ranks_by_location(),
                                      [&](int rank) { return machine.location(rank).site; });
  const Share all{first_integers(traffic.size()), traffic.edges()};
  const Parts site_of = split(all, traffic.stencil(), site_sizes, objective, work / 3);
  const std::vector<Share> shares = divide(traffic, all.vertices, site_of, site_sizes.size());
  const std::vector<int> node_counts = nodes_per_site(machine);
  Parts node_of(traffic.size());
  int first_node = 0;
  for (std::size_t site = 0; site < shares.size(); ++site) {
    const auto sizes = std::span(machine.node_sizes()).subspan(first_node, node_counts[site]);
    const Parts parts = split(shares[site], traffic.stencil(), sizes, objective,
                              2 * work / 3 / traffic.size() * site_sizes[site]);
    for (std::size_t i = 0; i < parts.size(); ++i)
      node_of[shares[site].vertices[i]] = first_node + parts[i];
    first_node += node_counts[site];
  }
  return node_of;
}

std::vector<int> deal_to_sites(const std::vector<GraphEdge>& edges, const Machine& machine,
                               Objective objective, std::int64_t work) {
  const Parts site_of = split({first_integers(machine.nodes()), edges}, nullptr,
                              nodes_per_site(machine), objective, work);
  std::vector<int> renamed(machine.nodes());
  int next = 0;
  for (const std::vector<int>& site : members_of(site_of, machine.sites())) {
    for (const int node : site) renamed[node] = next++;
  }
  return renamed;
}

std::vector<int> assign_ranks(const TrafficGraph& traffic, const Machine& machine,
                              const Parts& node_of, std::int64_t work) {
  if (work > 0 && knows_inside_of_nodes(machine))
    return assign_inside_nodes(traffic, machine, node_of, work);
  std::vector<int> rank_at(node_of.size());
  const std::span<const int> ranks = machine.ranks_by_location();
  std::vector<int> next(machine.nodes());
  std::exclusive_scan(machine.node_sizes().begin(), machine.node_sizes().end(), next.begin(), 0);
  for (std::size_t position = 0; position < node_of.size(); ++position)
    rank_at[position] = ranks[next[node_of[position]]++];
  return rank_at;
}

}  // namespace cartwright::detail
