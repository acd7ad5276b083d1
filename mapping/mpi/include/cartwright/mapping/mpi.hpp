#pragma once

#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/placement.hpp>

#include <mpi.h>

namespace cartwright {

/// The machine under the ranks of `comm`, the same on all of them. Collective.
/// CARTWRIGHT_NODES, as rank 0 sees it, replaces the detected nodes; it describes MPI_COMM_WORLD.
Machine detect_machine(MPI_Comm comm);

/// A new communicator without a topology in which each process's rank is its position. The caller
/// frees it. Collective.
MPI_Comm apply_placement(MPI_Comm comm, const Placement& placement);

}  // namespace cartwright
