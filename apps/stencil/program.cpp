#include "common/programs.hpp"
#include "stencil/case.hpp"

namespace cartwright::app {

driver::Program stencil_program() {
  return {.name = "cartwright-stencil",
          .description =
              "Solves your own equations in 1, 2 or 3 dimensions, from formulas in a YAML case.",
          .examples =
              "  cartwright-stencil inputs/gray_scott.yaml\n"
              "  cartwright-stencil inputs/gray_scott.yaml --set parameters.feed=0.03 --overwrite\n"
              "  mpirun -n 4 cartwright-stencil inputs/layered_wave.yaml --output runs/wave\n"
              "  cartwright-stencil inputs/burgers.yaml --set order=8 --check\n",
          .keys = stencil_keys(),
          .time_keys = stencil_time_keys(),
          .fields_of = declared_fields,
          .settings = {{"step", "time.step"}},
          .run = run_stencil};
}

}  // namespace cartwright::app
