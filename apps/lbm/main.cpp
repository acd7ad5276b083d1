#include "common/command_line.hpp"
#include "lbm/run.hpp"

int main(int argc, char** argv) {
  return cartwright::app::run_program(
      argc, argv,
      {.name = "cartwright-lbm",
       .description =
           "Solves incompressible flow, and the heat that it carries, in 2 or 3 dimensions "
           "by the lattice-Boltzmann method, from a YAML case in SI units.",
       .examples = "  cartwright-lbm inputs/cavity.yaml\n"
                   "  mpirun -n 8 cartwright-lbm inputs/vortex_street.yaml --output runs/street\n"
                   "  mpirun -n 4 cartwright-lbm inputs/wing.yaml --restart --max-minutes 55\n"
                   "  cartwright-lbm inputs/cylinder.yaml --set 'domain.cells=[880,164]' --check\n",
       .run = cartwright::app::run_flow,
       .keys = cartwright::app::flow_keys});
}
