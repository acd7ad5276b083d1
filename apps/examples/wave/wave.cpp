// An acoustic pulse above a faster layer: 8th order in space and 2nd in time, in float.
// Usage: example-wave [CELLS [STEPS [FILE]]]
#include <cartwright/cartwright.hpp>

#include <iostream>
#include <string>
#include <vector>

using namespace cartwright;

namespace {

Stencil star(int radius) {
  std::vector<Offset> offsets;
  for (int axis = 0; axis < 3; ++axis) {
    for (int step = -radius; step <= radius; ++step) {
      if (step != 0) offsets.emplace_back(3)[axis] = step;
    }
  }
  return Stencil(offsets, "star");
}

/// The sum of the six values that are `k` cells away.
KOKKOS_INLINE_FUNCTION float ring(Near<float> p, int k) {
  return (p(-k, 0, 0) + p(k, 0, 0)) + (p(0, -k, 0) + p(0, k, 0)) + (p(0, 0, -k) + p(0, 0, k));
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const int size = argc > 1 ? std::stoi(argv[1]) : 192;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 200;
  const Grid grid(env.world(), {.cells = {size, size, size}, .stencil = star(4)});
  const Field<float> pressure("pressure", grid);
  pressure.set_boundary(GhostValue{0.0F});
  const Field<float> before = pressure.like("before");              // a step ago
  const Field<float> courant("courant", grid, {.ghost_depth = 0});  // (speed dt / dx)^2

  const auto pulse = KOKKOS_LAMBDA(Cell c) {
    const int middle = size / 2;
    const double square = 1.0 * (c.x - middle) * (c.x - middle) + (c.y - middle) * (c.y - middle) +
                          (c.z - middle) * (c.z - middle);
    return 256 / ((16 + square) * (16 + square));
  };
  fill(pressure, pulse);
  fill(before, pulse);
  fill(courant, KOKKOS_LAMBDA(Cell c) { return c.z < size / 3 ? 0.16F : 0.04F; });

  const auto leapfrog = KOKKOS_LAMBDA(Near<float> p, float older, float factor) {
    const float laplacian = (-205.F / 24 * p() + 8.F / 5 * ring(p, 1)) +
                            (-1.F / 5 * ring(p, 2) + 8.F / 315 * ring(p, 3)) -
                            1.F / 560 * ring(p, 4);
    return 2 * p() - older + factor * laplacian;
  };
  const Stage step = stage(pressure, leapfrog, pressure, pointwise(before), pointwise(courant));
  const double start = MPI_Wtime();
  iterate(steps, step.keeping(before));
  Kokkos::fence();
  const double seconds = env.world().allreduce(MPI_Wtime() - start, op::max);

  const double energy =
      reduce(op::sum, KOKKOS_LAMBDA(float p) { return p * p; }, pointwise(pressure));
  if (env.world().rank() == 0) {
    std::cout << "sum of squares " << energy << "\nMLUP/s "
              << 1e-6 * static_cast<double>(grid.domain().size()) * steps / seconds << '\n';
  }
  if (argc > 3) write_hdf5(argv[3], pressure, before);
}
