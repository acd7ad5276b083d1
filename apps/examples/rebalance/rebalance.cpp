// A flame spreads from a corner. Its chemistry takes many small steps, but only where it burns, so
// the cuts follow it. The result is the same on any number of ranks.
#include <cartwright/cartwright.hpp>

#include <cstdio>

using namespace cartwright;

KOKKOS_INLINE_FUNCTION int small_steps(double burnt) {
  return burnt > 0.01 && burnt < 0.99 ? 50 : 0;
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const auto in_corner = [](Cell c) { return c.x < 16 && c.y < 16 ? 20.0 : 1.0; };
  Grid grid(env.world(), {.cells = {160, 120}, .stencil = D2Q5, .weights = in_corner});
  Field<double> burnt("burnt", grid);
  fill(burnt, KOKKOS_LAMBDA(Cell c) { return c.x < 8 && c.y < 8 ? 1.0 : 0.0; });

  const auto spread_and_burn = KOKKOS_LAMBDA(Near<double> n) {
    double u = 0.2 * (n(0, 0) + n(-1, 0) + n(1, 0) + n(0, -1) + n(0, 1));
    for (int left = small_steps(u); left > 0; --left) u += 0.002 * u * (1 - u);
    return u;
  };
  const auto cost = KOKKOS_LAMBDA(double u) { return static_cast<float>(1 + small_steps(u)); };

  for (int round = 0; round < 8; ++round) {
    iterate(burnt, 50, spread_and_burn);
    const Field<float> work("work", grid);
    sweep(work, cost, pointwise(burnt));
    const double before = imbalance(work);
    if (before > 1.2) {
      grid = balanced(work);
      const Field<double> moved("burnt", grid);
      redistribute(burnt, moved);
      burnt = moved;
      if (env.world().rank() == 0)
        std::printf("imbalance %.2f -> %.2f\n", before, grid.imbalance());
    }
  }
  const double cells = reduce(op::sum, burnt);
  if (env.world().rank() == 0) std::printf("%.17g cells have burnt\n", cells);
}
