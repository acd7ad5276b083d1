#include <cartwright/cartwright.hpp>
using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(), {.cells = {256, 256, 256}, .stencil = D3Q7});
  const Field<double> u("u", grid);
  u.set_boundary(Face::z_max, FixedValue{0.0});
  fill(u, KOKKOS_LAMBDA(Cell c) { return c.x < 128 ? 1.0 : 0.0; });
  iterate(u, 1000, KOKKOS_LAMBDA(Near<double> n) {
    return 0.4 * n(0, 0, 0) + 0.1 * (n(1, 0, 0) + n(-1, 0, 0) + n(0, 1, 0) +
                                     n(0, -1, 0) + n(0, 0, 1) + n(0, 0, -1));
  });
  write_hdf5("heat.hdf", u);
}
