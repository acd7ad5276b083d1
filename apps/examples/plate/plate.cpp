// The program of docs/tutorial.md: a plate with a hot edge, a cooled edge and a round heater.
// Usage: example-plate [STEPS]
#include <cartwright/cartwright.hpp>

#include <filesystem>
#include <iostream>
#include <string>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const int last_step = argc > 1 ? std::stoi(argv[1]) : 6000;
  const Grid grid(env.world(), {.cells = {120, 60}, .stencil = D2Q5, .size = {2.0, 1.0}});
  const Field<double> temperature("temperature", grid);
  fill(temperature, 20.0);

  temperature.set_boundary(Face::x_min, FixedValue{100.0});
  const auto cooled = KOKKOS_LAMBDA(Ghost<double> ghost) {
    const double loss = 5 * ghost.distance;  // the outward slope is -5 (T - 20)
    return ghost.mirror - loss * (ghost.mirror - 20) / (1 + loss / 2);
  };
  temperature.set_boundary(Face::x_max, cooled);

  const Field<double> heater("heater", grid);
  const Geometry geometry = grid.geometry();
  const auto disk = KOKKOS_LAMBDA(Cell c) {
    const double x = geometry.center(c).x - 1.5;
    const double y = geometry.center(c).y - 0.5;
    return x * x + y * y < 0.2 * 0.2 ? 0.1 : 0.0;  // degrees a step
  };
  fill(heater, disk);
  const auto conduct = KOKKOS_LAMBDA(Near<double> t, double heating) {
    return 0.2 * (t(0, 0) + t(-1, 0) + t(1, 0) + t(0, -1) + t(0, 1)) + heating;
  };

  SnapshotSeries series("plate_output");
  const std::filesystem::path checkpoint = "plate_output/checkpoint.h5";
  if (std::filesystem::exists(checkpoint)) {
    read_checkpoint(checkpoint, {temperature});
    series.resume(env.world(), temperature.step());
  }

  const StopSignals signals;
  while (temperature.step() < last_step && !signals.received(env.world())) {
    iterate(temperature, 2000, conduct, pointwise(heater));
    const std::int64_t step = temperature.step();
    const double mean = reduce(op::sum, temperature) / static_cast<double>(grid.domain().size());
    if (env.world().rank() == 0) std::cout << "step " << step << ": mean " << mean << '\n';
    series.write({temperature, heater}, {.step = step, .time = static_cast<double>(step)});
    write_checkpoint(checkpoint, {temperature});
  }
}
