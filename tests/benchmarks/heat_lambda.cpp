// The kernel of the library's heat example, timed on the problem of inputs/cooling_cube.yaml.
// Usage: heat_lambda N STEPS
#include <cartwright/cartwright.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <string>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  if (argc != 3) throw InputError("usage: heat_lambda N STEPS");
  const int size = std::stoi(argv[1]);
  const int steps = std::stoi(argv[2]);
  const Grid grid(env.world(), {.cells = {size, size, size}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  u.set_boundary(FixedValue{0.0});
  const double h = std::numbers::pi / size;
  const auto lowest_mode = KOKKOS_LAMBDA(Cell c) {
    return std::sin(h * (c.x + 0.5)) * std::sin(h * (c.y + 0.5)) * std::sin(h * (c.z + 0.5));
  };
  fill(u, lowest_mode);
  const auto diffuse = KOKKOS_LAMBDA(Near<double> n) {
    const double around = n(1, 0, 0) + n(-1, 0, 0) + n(0, 1, 0) + n(0, -1, 0) +  //
                          n(0, 0, 1) + n(0, 0, -1);
    return 0.4 * n(0, 0, 0) + 0.1 * around;
  };
  iterate(u, 0, diffuse);  // makes the second buffer
  const double expected = reduce(op::max, u) * std::pow(0.4 + 0.6 * std::cos(h), steps);

  const double start = MPI_Wtime();
  iterate(u, steps, diffuse);
  Kokkos::fence();
  const double seconds = grid.comm().allreduce(MPI_Wtime() - start, op::max);

  const bool correct = std::abs(reduce(op::max, u) - expected) < 1e-10;
  if (env.world().rank() == 0) {
    fmt::print("{{\"correct\": {}, \"mlups\": {:.1f}}}\n", correct,
               1e-6 * static_cast<double>(grid.domain().size()) * steps / seconds);
  }
  return correct ? 0 : 1;
}
