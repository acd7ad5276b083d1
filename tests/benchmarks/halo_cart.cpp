// A 2-D halo exchange with open edges in plain MPI, on MPI_Cart_create with reorder=1.
// Prints the seconds for one exchange. Usage: halo_cart DOUBLES_PER_EDGE REPEATS
#include <mpi.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) return MPI_Abort(MPI_COMM_WORLD, 2);
  const int count = std::stoi(argv[1]);
  const int repeats = std::stoi(argv[2]);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::array dims{0, 0};
  const std::array periods{0, 0};
  MPI_Dims_create(size, 2, dims.data());
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), /*reorder=*/1, &cart);
  int rank = 0;
  MPI_Comm_rank(cart, &rank);
  std::array<int, 4> neighbors{};
  MPI_Cart_shift(cart, 0, 1, neighbors.data(), &neighbors[1]);
  MPI_Cart_shift(cart, 1, 1, &neighbors[2], &neighbors[3]);

  const std::vector<double> edge(count, rank);
  std::vector ghosts(4, std::vector<double>(count, MPI_PROC_NULL));
  const auto exchange = [&] {
    std::array<MPI_Request, 8> requests{};
    for (int side = 0; side < 4; ++side) {
      MPI_Irecv(ghosts[side].data(), count, MPI_DOUBLE, neighbors[side], 0, cart, &requests[side]);
    }
    for (int side = 0; side < 4; ++side) {
      MPI_Isend(edge.data(), count, MPI_DOUBLE, neighbors[side], 0, cart, &requests[4 + side]);
    }
    MPI_Waitall(8, requests.data(), MPI_STATUSES_IGNORE);
  };
  exchange();
  MPI_Barrier(cart);
  const double start = MPI_Wtime();
  for (int i = 0; i < repeats; ++i) exchange();
  MPI_Barrier(cart);
  if (rank == 0) std::printf("%g\n", (MPI_Wtime() - start) / repeats);
  for (int side = 0; side < 4; ++side) {
    if (ghosts[side].back() != neighbors[side]) MPI_Abort(cart, 1);
  }
  return MPI_Finalize();
}
