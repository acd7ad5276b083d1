// Laplace's equation on the unit square by Jacobi's method, on plain Kokkos Views: an exchange on
// the graph of neighbors, and a test for convergence on all ranks. The walls hold u = x^2 - y^2,
// which is then the solution everywhere.
#include <cartwright/comm/environment.hpp>
#include <cartwright/error.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>
#include <iostream>
#include <vector>

using namespace cartwright;

namespace {

using Matrix = Kokkos::View<double**>;
using Indices = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

constexpr int points = 24;  // along each axis, between the walls
constexpr double tolerance = 1e-8;

/// A rank's points along one axis have the indices 1 to `count`, between two ghosts.
struct Axis {
  Axis(int coord, int ranks)
      : before(points * coord / ranks), count(points * (coord + 1) / ranks - before) {}

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double position(int index) const {
    return (before + index) / (points + 1.0);
  }

  /// The points that the neighbor at `step` needs.
  [[nodiscard]] std::pair<int, int> edge(int step) const {
    return {step > 0 ? count : 1, step < 0 ? 2 : count + 1};
  }

  /// The ghosts that the neighbor at `step` owns.
  [[nodiscard]] std::pair<int, int> ghosts(int step) const {
    return {edge(step).first + step, edge(step).second + step};
  }

  int before;
  int count;
};

KOKKOS_INLINE_FUNCTION double solution(double x, double y) { return x * x - y * y; }

Matrix first_guess(Axis x, Axis y) {
  const Matrix u("u", x.count + 2, y.count + 2);
  const auto set_walls = KOKKOS_LAMBDA(int i, int j) {
    const bool on_wall = (x.before + i) % (points + 1) == 0 || (y.before + j) % (points + 1) == 0;
    if (on_wall) u(i, j) = solution(x.position(i), y.position(j));
  };
  Kokkos::parallel_for("walls", Indices({0, 0}, {x.count + 2, y.count + 2}), set_walls);
  return u;
}

/// One step of the nine-point scheme. Returns the largest change on this rank.
double relax(const Matrix& u, const Matrix& old) {
  Kokkos::deep_copy(old, u);
  const auto update = KOKKOS_LAMBDA(int i, int j, double& largest) {
    const double sides = old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1);
    const double corners =
        old(i - 1, j - 1) + old(i - 1, j + 1) + old(i + 1, j - 1) + old(i + 1, j + 1);
    u(i, j) = (4 * sides + corners) / 20;
    largest = fmax(largest, fabs(u(i, j) - old(i, j)));
  };
  double change = 0;
  Kokkos::parallel_reduce("relax", Indices({1, 1}, {u.extent(0) - 1, u.extent(1) - 1}), update,
                          Kokkos::Max<double>(change));
  return change;
}

double largest_error(const Matrix& u, Axis x, Axis y) {
  const auto compare = KOKKOS_LAMBDA(int i, int j, double& largest) {
    largest = fmax(largest, fabs(u(i, j) - solution(x.position(i), y.position(j))));
  };
  double error = 0;
  Kokkos::parallel_reduce("error", Indices({1, 1}, {x.count + 1, y.count + 1}), compare,
                          Kokkos::Max<double>(error));
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  std::vector dims{0, 0};
  MPI_Dims_create(env.world().size(), 2, dims.data());
  if (dims[0] > points) throw InputError("too many ranks: a block needs at least one point");

  // [graph]
  const Stencil stencil = moore(2);
  const Communicator graph = env.world().with_naming(CartesianNaming(dims)).make_graph(stencil);
  const Communicator all = graph.base();  // the same ranks and naming, fully connected
  // [graph]
  const Axis x(all.coords()[0], dims[0]);
  const Axis y(all.coords()[1], dims[1]);
  const Matrix u = first_guess(x, y);
  const Matrix old("old", u.extent(0), u.extent(1));

  // [buffers]
  std::vector<ConstBuffer> edges;
  std::vector<Buffer> ghosts;  // those beyond a wall have no source, and stay as they are
  for (const Offset& to : stencil.neighbors()) {
    edges.emplace_back(Kokkos::subview(u, x.edge(to[0]), y.edge(to[1])));
    ghosts.emplace_back(Kokkos::subview(u, x.ghosts(-to[0]), y.ghosts(-to[1])));
  }
  // [buffers]

  int steps = 0;
  // [loop]
  for (bool converged = false; !converged; ++steps) {
    const double change = relax(u, old);
    graph.alltoallw(edges, ghosts);                                  // with the neighbors
    converged = all.allreduce(change < tolerance, op::logical_and);  // with all ranks
  }
  // [loop]

  const double error = all.allreduce(largest_error(u, x, y), op::max);
  if (all.rank() == 0) std::cout << "steps " << steps << ", error " << error << '\n';
}
