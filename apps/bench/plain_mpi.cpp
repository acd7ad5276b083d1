#include "bench/plain_mpi.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <limits>
#include <set>

namespace cartwright::bench {

Message::Message(std::int64_t bytes) : count(static_cast<int>(bytes)), type(MPI_BYTE) {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (bytes <= most) return;
  if (bytes % 8 != 0 || bytes / 8 > most) {
    throw InputError(
        fmt::format("--bytes {}: MPI counts in an int; give at most {}, or a multiple "
                    "of 8 up to {}",
                    bytes, most, 8 * most));
  }
  count = static_cast<int>(bytes / 8);
  type = MPI_UINT64_T;
}

Datatype::Datatype(const Subarray& box) {
  MPI_Type_create_subarray(static_cast<int>(box.whole.size()), box.whole.data(), box.extents.data(),
                           box.start.data(), MPI_ORDER_C, MPI_DOUBLE, &handle_);
  MPI_Type_commit(&handle_);
}

DistGraph::DistGraph(MPI_Comm parent, Neighborhood neighbors) {
  auto& [sources, destinations] = neighbors;
  std::erase(sources, no_rank);
  std::erase(destinations, no_rank);
  const std::vector<int> ones(sources.size() + destinations.size() + 1, 1);
  MPI_Dist_graph_create_adjacent(parent, static_cast<int>(sources.size()), sources.data(),
                                 ones.data(), static_cast<int>(destinations.size()),
                                 destinations.data(), ones.data(), MPI_INFO_NULL, /*reorder=*/0,
                                 &handle_);
  has_duplicate_edges_ = std::set(sources.begin(), sources.end()).size() < sources.size();
  MPI_Allreduce(MPI_IN_PLACE, &has_duplicate_edges_, 1, MPI_C_BOOL, MPI_LOR, parent);
}

std::string DistGraph::known_fault() const {
  return has_duplicate_edges_ ? "some MPI libraries mix up the edges between the same two ranks, "
                                "which a small periodic process grid has"
                              : "";
}

std::vector<int> balanced_factors(int product, int count) {
  std::vector<int> factors(count);
  MPI_Dims_create(product, count, factors.data());
  return factors;
}

}  // namespace cartwright::bench
