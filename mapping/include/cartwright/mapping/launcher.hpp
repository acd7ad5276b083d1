#pragma once

#include <cartwright/mapping/placement.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cartwright {

/// The kinds of file that `launcher_file` writes.
enum class Launcher {
  open_mpi,  ///< a rankfile, for versions 4 and 5
  slurm,     ///< for SLURM_HOSTFILE with --distribution=arbitrary
  cray,      ///< MPICH_RANK_ORDER
};

/// The file that makes a launcher start rank r at position r. The program must not reorder again.
/// `hosts` names the nodes in order. Only Slurm needs them. A rankfile binds each rank to
/// `cores_per_rank` cores.
std::string launcher_file(Launcher launcher, const Placement& placement, const Machine& machine,
                          std::span<const std::string> hosts = {}, int cores_per_rank = 1);

/// The distinct hosts in a file, in order. It may be an Open MPI host file ("node1 slots=48"), an
/// MPICH one ("node1:48"), or have a line for each rank. It is refused if it gives a host fewer
/// slots than the entry of `node_sizes` at that host's place.
std::vector<std::string> read_hosts(const std::filesystem::path& path,
                                    std::span<const int> node_sizes = {});

}  // namespace cartwright
