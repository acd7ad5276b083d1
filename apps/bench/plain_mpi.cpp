#include "bench/plain_mpi.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <limits>
#include <set>

namespace cartwright::bench {
namespace {

template <class Handle>
Shared<Handle> shared(Handle handle, int (*free)(Handle*)) {
  return {new Handle(handle), [free](Handle* last) { free(std::unique_ptr<Handle>(last).get()); }};
}

}  // namespace

Message message_of(std::int64_t bytes) {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (bytes <= most) return {static_cast<int>(bytes), MPI_BYTE};
  if (bytes % 8 == 0 && bytes / 8 <= most) return {static_cast<int>(bytes / 8), MPI_UINT64_T};
  throw InputError(
      fmt::format("--bytes {}: MPI counts in an int; give at most {}, or a multiple of 8 up to {}",
                  bytes, most, 8 * most));
}

Shared<MPI_Datatype> commit(const Subarray& box) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(static_cast<int>(box.whole.size()), box.whole.data(), box.extents.data(),
                           box.start.data(), MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return shared(type, MPI_Type_free);
}

DistGraph make_dist_graph(MPI_Comm parent, Neighborhood neighbors) {
  auto& [sources, destinations] = neighbors;
  std::erase(sources, no_rank);
  std::erase(destinations, no_rank);
  const std::vector<int> ones(sources.size() + destinations.size() + 1, 1);
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(parent, static_cast<int>(sources.size()), sources.data(),
                                 ones.data(), static_cast<int>(destinations.size()),
                                 destinations.data(), ones.data(), MPI_INFO_NULL, /*reorder=*/0,
                                 &graph);
  bool has_duplicate_edges = std::set(sources.begin(), sources.end()).size() < sources.size();
  MPI_Allreduce(MPI_IN_PLACE, &has_duplicate_edges, 1, MPI_C_BOOL, MPI_LOR, parent);
  return {shared(graph, MPI_Comm_free),
          has_duplicate_edges ? "some MPI libraries mix up the edges between the same two ranks, "
                                "which a small periodic process grid has"
                              : ""};
}

std::vector<int> balanced_factors(int product, int count) {
  std::vector<int> factors(count);
  MPI_Dims_create(product, count, factors.data());
  return factors;
}

std::vector<int> ascending_factors(int product, int count) {
  const std::vector<int> factors = balanced_factors(product, count);
  return {factors.rbegin(), factors.rend()};
}

}  // namespace cartwright::bench
