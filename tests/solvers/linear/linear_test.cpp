// a u - div(grad u) = f on the unit cube, against the eigenfunctions of its finite volumes.

#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/conjugate_gradients.hpp>

#include "support/mpi_test.hpp"

#include <numbers>

namespace cartwright::testing {
namespace {

using Kind = GridMatrix::Term::Kind;
using std::numbers::pi;

struct Helmholtz {
  std::vector<int> cells;
  double a;
  bool is_periodic = false;  // or else u is 0 on the walls
};

void set_terms(const StoredMatrix& matrix, const Grid& grid, const Helmholtz& problem) {
  const Field<double> values("values", grid);
  fill(values, problem.a);
  matrix.set({Kind::storage}, values);
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int count = problem.cells[axis];
    const double face = count * count;
    const bool has_walls = !problem.is_periodic;
    fill(values, KOKKOS_LAMBDA(Cell cell) { return has_walls && cell[axis] == 0 ? 0 : face; });
    matrix.set({Kind::lower_face, axis}, values);
    fill(
        values, KOKKOS_LAMBDA(Cell cell) {
          return has_walls && (cell[axis] == 0 || cell[axis] == count - 1) ? 2 * face : 0;
        });
    matrix.set({Kind::walls, axis}, values);
  }
}

/// Adds `factor` times the product of sin(2 pi k x) over the axes.
void add_wave(const Field<double>& to, int k, double factor) {
  const Geometry geometry = to.grid().geometry();
  sweep(
      to,
      KOKKOS_LAMBDA(Near<double> own) {
        double wave = factor;
        for (int axis = 0; axis < geometry.dimension; ++axis)
          wave *= std::sin(2 * pi * k * geometry.center(own.cell())[axis]);
        return own() + wave;
      },
      pointwise(to));
}

double eigenvalue(const Helmholtz& problem, int k) {
  double sum = problem.a;
  for (const int count : problem.cells) sum += std::pow(2 * count * std::sin(pi * k / count), 2);
  return sum;
}

struct Solved {
  ConjugateGradients::Result result;
  double error;  // over the size of u
  std::vector<double> values;
};

Solved solve(const Helmholtz& problem, double size = 1, const Communicator& comm = world()) {
  const std::size_t axes = problem.cells.size();
  const Grid grid(comm, {.cells = problem.cells,
                         .stencil = von_neumann(static_cast<int>(axes)),
                         .periodic = std::vector<bool>(axes, problem.is_periodic),
                         .size = std::vector<double>(axes, 1)});
  const StoredMatrix matrix(grid);
  set_terms(matrix, grid, problem);
  ConjugateGradients solver(grid);
  solver.set_matrix(matrix, problem.is_periodic && problem.a == 0);
  for (const int k : {1, 4}) add_wave(solver.residual(), k, size * eigenvalue(problem, k));
  if (solver.is_floating()) add_constant(solver.residual(), size);
  const Field<double> u("u", grid);
  Solved solved{solver.solve(u, 1e-11), 0, gather(u, grid.domain())};
  for (const int k : {1, 4}) add_wave(u, k, -size);
  if (solver.is_floating()) add_constant(u, -gather(u, grid.domain()).front());
  solved.error = largest_magnitude(u) / size;
  return solved;
}

TEST(ConjugateGradients, FindTheExactSolutionInFewIterations) {
  for (const Helmholtz& problem : std::vector<Helmholtz>{{{101}, 0},
                                                         {{16, 16}, 0},
                                                         {{150, 97}, 0},
                                                         {{200, 11}, 300},
                                                         {{21, 18, 23}, 0},
                                                         {{37, 32}, 5, true},
                                                         {{37, 32}, 0, true}}) {
    SCOPED_TRACE(::testing::PrintToString(problem.cells));
    const Solved solved = solve(problem);
    EXPECT_TRUE(solved.result.converged);
    EXPECT_LE(solved.result.residual, 1e-11);
    EXPECT_LE(solved.result.iterations, 20);
    EXPECT_LT(solved.error, 1e-9);
  }
}

TEST(ConjugateGradients, TakeARightSideWhoseSquareIsOutOfRange) {
  for (const double size : {1e-200, 1e200}) EXPECT_LT(solve({{20, 20}, 1}, size).error, 1e-9);
  EXPECT_EQ(solve({{20, 20}, 1}, 0).result.iterations, 0);
  EXPECT_FALSE(solve({{20, 20}, 1}, HUGE_VAL).result.converged);
}

TEST(ConjugateGradients, GiveTheSameBitsOnOneRank) {
  const Helmholtz problem{{150, 97}, 2};
  const Solved together = solve(problem);
  EXPECT_EQ(solve(problem, 1, world().split(world().rank())).values, together.values);
}

TEST(ConjugateGradients, NeedAMatrix) {
  const Grid grid(world(), {.cells = {9}, .stencil = D1Q3});
  ConjugateGradients solver(grid);
  EXPECT_THAT([&] { solver.iterate(solver.spare()); }, is_refused("set_matrix"));
}

}  // namespace
}  // namespace cartwright::testing
