// A seismic shot in two dimensions: a source, two receivers, and files for other programs.
// Usage: example-shot [SPEEDS.npy], with 121 x 161 speeds of up to 3000 m/s, as y and x.
#include <cartwright/cartwright.hpp>

#include <cstdio>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  constexpr double h = 5;
  const Grid grid(env.world(), {.cells = {160, 120}, .stencil = D2Q5, .size = {800, 600}});
  const Field<double> now("pressure", grid, {.at = At::nodes});
  now.set_boundary(Face::y_max, FixedValue{0.0});  // the free surface
  const Field<double> before = now.like("before");
  const Field<double> speed = now.like("speed");
  speed.set_boundary(Mirror{});
  fill(speed, 2000.0);
  if (argc > 1) read_npy(argv[1], speed);

  const auto leapfrog = KOKKOS_LAMBDA(Near<double> p, double older, double c) {
    const double laplacian = p(1, 0) + p(-1, 0) + p(0, 1) + p(0, -1) - 4 * p();
    return 2 * p() - older + (c * p.dt() / h) * (c * p.dt() / h) * laplacian;
  };
  const auto ricker = KOKKOS_LAMBDA(int /*point*/, double time) {
    const double phase = std::numbers::pi * 25 * (time - 0.04);
    return (1 - 2 * phase * phase) * std::exp(-phase * phase);
  };
  const Receivers receivers(now, {{402.5, 301.0}, {552.5, 301.0}});
  iterate({220, 0.001},
          stage(now, leapfrog, now, pointwise(before), pointwise(speed)).keeping(before),
          inject(now, {{302.5, 301.0}}, ricker), receivers.record());
  const std::vector<double> traces = receivers.values();  // by time, then by point

  write_npy("pressure.npy", now);
  write_dataset("shot.h5", "/end/pressure", now);
  write_png("pressure.png", now, {.is_signed = true});

  std::size_t peaks[2] = {0, 1};
  for (std::size_t i = 0; i < traces.size(); ++i) {
    if (traces[i] > traces[peaks[i % 2]]) peaks[i % 2] = i;
  }
  const double delay = receivers.times()[peaks[1] / 2] - receivers.times()[peaks[0] / 2];
  if (env.world().rank() == 0) std::printf("the peak travels at %.0f m/s\n", 150 / delay);
}
