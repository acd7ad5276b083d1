#include <cartwright/cartwright.hpp>
using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);  // starts MPI and Kokkos
  const Grid grid(env.world(), {.cells = {256, 256, 256}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  u.set_boundary(Face::z_max, FixedValue{0.0});  // the other walls are insulated
  fill(u, KOKKOS_LAMBDA(Cell c) { return c.x < 128 ? 1.0 : 0.0; });

  const auto diffuse = KOKKOS_LAMBDA(Near<double> n) {
    const double around = n(1, 0, 0) + n(-1, 0, 0) + n(0, 1, 0) + n(0, -1, 0) +  //
                          n(0, 0, 1) + n(0, 0, -1);
    return 0.4 * n(0, 0, 0) + 0.1 * around;
  };
  iterate(u, 1000, diffuse);  // exchanges halos while it computes
  write_hdf5("heat.hdf", u);  // one file, from all ranks
}
