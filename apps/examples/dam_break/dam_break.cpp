// A dam breaks between water 2 m and 1 m deep: shallow water by limited slopes, Rusanov's flux and
// SSP-RK3, against Stoker's solution.
#include <cartwright/cartwright.hpp>

#include <cstdio>

using namespace cartwright;
using Pair = Kokkos::Array<double, 2>;  // the depth, and the depth times the velocity

constexpr double g = 9.81;

/// The value of the cell at `i` on its `side`, by the monotonized central slope.
KOKKOS_INLINE_FUNCTION double edge(Near<double> q, int i, int side) {
  const double a = q(i) - q(i - 1);
  const double b = q(i + 1) - q(i);
  const double slope = std::fmin(2 * std::fmin(std::fabs(a), std::fabs(b)), std::fabs(a + b) / 2);
  return q(i) + (a * b > 0 ? side * std::copysign(slope, a) / 2 : 0);
}

KOKKOS_INLINE_FUNCTION double speed(double h, double hu) {
  return std::fabs(hu / h) + std::sqrt(g * h);
}

KOKKOS_INLINE_FUNCTION double stoker(double x_over_t) {
  const double left = std::sqrt(2 * g);
  double h = 1.5;  // between the waves, where the rarefaction and the shock give one velocity
  for (int i = 0; i < 60; ++i)
    h += (2 * (left - std::sqrt(g * h)) - (h - 1) * std::sqrt(g * (h + 1) / (2 * h))) / 6;
  if (x_over_t > std::sqrt(g * h * (h + 1) / 2)) return 1;
  return std::fmin(2, std::fmax(h, std::pow(2 * left - x_over_t, 2) / (9 * g)));
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(),
                  {.cells = {400}, .stencil = von_neumann(1, 2), .size = {20}, .origin = {-10}});
  const Geometry geometry = grid.geometry();
  const double dx = geometry.spacing.x;
  const Field<double> water("water", grid, {.components = 2});
  const Field<double> flux("flux", grid, {.components = 2, .at = At::x_faces});
  for (const Face wall : grid.walls()) water.set_boundary(wall, 1, FixedValue{0.0});
  fill(water, KOKKOS_LAMBDA(Cell c) { return Pair{geometry.center(c).x < 0 ? 2.0 : 1.0, 0}; });

  const auto rusanov = KOKKOS_LAMBDA(Near<double> q) {
    const Pair l{edge(q[0], -1, 1), edge(q[1], -1, 1)};
    const Pair r{edge(q[0], 0, -1), edge(q[1], 0, -1)};
    const double s = std::fmax(speed(l[0], l[1]), speed(r[0], r[1]));
    const auto push = [](Pair w) { return w[1] * w[1] / w[0] + g / 2 * w[0] * w[0]; };
    return Pair{(l[1] + r[1] - s * (r[0] - l[0])) / 2, (push(l) + push(r) - s * (r[1] - l[1])) / 2};
  };
  const auto net = KOKKOS_LAMBDA(Near<double> f) {
    return Pair{(f[0]() - f[0](1)) / dx, (f[1]() - f[1](1)) / dx};
  };
  const auto fastest = KOKKOS_LAMBDA(Near<double> q) { return speed(q[0](), q[1]()); };
  const Stages step = ssp_rk3(stage(flux, rusanov, water), rate_of(water, net, flux));
  while (water.time() < 1.5) {
    const double dt = 0.45 * dx / reduce(op::max, fastest, pointwise(water));
    iterate({1, std::min(dt, 1.5 - water.time())}, step);
  }

  const auto measures = KOKKOS_LAMBDA(Near<double> q) {
    return Pair{q() * dx, std::fabs(q() - stoker(geometry.center(q.cell()).x / q.time())) / 400};
  };
  const Pair sums = reduce(op::sum, measures, pointwise(water));
  if (env.world().rank() == 0)
    std::printf("volume %.12f m^2, mean error of the depth %.6f m\n", sums[0], sums[1]);
  return std::abs(sums[0] - 30) < 1e-12 && sums[1] < 2e-3 ? 0 : 1;
}
