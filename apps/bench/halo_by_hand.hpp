#pragma once

// Two halo exchanges as programs write them in plain MPI. A rank of `comm` holds the block that
// the grid's naming gives it.

#include "bench/halo_block.hpp"

#include <mpi.h>

namespace cartwright::bench {

/// MPI_Neighbor_alltoallw with a subarray datatype for each edge. Collective.
Variant exchange_with_datatypes(MPI_Comm comm, const std::shared_ptr<HaloBlock>& block);

/// One packed message an edge, and a plain copy where a rank is its own neighbor.
Variant exchange_packed(MPI_Comm comm, const std::shared_ptr<HaloBlock>& block);

}  // namespace cartwright::bench
