#pragma once

// The levels of the machine above and below the node.

#include <cartwright/mapping/placement.hpp>

#include "traffic.hpp"

namespace cartwright::detail {

/// The site of each node; empty if sites make no difference.
std::vector<int> sites_of_nodes(const Machine& machine);

/// Cuts the graph among the sites first, then each site's share among its nodes.
Parts split_sites_first(const TrafficGraph& traffic, const Machine& machine, Objective objective,
                        std::int64_t work);

/// A node for each vertex of `edges`, such that little crosses between the sites.
std::vector<int> deal_to_sites(const std::vector<GraphEdge>& edges, const Machine& machine,
                               Objective objective, std::int64_t work);

/// The rank at each position. With `work`, a node's positions are cut among its packages, NUMA
/// domains and caches in turn; with none, they go to its ranks in order.
std::vector<int> assign_ranks(const TrafficGraph& traffic, const Machine& machine,
                              const Parts& node_of, std::int64_t work);

}  // namespace cartwright::detail
