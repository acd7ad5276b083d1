#include "common/programs.hpp"
#include "heat/case.hpp"

namespace cartwright::app {

driver::Program heat_program() {
  return {
      .name = "cartwright-heat",
      .description =
          "Solves heat conduction in 1, 2 or 3 dimensions, from a YAML case in SI units.",
      .examples =
          "  cartwright-heat inputs/nafems_t4.yaml\n"
          "  mpirun -n 8 cartwright-heat inputs/heat_sink.yaml --output runs/sink\n"
          "  mpirun -n 4 cartwright-heat inputs/cooling_cube.yaml --restart --max-minutes 55\n"
          "  cartwright-heat inputs/cooling_cube.yaml --set 'domain.cells=[64,64,64]' --check\n",
      .keys = heat_keys(),
      .time_keys = heat_time_keys(),
      .fields = {"temperature", "material", "molten"},
      .pictures = {"temperature", "molten"},
      .settings = {{"HeatProblem::", ""},
                   {"HeatProblem::walls", "boundaries"},
                   {"HeatStepping::", "time."},
                   {"step", "time.step"}},
      .run = run_heat};
}

}  // namespace cartwright::app
