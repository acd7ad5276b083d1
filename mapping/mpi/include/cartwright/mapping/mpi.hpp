#pragma once

#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/placement.hpp>

#include <mpi.h>

#include <functional>
#include <string>

namespace cartwright {

/// This process's rank in `comm`.
int rank_in(MPI_Comm comm);
/// The number of ranks in `comm`.
int size_of(MPI_Comm comm);

/// The environment variable `name` as rank 0 sees it, without spaces at its ends; empty if it is
/// not set. Launchers do not always pass a variable to every node. Collective.
std::string shared_setting(MPI_Comm comm, const char* name);

/// The machine under the ranks of `comm`, the same on all of them. Collective.
/// Sites are the switches in SLURM_TOPOLOGY_ADDR.
/// CARTWRIGHT_NODES, as rank 0 sees it, replaces the detected nodes; it describes MPI_COMM_WORLD.
Machine detect_machine(MPI_Comm comm);

/// Whether CARTWRIGHT_NODES names several sites. The switches that Slurm names do not count: they
/// are seldom much slower to cross than to stay within. Collective.
bool has_declared_sites(MPI_Comm comm);

/// Runs `search` on rank 0 and gives its placement, or its failure, to all ranks. One search
/// cannot disagree with another, as it might between nodes with different math libraries.
Placement share_placement(MPI_Comm comm, const std::function<Placement()>& search);

/// A new communicator without a topology in which each process's rank is its position. The caller
/// frees it. Collective.
MPI_Comm apply_placement(MPI_Comm comm, const Placement& placement);

}  // namespace cartwright
