// A mixture separates in a closed box. Its mass stays and its free energy falls, until one flat
// interface is left, whose energy is 2 sqrt(2 kappa) / 3 for each unit of its length.
#include <cartwright/cartwright.hpp>

#include <cstdio>

using namespace cartwright;
using Pair = Kokkos::Array<double, 2>;

constexpr double kappa = 2;

KOKKOS_INLINE_FUNCTION double laplacian(Near<double> n) {
  return (n(1, 0) - n()) + (n(-1, 0) - n()) + (n(0, 1) - n()) + (n(0, -1) - n());
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(), {.cells = {20, 12}, .stencil = D2Q5});
  const Field<double> c("concentration", grid);
  const Field<double> mu = c.like("potential");
  const CellRandom random(/*seed=*/7);
  fill(c, KOKKOS_LAMBDA(Cell cell) { return 0.1 * random.normal(cell) + 0.06 * (cell.x - 9.5); });

  const auto potential = KOKKOS_LAMBDA(Near<double> n) {
    return n() * n() * n() - n() - kappa * laplacian(n);
  };
  const auto diffuse = KOKKOS_LAMBDA(Near<double> own, Near<double> m) {
    return own() + own.dt() * laplacian(m);
  };
  const auto mass_and_energy = KOKKOS_LAMBDA(Near<double> n) {
    const double x = n(1, 0) - n();
    const double y = n(0, 1) - n();
    return Pair{n(), (n() * n() - 1) * (n() * n() - 1) / 4 + kappa / 2 * (x * x + y * y)};
  };

  const Pair first = reduce(op::sum, mass_and_energy, c);
  Pair last = first;
  bool holds = true;
  for (int round = 0; round < 5; ++round) {
    iterate({2400, 0.0125}, stage(mu, potential, c), stage(c, diffuse, pointwise(c), mu));
    const Pair now = reduce(op::sum, mass_and_energy, c);
    holds = holds && std::abs(now[0] - first[0]) < 1e-11 && now[1] < last[1];
    if (env.world().rank() == 0)
      std::printf("t = %3.0f: mass %.9f, energy %.6f\n", c.time(), now[0], now[1]);
    last = now;
  }
  const double ratio = last[1] / (12 * 2 * std::sqrt(2 * kappa) / 3);
  if (env.world().rank() == 0) std::printf("energy over that of one interface %.4f\n", ratio);
  return holds && std::abs(ratio - 1) < 0.02 ? 0 : 1;
}
