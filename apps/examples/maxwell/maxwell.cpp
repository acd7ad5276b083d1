// A mode of a cubic cavity with conducting walls, on Yee's grid. Its frequency is sqrt(3) pi.
// Usage: example-maxwell [CELLS [STEPS]]; with STEPS, it also prints its speed.
#include <cartwright/cartwright.hpp>

#include <cstdio>
#include <string>

using namespace cartwright;
using Vector = Kokkos::Array<double, 3>;
using std::numbers::pi;

/// `from` plus `factor` times the curl of `v`, by differences with the cells on `Side`.
template <int Side>
KOKKOS_INLINE_FUNCTION Vector add_curl(Near<double> from, double factor, Near<double> v) {
  const auto rise = [&](int c, int axis) { return v[c].along(axis, Side) - v[c](); };
  return {from[0]() + Side * factor * (rise(2, 1) - rise(1, 2)),
          from[1]() + Side * factor * (rise(0, 2) - rise(2, 0)),
          from[2]() + Side * factor * (rise(1, 0) - rise(0, 1))};
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const int n = argc > 1 ? std::stoi(argv[1]) : 32;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 200;
  const Stencil ahead{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const Stencil behind{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
  const Grid grid(env.world(), {.cells = {n, n, n},
                                .stencil = D3Q7,
                                .size = {1, 1, 1},
                                .exchanges = {{ahead, 24}, {behind, 24}}});
  const Field<double> e("E", grid, {.components = 3, .at = At::edges});
  const Field<double> h("H", grid, {.components = 3, .at = At::faces});
  e.set_boundary(FixedValue{0.0});

  const Geometry geometry = grid.geometry();
  const auto mode = KOKKOS_LAMBDA(Cell cell) {
    Vector value{1, 1, -2};
    for (int c = 0; c < 3; ++c) {
      const Point p = geometry.position(cell, At::edges, c);
      for (int a = 0; a < 3; ++a) value[c] *= a == c ? std::cos(pi * p[a]) : std::sin(pi * p[a]);
    }
    return value;
  };
  fill(e, mode);

  using N = Near<double>;
  const auto faraday = KOKKOS_LAMBDA(N own, N v) { return add_curl<1>(own, -own.dt() * n, v); };
  const auto ampere = KOKKOS_LAMBDA(N own, N v) { return add_curl<-1>(own, own.dt() * n, v); };
  const Receivers probe(e, {{0.3, 0.4, 0.2}});
  const double dt = 0.5 / n;
  const double start = MPI_Wtime();
  iterate({steps, dt}, stage(h, faraday, pointwise(h), reading(e, ahead)).at(0.5),
          stage(e, ampere, pointwise(e), reading(h, behind)), probe.record());
  const std::vector<double> v = probe.values();
  const double seconds = MPI_Wtime() - start;

  double squares = 0;
  double products = 0;  // for a sine, v(t - dt) + v(t + dt) = 2 cos(omega dt) v(t)
  for (std::size_t i = 3; i + 3 < v.size(); ++i) {
    squares += v[i] * v[i];
    products += v[i] * (v[i - 3] + v[i + 3]) / 2;
  }
  const double ratio = std::acos(products / squares) / dt / (std::numbers::sqrt3 * pi);
  if (env.world().rank() == 0) std::printf("frequency over the exact one %.8f\n", ratio);
  if (env.world().rank() == 0 && argc > 2)
    std::printf("MLUP/s %.1f\n", 1e-6 * n * n * n * steps / seconds);
  return std::abs(ratio - 1) < 0.2 / n / n ? 0 : 1;
}
