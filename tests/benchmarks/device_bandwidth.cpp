// The rate at which Kokkos's default back end copies memory, and that of an exact sum.
// Usage: device_bandwidth N, for N^3 doubles
#include <cartwright/cartwright.hpp>

#include <fmt/format.h>

#include <string>

using namespace cartwright;

namespace {

double best_rate(double bytes, const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int round = 0; round < 10; ++round) {
    const double start = MPI_Wtime();
    work();
    Kokkos::fence();
    least = std::min(least, MPI_Wtime() - start);
  }
  return 1e-9 * bytes / least;
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  if (argc != 2) throw InputError("usage: device_bandwidth N");
  const int n = std::stoi(argv[1]);
  const Grid grid(env.world(), {.cells = {n, n, n}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  const CellRandom random(1);
  fill(u, KOKKOS_LAMBDA(Cell cell) { return random.normal(cell); });
  const Kokkos::View<double*> from("from", grid.owned().size());
  const Kokkos::View<double*> to("to", from.size());
  Kokkos::deep_copy(from, 1.0 / 3);
  const double bytes = 8.0 * static_cast<double>(from.size());
  const double copy = best_rate(2 * bytes, [&] { Kokkos::deep_copy(to, from); });
  const double sum = best_rate(bytes, [&] { reduce(op::sum, u); });
  fmt::print("{{\"copy_gbs\": {:.0f}, \"sum_gbs\": {:.0f}}}\n", copy, sum);
}
