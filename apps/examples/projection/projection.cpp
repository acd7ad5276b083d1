// The Taylor-Green vortex between slippery walls, by Chorin's projection on a staggered grid.
#include <cartwright/cartwright.hpp>
#include <cartwright/solvers/elliptic.hpp>

#include <cstdio>

using namespace cartwright;
using Vector = Kokkos::Array<double, 2>;

constexpr int n = 32;
constexpr double h = std::numbers::pi / n;
constexpr double viscosity = 0.1;

KOKKOS_INLINE_FUNCTION Vector vortex(Cell c, double time) {
  const double decay = std::exp(-2 * viscosity * time);
  return {decay * std::sin(c.x * h) * std::cos((c.y + 0.5) * h),
          -decay * std::cos((c.x + 0.5) * h) * std::sin(c.y * h)};
}

/// Of the component along (x, y), without the pressure.
KOKKOS_INLINE_FUNCTION double acceleration(Near<double> u, Near<double> v, int x, int y) {
  const double across = (v() + v(-x, -y) + v(y, x) + v(y - x, x - y)) / 4;
  const double carried = (u() * (u(x, y) - u(-x, -y)) + across * (u(y, x) - u(-y, -x))) / (2 * h);
  return viscosity * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) - 4 * u()) / (h * h) - carried;
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(), {.cells = {n, n}, .stencil = D2Q9, .size = {n * h, n * h}});
  const Field<double> velocity("velocity", grid, {.components = 2, .at = At::faces});
  for (const Face wall : grid.walls()) velocity.set_boundary(wall, axis_of(wall), FixedValue{0.0});
  fill(velocity, KOKKOS_LAMBDA(Cell c) { return vortex(c, 0); });
  const Field<double> trial = velocity.like("trial");
  const Field<double> source("source", grid);
  const Field<double> pressure("pressure", grid);

  constexpr double dt = 0.01;
  const auto predict = KOKKOS_LAMBDA(Near<double> u) {
    return Vector{u[0]() + dt * acceleration(u[0], u[1], 1, 0),
                  u[1]() + dt * acceleration(u[1], u[0], 0, 1)};
  };
  const auto outflow = KOKKOS_LAMBDA(Near<double> u) {
    return (u[0](1, 0) - u[0]() + u[1](0, 1) - u[1]()) / h;
  };
  const auto minus_outflow = KOKKOS_LAMBDA(Near<double> u) { return -outflow(u) / dt; };
  const auto correct = KOKKOS_LAMBDA(Near<double> u, Near<double> p) {
    return Vector{u[0]() - dt * (p() - p(-1, 0)) / h, u[1]() - dt * (p() - p(0, -1)) / h};
  };
  const EllipticSolver poisson(pressure);  // -div grad p = f, with the walls of p
  while (velocity.step() < 100) {
    sweep(trial, predict, velocity);
    sweep(source, minus_outflow, trial);
    poisson.solve(source);
    sweep(velocity, correct, pointwise(trial), pressure);
    velocity.advance(dt);
  }

  const auto errors = KOKKOS_LAMBDA(Near<double> u) {
    return Vector{std::fabs(u[0]() - vortex(u.cell(), u.time())[0]), std::fabs(outflow(u))};
  };
  const Vector worst = reduce(op::max, errors, velocity);
  if (env.world().rank() == 0)
    std::printf("largest error %.6f, largest divergence %.1e\n", worst[0], worst[1]);
  return worst[0] < 1e-3 && worst[1] < 1e-10 ? 0 : 1;
}
