// A code that keeps its own Views, loops and MPI calls, and takes from Cartwright the placement,
// the halos and a sum. A sine wave diffuses around a ring with cold edges.
#include <cartwright/cartwright.hpp>

#include <cstdio>

using namespace cartwright;
using Array = Kokkos::View<double**, Kokkos::LayoutRight>;
using Loop = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

constexpr double kx = 2 * std::numbers::pi / 48;
constexpr double ky = std::numbers::pi / 30;

KOKKOS_INLINE_FUNCTION double wave(int x, int y) {
  return std::sin(kx * x) * std::sin(ky * (y + 0.5));
}

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(), {.cells = {48, 30}, .stencil = D2Q5, .periodic = {true, false}});
  const Box block = grid.owned();
  const int nx = block.extent(0);
  const int ny = block.extent(1);

  MPI_Comm cartesian = grid.make_cartesian();
  int left = 0;
  int right = 0;
  MPI_Cart_shift(cartesian, 0, 1, &left, &right);
  MPI_Comm_free(&cartesian);
  const bool agrees = right == grid.owner_of({block.end.x % 48, block.begin.y});

  Array now("now", nx + 4, ny + 4);  // with two layers of ghosts
  Array next("next", nx + 4, ny + 4);
  const Field<double> u("u", grid, now, {.ghosts = {2}});
  const Field<double> v("v", grid, next, {.ghosts = {2}});
  for (const Field<double>& field : {u, v}) field.set_boundary(FixedValue{0.0});

  const Loop cells({2, 2}, {nx + 2, ny + 2});
  const auto start = KOKKOS_LAMBDA(int i, int j) {
    now(i, j) = wave(block.begin.x + i - 2, block.begin.y + j - 2);
  };
  Kokkos::parallel_for("start", cells, start);
  for (int step = 0; step < 100; ++step) {
    exchange_halo(u);
    const auto diffuse = KOKKOS_LAMBDA(int i, int j) {
      next(i, j) = (now(i, j) + now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1)) / 5;
    };
    Kokkos::parallel_for("diffuse", cells, diffuse);
    std::swap(now, next);
    swap_values(u, v);
  }

  const double decay = std::pow((1 + 2 * std::cos(kx) + 2 * std::cos(ky)) / 5, 100);
  const auto distance = KOKKOS_LAMBDA(Near<double> n) {
    return std::fabs(n() - decay * wave(n.cell().x, n.cell().y));
  };
  const double error = reduce(op::max, distance, pointwise(u));
  const double peak = reduce(op::max, u);
  if (env.world().rank() == 0) std::printf("peak %.10f, largest error %.1e\n", peak, error);
  return agrees && error < 1e-13 ? 0 : 1;
}
