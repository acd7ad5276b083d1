// Prints a line for each rank, in order: its host, and the node and the site that are detected.

#include <cartwright/mapping/mpi.hpp>

#include <unistd.h>

#include <array>
#include <cstdio>
#include <vector>

int main() {
  MPI_Init(nullptr, nullptr);
  const cartwright::Machine machine = cartwright::detect_machine(MPI_COMM_WORLD);
  constexpr int length = 256;
  std::array<char, length> host{};
  gethostname(host.data(), length - 1);
  std::vector<std::array<char, length>> hosts(machine.ranks());
  MPI_Gather(host.data(), length, MPI_CHAR, hosts.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (cartwright::rank_in(MPI_COMM_WORLD) == 0) {
    for (int rank = 0; rank < machine.ranks(); ++rank) {
      const cartwright::Location& location = machine.location(rank);
      std::printf("%s %d %d\n", hosts[rank].data(), location.node, location.site);
    }
  }
  MPI_Finalize();
}
