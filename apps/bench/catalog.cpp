#include "bench/catalog.hpp"

#include "bench/device/run.hpp"

namespace cartwright::bench {
namespace {

CatalogEntry device_entry() {
  CatalogEntry entry{
      .name = "device",
      .summary = "checks the solvers on this CPU or GPU, and times them beside its memory",
      .variants = {},
      .options = {"--cells"},
      .run = [](const Communicator& world, const Options& options) {
        run_checks(world, options, device_checks());
      }};
  for (const DeviceCheck& check : device_checks()) entry.variants.push_back(check.name);
  return entry;
}

std::vector<CatalogEntry> list_entries() {
  std::vector<CatalogEntry> all{
      {.name = "pingpong",
       .summary = "send and recv of a View of doubles, against MPI_Send and MPI_Recv",
       .variants = {"auto", "mpi"},
       .options = {"--bytes", "--dimension", "--strided"},
       .fewest_ranks = 2,
       .make = pingpong_benchmark},
      {.name = "neighbor-alltoall",
       .summary = "alltoall on a stencil's graph, against MPI_Neighbor_alltoall",
       .variants = {"auto", "direct", "combining", "persistent", "mpi"},
       .options = {"--bytes", "--stencil", "--dimension", "--periodic"},
       .most_dimensions = 12,
       .make = neighbor_alltoall_benchmark},
      {.name = "halo",
       .summary = "a field's halo, against MPI_Neighbor_alltoallw and packing by hand",
       .variants = {"auto", "direct", "combining", "messages", "packed", "mpi"},
       .options = {"--cells", "--stencil", "--dimension", "--periodic"},
       .make = halo_benchmark},
      {.name = "heat",
       .summary = "a 3-D heat loop that sends subviews, against one with derived datatypes",
       .variants = {"auto", "mpi"},
       .options = {"--cells"},
       .make = heat_benchmark},
      {.name = "sparse",
       .summary = "alltoall_crs to random ranks, against MPI_Issend and MPI_Ibarrier",
       .variants = {"auto", "personalized", "non-blocking", "locality-personalized",
                    "locality-non-blocking", "mpi"},
       .options = {"--bytes", "--partners", "--explain"},
       .make = sparse_benchmark},
      {.name = "group",
       .summary = "a remote call on a Group, against a round trip by MPI_Send and MPI_Recv",
       .variants = {"auto", "mpi"},
       .options = {"--bytes"},
       .fewest_ranks = 2,
       .make = group_benchmark},
      {.name = "plogp",
       .summary = "measures the network, finds its sites and saves a profile",
       .variants = {},
       .options = {"--output"},
       .fewest_ranks = 2,
       .run = run_plogp}};
  const std::vector<CatalogEntry> collectives = collective_entries();
  all.insert(all.begin() + 1, collectives.begin(), collectives.end());
  all.push_back(device_entry());
  return all;
}

}  // namespace

const std::vector<CatalogEntry>& catalog() {
  static const std::vector<CatalogEntry> entries = list_entries();
  return entries;
}

}  // namespace cartwright::bench
