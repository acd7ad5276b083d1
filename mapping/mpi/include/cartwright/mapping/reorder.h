/** @file
 * MPI's topology constructors for C, with reordering that takes effect. Both are collective.
 * They return MPI_SUCCESS or, on all ranks, MPI_ERR_ARG with the reason in cartwright_last_error.
 * CARTWRIGHT_MAPPING names a method for Cartesian grids, CARTWRIGHT_OBJECTIVE is "time", "sum" or
 * "max", CARTWRIGHT_TRAFFIC names a record whose bytes replace the stencil and the weights, and
 * CARTWRIGHT_VERBOSE=1 prints a line on each placement. */
#ifndef CARTWRIGHT_MAPPING_REORDER_H
#define CARTWRIGHT_MAPPING_REORDER_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Like MPI_Cart_create. `stencil` is a name such as "moore:1" or offsets such as "1,0;-1,0".
 * NULL takes it from CARTWRIGHT_STENCIL, or else means the nearest neighbors along the axes. */
int cartwright_cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                           const char* stencil, MPI_Comm* cart);

/** Like MPI_Dist_graph_create_adjacent. The process with rank r in the new communicator takes the
 * place in the graph that rank r of `comm` described, with its neighbors and weights in their
 * order. Moving that rank's data to it is up to the caller. */
int cartwright_dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                          const int* sourceweights, int outdegree,
                                          const int destinations[], const int* destweights,
                                          MPI_Info info, MPI_Comm* graph);

/** Why this thread's last call failed. */
const char* cartwright_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
