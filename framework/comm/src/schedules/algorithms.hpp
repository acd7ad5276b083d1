#pragma once

// The algorithms by name, and the collectives that each can run.

#include <cartwright/detail/collective.hpp>
#include <cartwright/detail/comm_state.hpp>

#include <string_view>
#include <vector>

namespace cartwright::detail {

std::string_view name_of(Algorithm algorithm);

/// Throws an InputError that lists the names.
Algorithm algorithm_named(std::string_view name);

/// Whether it is one for `alltoall_crs` and `alltoallv_crs`.
inline bool is_sparse(Algorithm algorithm) {
  return algorithm >= Algorithm::personalized && algorithm <= Algorithm::locality_non_blocking;
}

/// Whether the algorithm needs all ranks to be connected and all blocks to be equal.
inline bool needs_outline(Algorithm algorithm) { return algorithm >= Algorithm::ring; }

/// Those of them that can run a collective.
const std::vector<Algorithm>& outlined_algorithms(Collective collective);

}  // namespace cartwright::detail
