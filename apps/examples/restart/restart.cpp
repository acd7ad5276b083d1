// A run that can be stopped at any time, and goes on where it was on any number of ranks.
// Usage: example-restart STEPS
#include <cartwright/cartwright.hpp>

#include <algorithm>
#include <filesystem>
#include <string>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const std::int64_t last = argc > 1 ? std::stoll(argv[1]) : 100'000;
  const Grid grid(env.world(), {.cells = {200, 100}, .stencil = D2Q5});
  const Field<double> u("u", grid);
  u.set_boundary(Face::x_min, FixedValue{1.0});
  const auto diffuse = KOKKOS_LAMBDA(Near<double> n) {
    return 0.2 * (n(0, 0) + n(-1, 0) + n(1, 0) + n(0, -1) + n(0, 1));
  };

  const StopSignals signals;
  if (std::filesystem::exists("u.h5")) read_checkpoint("u.h5", {u});  // with its step count
  while (u.step() < last && !signals.received(env.world())) {
    iterate(u, std::min<std::int64_t>(1000, last - u.step()), diffuse);
  }
  write_checkpoint("u.h5", {u});
}
