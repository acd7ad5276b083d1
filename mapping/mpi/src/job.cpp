#include <cartwright/mapping/mpi.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/hardware.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace cartwright {
namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Launchers do not always pass the environment to every node, so rank 0 speaks for all.
std::string declared_layout(MPI_Comm comm) {
  const char* value = std::getenv("CARTWRIGHT_NODES");
  std::string spec(detail::trim(value == nullptr ? "" : value));
  auto length = static_cast<int>(spec.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, comm);
  spec.resize(length);
  MPI_Bcast(spec.data(), length, MPI_CHAR, 0, comm);
  return spec;
}

Location declared_location(const std::string& spec) {
  try {
    const Machine machine = Machine::parse(spec);
    const int ranks = size_of(MPI_COMM_WORLD);
    if (machine.ranks() != ranks) {
      throw InputError(fmt::format("'{}' holds {} ranks and the job has {}; '1x{}' would work",
                                   spec, machine.ranks(), ranks, ranks));
    }
    return machine.location(rank_in(MPI_COMM_WORLD));
  } catch (const InputError& error) {
    throw InputError(fmt::format("CARTWRIGHT_NODES: {}", error.what()));
  }
}

/// A node is labelled by its lowest rank.
Location detected_location(MPI_Comm comm) {
  const Hardware& hardware = Hardware::here();
  Location location = hardware.locate(hardware.binding());
  location.node = rank_in(comm);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, location.node, MPI_INFO_NULL, &node);
  MPI_Bcast(&location.node, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  return location;
}

}  // namespace

Machine detect_machine(MPI_Comm comm) {
  const std::string spec = declared_layout(comm);
  const Location mine = spec.empty() ? detected_location(comm) : declared_location(spec);
  std::vector<Location> locations(size_of(comm));
  constexpr int ints = sizeof(Location) / sizeof(int);
  MPI_Allgather(&mine, ints, MPI_INT, locations.data(), ints, MPI_INT, comm);
  return Machine(std::move(locations));
}

MPI_Comm apply_placement(MPI_Comm comm, const Placement& placement) {
  const std::vector<int>& rank_at = placement.rank_at;
  if (std::ssize(rank_at) != size_of(comm)) {
    throw InputError(fmt::format("the placement is for {} ranks and the communicator has {}",
                                 rank_at.size(), size_of(comm)));
  }
  // A split, because the `reorder` flag of MPI's own constructors moves no rank in practice.
  const auto position = std::ranges::find(rank_at, rank_in(comm)) - rank_at.begin();
  MPI_Comm placed = MPI_COMM_NULL;
  MPI_Comm_split(comm, 0, static_cast<int>(position), &placed);
  return placed;
}

}  // namespace cartwright
