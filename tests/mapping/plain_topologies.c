/* Makes a 2x4 grid and a ring in steps of two, on 8 ranks, and prints the process at each rank.
 * Usage: plain_topologies REORDER [ask] */
#include <mpi.h>
#include <stdio.h>

static void print_processes(const char* name, MPI_Comm comm) {
  int process = 0;
  int all[8];
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Allgather(&process, 1, MPI_INT, all, 1, MPI_INT, comm);
  if (process != 0) return;
  printf("%s", name);
  for (int i = 0; i < 8; ++i) printf(" %d", all[i]);
  printf("\n");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int reorder = argc > 1 && argv[1][0] == '1';
  const int dims[] = {2, 4};
  const int periods[] = {0, 0};
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, reorder, &comm);
  print_processes("cart", comm);
  if (argc > 2) {
    int rank = 0;
    const int coords[] = {1, 0};
    MPI_Cart_rank(comm, coords, &rank);
    printf("rank_at_1_0 %d\n", rank);
  }
  MPI_Comm_free(&comm);

  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int source = (rank + 6) % 8;
  const int destination = (rank + 2) % 8;
  const int weight = 1;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &source, &weight, 1, &destination, &weight,
                                 MPI_INFO_NULL, reorder, &comm);
  print_processes("graph", comm);
  MPI_Comm_free(&comm);
  return MPI_Finalize();
}
