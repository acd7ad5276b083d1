// Makes reorder=1 take effect in unchanged programs, through MPI's profiling interface. The calls
// that this leads to come back here with reorder=0.

#include <cartwright/mapping/reorder.h>

#include "plain_mpi.hpp"

#include <fmt/format.h>

namespace {

/// Calls that are wrong in themselves are left to MPI, with the program's own error handler.
bool is_intra(MPI_Comm comm) {
  int is_inter = 1;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &is_inter);
  return is_inter == 0;
}

bool fits(MPI_Comm comm, int ndims, const int* dims, const int* periods) {
  if (ndims < 1 || dims == nullptr || periods == nullptr) return false;
  int room = cartwright::detail::size_of(comm);
  for (int axis = 0; axis < ndims; ++axis) room = dims[axis] < 1 ? 0 : room / dims[axis];
  return room > 0;
}

/// The program knows nothing of our settings, so it cannot handle a mistake in them.
int or_end_job(MPI_Comm comm, int status) {
  if (status != MPI_ERR_ARG || *cartwright_last_error() == '\0') return status;
  if (cartwright::detail::rank_in(comm) == 0) {
    fmt::print(stderr, "cartwright: error: {}\n", cartwright_last_error());
    MPI_Abort(comm, 2);
  }
  return MPI_Barrier(comm);  // until rank 0 has spoken and ends the job
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ between MPIs
extern "C" int MPI_Cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                               int reorder, MPI_Comm* cart) {
  if (reorder == 0 || !is_intra(comm) || !fits(comm, ndims, dims, periods)) {
    return PMPI_Cart_create(comm, ndims, dims, periods, reorder, cart);
  }
  return or_end_job(comm, cartwright_cart_create(comm, ndims, dims, periods, nullptr, cart));
}

extern "C" int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                              const int sourceweights[], int outdegree,
                                              const int destinations[], const int destweights[],
                                              MPI_Info info, int reorder, MPI_Comm* graph) {
  if (reorder == 0 || !is_intra(comm) || indegree < 0 || outdegree < 0) {
    return PMPI_Dist_graph_create_adjacent(comm, indegree, sources, sourceweights, outdegree,
                                           destinations, destweights, info, reorder, graph);
  }
  return or_end_job(
      comm, cartwright_dist_graph_create_adjacent(comm, indegree, sources, sourceweights, outdegree,
                                                  destinations, destweights, info, graph));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
