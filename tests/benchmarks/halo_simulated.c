/* A halo exchange in plain MPI, for SimGrid's SMPI. It prints the seconds of one exchange.
 * Each rank has a cube of SIDE cells of 8 bytes, and sends to the neighbors that lie one step away
 * along at most MOST_AXES axes. Usage: halo_simulated SIDE MOST_AXES PERIODIC EXTENT... */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_dimensions = 3, most_neighbors = 26, most_cells = 128 * 128 };

/* Only the time counts, so all messages share these, and under SMPI all ranks too. */
static double out[most_cells];
static double in[most_cells];

struct Neighbor {
  int rank;
  int cells;
};

static int whole_number(const char* text) { return (int)strtol(text, NULL, 10); }

static int find_neighbors(int argc, char** argv, struct Neighbor* neighbors) {
  const int side = whole_number(argv[1]);
  const int periodic = whole_number(argv[3]);
  int offsets = 1;
  for (int i = 4; i < argc; ++i) offsets *= 3;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int count = 0;
  for (int offset = 0; offset < offsets; ++offset) {
    struct Neighbor neighbor = {0, 1};
    int axes = 0;
    int is_on_grid = 1;
    for (int i = argc - 1, stride = 1, steps = offset; i >= 4; --i, steps /= 3) {
      const int extent = whole_number(argv[i]);
      const int step = steps % 3 - 1;
      const int coord = rank / stride % extent + step;
      if (!periodic && (coord < 0 || coord == extent)) is_on_grid = 0;
      neighbor.rank += (coord + extent) % extent * stride;
      neighbor.cells *= step == 0 ? side : 1;
      axes += step != 0;
      stride *= extent;
    }
    if (is_on_grid && axes > 0 && axes <= whole_number(argv[2])) neighbors[count++] = neighbor;
  }
  return count;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc < 5 || argc > 4 + most_dimensions) return MPI_Abort(MPI_COMM_WORLD, 2);
  struct Neighbor neighbors[most_neighbors];
  const int count = find_neighbors(argc, argv, neighbors);
  MPI_Request requests[2 * most_neighbors];
  for (int i = 0; i < count; ++i) {
    const struct Neighbor other = neighbors[i];
    if (other.cells > most_cells) return MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Irecv(in, other.cells, MPI_DOUBLE, other.rank, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(out, other.cells, MPI_DOUBLE, other.rank, 0, MPI_COMM_WORLD, &requests[count + i]);
  }
  MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
  /* All ranks start at time 0. A reduction would disturb those that are not done. */
  printf("%g\n", MPI_Wtime());
  return MPI_Finalize();
}
