#pragma once

#include <cartwright/mapping/placement.hpp>

#include <mpi.h>

namespace cartwright::detail {

/// The edges of all ranks in their order, on rank 0. Collective.
std::vector<GraphEdge> gather_edges(MPI_Comm comm, std::span<const GraphEdge> mine);

}  // namespace cartwright::detail
