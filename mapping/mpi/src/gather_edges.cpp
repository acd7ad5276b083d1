#include "gather_edges.hpp"

#include <cartwright/mapping/mpi.hpp>

#include <numeric>

namespace cartwright::detail {

std::vector<GraphEdge> gather_edges(MPI_Comm comm, std::span<const GraphEdge> mine) {
  const auto count = static_cast<int>(mine.size());
  std::vector<int> counts(rank_in(comm) == 0 ? size_of(comm) : 0);
  MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  std::vector<GraphEdge> all(starts.back());
  MPI_Datatype edge = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(GraphEdge), MPI_BYTE, &edge);
  MPI_Type_commit(&edge);
  MPI_Gatherv(mine.data(), count, edge, all.data(), counts.data(), starts.data(), edge, 0, comm);
  MPI_Type_free(&edge);
  return all;
}

}  // namespace cartwright::detail
