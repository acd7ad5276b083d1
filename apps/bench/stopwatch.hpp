#pragma once

// Times messages between two ranks, or three. All ranks make each call and get its result; those
// that have no part in it sleep, so that they take no processor from the others.

#include <cartwright/comm/network_profile.hpp>

#include <mpi.h>

namespace cartwright::bench {

/// The parameters of the link between two ranks.
PLogP time_link(MPI_Comm comm, int from, int to);

/// The time until each of the targets has answered a message of its own with an empty one.
double time_round_trip(MPI_Comm comm, int from, const std::vector<int>& targets, int bytes);

}  // namespace cartwright::bench
