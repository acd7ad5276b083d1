#include <cartwright/mapping/mpi.hpp>

#include <cartwright/detail/failure.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/hardware.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace cartwright {
namespace {

/// Gives rank 0's string or vector to all ranks.
template <class Container>
void share(MPI_Comm comm, Container& values) {
  auto count = static_cast<int>(values.size());
  MPI_Bcast(&count, 1, MPI_INT, 0, comm);
  values.resize(count);
  MPI_Bcast(values.data(), static_cast<int>(count * sizeof values[0]), MPI_BYTE, 0, comm);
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

std::string_view own_setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// A label for the switches that Slurm names before the node, as in "spine1.leaf4.node17". Names of
/// both kinds may hold dots, so only the node's name tells where the switches end.
int slurm_site() {
  std::string_view address = own_setting("SLURM_TOPOLOGY_ADDR");
  const std::string_view node = own_setting("SLURMD_NODENAME");
  const bool ends_with_node = !node.empty() && address.ends_with(node);
  address =
      address.substr(0, ends_with_node ? address.size() - node.size() : address.rfind('.') + 1);
  return static_cast<int>(std::hash<std::string_view>{}(address) >> 1U & 0x7fffffffU);
}

/// A node is labelled by its lowest rank.
Location detected_location(MPI_Comm comm) {
  const Hardware& hardware = Hardware::here();
  Location location = hardware.locate(hardware.binding());
  location.node = rank_in(comm);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, location.node, MPI_INFO_NULL, &node);
  location.site = slurm_site();
  MPI_Bcast(&location.site, 1, MPI_INT, 0, node);
  MPI_Bcast(&location.node, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  return location;
}

}  // namespace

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

std::string shared_setting(MPI_Comm comm, const char* name) {
  std::string text(trim(own_setting(name)));
  share(comm, text);
  return text;
}

bool has_declared_sites(MPI_Comm comm) {
  return shared_setting(comm, "CARTWRIGHT_NODES").find('/') != std::string::npos;
}

Machine detect_machine(MPI_Comm comm) {
  const std::string spec = shared_setting(comm, "CARTWRIGHT_NODES");
  const Location mine = spec.empty() ? detected_location(comm) : declared_location(spec);
  std::vector<Location> locations(size_of(comm));
  constexpr int ints = sizeof(Location) / sizeof(int);
  MPI_Allgather(&mine, ints, MPI_INT, locations.data(), ints, MPI_INT, comm);
  // Sites are numbered as they first appear, like nodes.
  std::map<int, int> sites;
  for (Location& location : locations) {
    location.site = sites.try_emplace(location.site, static_cast<int>(sites.size())).first->second;
  }
  return Machine(std::move(locations));
}

Placement share_placement(MPI_Comm comm, const std::function<Placement()>& search) {
  Placement placement;
  std::string failure;
  if (rank_in(comm) == 0) {
    failure =
        detail::failure_of([&] { placement = search(); }, 0, "the search for a placement failed: ");
  }
  share(comm, failure);
  if (!failure.empty()) detail::throw_failure(failure);

  share(comm, placement.method);
  share(comm, placement.rank_at);
  share(comm, placement.node_of);
  for (PlacementCost* cost : {&placement.cost, &placement.blocked_cost}) {
    MPI_Bcast(cost, sizeof *cost, MPI_BYTE, 0, comm);
  }
  return placement;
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
