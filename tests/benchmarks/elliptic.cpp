// -div(b grad u) = 1 in a unit cube or square with cold walls, where b varies tenfold as in
// petsc_steady. Usage: elliptic N AXES
#include <cartwright/cartwright.hpp>
#include <cartwright/solvers/elliptic.hpp>

#include <fmt/format.h>

#include <string>

using namespace cartwright;

namespace {

template <std::size_t Axes>
struct OnFaces {
  Geometry geometry;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, Axes> operator()(Cell cell) const {
    Kokkos::Array<double, Axes> b{};
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      const Point p = geometry.position(cell, At::faces, static_cast<int>(axis));
      b[axis] = 5.5 + 4.5 * std::sin(5 * p.x) * std::cos(4 * p.y) * std::cos(3 * p.z);
    }
    return b;
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  if (argc != 3) throw InputError("usage: elliptic N AXES");
  const int axes = std::stoi(argv[2]);
  const Grid grid(env.world(), {.cells = std::vector(axes, std::stoi(argv[1])),
                                .stencil = von_neumann(axes),
                                .size = std::vector(axes, 1.0)});
  const Field<double> u("u", grid);
  const Field<double> b("b", grid, {.components = axes, .at = At::faces});
  axes == 2 ? fill(b, OnFaces<2>{grid.geometry()}) : fill(b, OnFaces<3>{grid.geometry()});
  u.set_boundary(FixedValue{0.0});

  const double start = MPI_Wtime();
  const EllipticSolver solver(u, {.b = b});
  solver.solve(0.0);  // which derives the levels, and has nothing to solve
  const double ready = MPI_Wtime();
  const int iterations = solver.solve(1.0).iterations;
  Kokkos::fence();
  const double done = MPI_Wtime();
  const double highest = reduce(op::max, u);
  if (env.world().rank() != 0) return 0;
  fmt::print(
      "{{\"iterations\": {}, \"seconds\": {:.3f}, \"solve\": {:.4f}, \"highest\": {:.12e}}}\n",
      iterations, done - start, done - ready, highest);
}
