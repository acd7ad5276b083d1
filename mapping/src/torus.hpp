#pragma once

#include <cartwright/mapping/placement.hpp>

#include <span>
#include <vector>

namespace cartwright::detail {

/// Sets `j_link` and `j_detour`, for a torus whose nodes are the vertices of `edges`.
void count_links(std::span<const int> extents, std::span<const GraphEdge> edges,
                 PlacementCost& cost);

/// A node of the torus for each vertex, such that the links carry little and evenly.
std::vector<int> lay_out_on_torus(std::span<const int> extents, std::span<const GraphEdge> edges,
                                  std::int64_t work);

}  // namespace cartwright::detail
