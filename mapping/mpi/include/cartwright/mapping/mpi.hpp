#pragma once

#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/placement.hpp>

#include <mpi.h>

#include <functional>

namespace cartwright {

/// The machine under the ranks of `comm`, the same on all of them. Collective.
/// Sites are the switches in SLURM_TOPOLOGY_ADDR.
/// CARTWRIGHT_NODES, as rank 0 sees it, replaces the detected nodes; it describes MPI_COMM_WORLD.
Machine detect_machine(MPI_Comm comm);

/// Runs `search` on rank 0 and gives its placement, or its failure, to all ranks. One search
/// cannot disagree with another, as it might between nodes with different math libraries.
Placement share_placement(MPI_Comm comm, const std::function<Placement()>& search);

/// A new communicator without a topology in which each process's rank is its position. The caller
/// frees it. Collective.
MPI_Comm apply_placement(MPI_Comm comm, const Placement& placement);

}  // namespace cartwright
