#pragma once

#include <cartwright/mapping/process_graph.hpp>
#include <cartwright/mapping/work.hpp>

namespace cartwright::detail {

/// For each edge of `graph`, the share of the cells with work among those that it sends.
std::vector<double> halo_shares(const Decomposition& blocks, const ProcessGraph& graph,
                                const Stencil& stencil, const WorkSums& work);

}  // namespace cartwright::detail
