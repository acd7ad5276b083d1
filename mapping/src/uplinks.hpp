#pragma once

#include <cartwright/mapping/placement.hpp>

#include <span>
#include <vector>

namespace cartwright::detail {

/// A node under the same switch for each vertex of `edges`, such that the busiest of each switch's
/// `uplinks` carries little. `site_of` is by node.
std::vector<int> spread_over_uplinks(std::span<const int> site_of, int uplinks,
                                     std::span<const GraphEdge> edges, std::int64_t work);

}  // namespace cartwright::detail
