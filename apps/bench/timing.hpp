#pragma once

#include "bench/benchmark.hpp"

#include <mpi.h>

#include <optional>
#include <vector>

namespace cartwright::bench {

/// The seconds that one call of each variant takes on the slowest rank, as a median. With
/// `repeats`, the number of all other calls depends on `bytes` alone, so that the difference of two
/// runs' traffic is that of the timed calls. Collective.
std::vector<double> time_variants(MPI_Comm comm, const std::vector<Variant>& variants,
                                  std::int64_t bytes, std::optional<int> repeats);

}  // namespace cartwright::bench
