#include "common/programs.hpp"
#include "lbm/case.hpp"

namespace cartwright::app {

driver::Program flow_program() {
  return {.name = "cartwright-lbm",
          .description =
              "Solves incompressible flow, and the heat that it carries, in 2 or 3 dimensions "
              "by the lattice-Boltzmann method, from a YAML case in SI units.",
          .examples =
              "  cartwright-lbm inputs/cavity.yaml\n"
              "  mpirun -n 8 cartwright-lbm inputs/vortex_street.yaml --output runs/street\n"
              "  mpirun -n 4 cartwright-lbm inputs/wing.yaml --restart --max-minutes 55\n"
              "  cartwright-lbm inputs/cylinder.yaml --set 'domain.cells=[880,164]' --check\n",
          .keys = flow_keys(),
          .time_keys = flow_time_keys(),
          .output_keys = flow_output_keys(),
          .fields = {"velocity", "pressure", "solid", "temperature", "vorticity",
                     "average_velocity", "average_pressure", "rms_velocity"},
          .pictures = {"speed", "vorticity", "pressure", "temperature", "average_velocity",
                       "average_pressure", "rms_velocity"},
          .settings = {{"FlowProblem::", ""},
                       {"FlowProblem::initial_velocity", "initial.velocity"},
                       {"FlowProblem::ramp", "time.ramp"},
                       {"FlowProblem::average_from", "output.average.from"},
                       {"Thermal::contacts", "contacts"},
                       {"FlowReference::", "reference."},
                       {"Fluid::", "fluid."},
                       {"LatticeModel::", "lattice."},
                       {"Thermal::", "thermal."},
                       {"Collision::", ""},
                       {"Stored::", ""},
                       {"Precision::float64", "double"},
                       {"PressureOpening{0}", "{pressure: 0}"},
                       {"VelocityOpening{...}", "{velocity: [...]}"}},
          .former_defaults = {{"thermal.heat_capacity", "1"}},
          .run = run_flow};
}

}  // namespace cartwright::app
