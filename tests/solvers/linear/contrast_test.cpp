// Conductances that differ by many orders, or are 0: multigrid's levels that follow the matrix.

#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/conjugate_gradients.hpp>

#include "support/mpi_test.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace cartwright::testing {
namespace contrast {

/// Unit cells between the values 1 and 0 on the walls across x.
struct Sample {
  std::vector<int> cells;
  std::vector<double> conductivities;  // x fastest
  std::vector<bool> periodic = {};
};

Box box_of(const std::vector<int>& cells) {
  Box box{{}, {1, 1, 1}};
  for (int axis = 0; axis < std::ssize(cells); ++axis) box.end[axis] = cells[axis];
  return box;
}

/// Balls at random places, which may overlap.
Sample balls(const std::vector<int>& cells, int count, int radius, double inside, double outside) {
  const Box domain = box_of(cells);
  Sample sample{cells, std::vector(domain.size(), outside)};
  std::mt19937 random(count);
  const Box reach{{-radius, -radius, -radius}, {radius + 1, radius + 1, radius + 1}};
  for (int ball = 0; ball < count; ++ball) {
    const Cell center = domain.cell(static_cast<std::int64_t>(random()) % domain.size());
    for (std::int64_t i = 0; i < reach.size(); ++i) {
      const auto [x, y, z] = reach.cell(i);
      const Cell cell{center.x + x, center.y + y, center.z + z};
      if (x * x + y * y + z * z <= radius * radius + 1 && domain.contains(cell))
        sample.conductivities[index_in(domain, cell)] = inside;
    }
  }
  return sample;
}

/// Layers across `axis`, of 1 to 3 cells, with the conductivities `of_layers` in turn.
Sample layers(const std::vector<int>& cells, int axis, const std::vector<double>& of_layers) {
  std::vector<double> profile;
  for (std::size_t i = 0; std::ssize(profile) < cells[axis]; ++i)
    profile.insert(profile.end(), i % 2 == 0 ? 3 : 1 + i % 3, of_layers[i % of_layers.size()]);
  const Box domain = box_of(cells);
  Sample sample{cells, {}};
  for (std::int64_t i = 0; i < domain.size(); ++i)
    sample.conductivities.push_back(profile[domain.cell(i)[axis]]);
  return sample;
}

void set_up(const StoredMatrix& matrix, const Field<double>& right_side, const Sample& sample) {
  using Kind = GridMatrix::Term::Kind;
  const Grid& grid = right_side.grid();
  const Box domain = grid.domain();
  const Kokkos::View<double*> k("conductivities", domain.size());
  Kokkos::deep_copy(
      k, Kokkos::View<const double*, Kokkos::HostSpace>(sample.conductivities.data(), k.size()));
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const bool wraps = grid.is_periodic(axis);
    fill(
        right_side, KOKKOS_LAMBDA(Cell cell) {
          Cell below = cell;
          below[axis] = (cell[axis] + domain.end[axis] - 1) % domain.end[axis];
          const double a = k(index_in(domain, cell));
          const double b = k(index_in(domain, below));
          return a * b == 0 || (cell[axis] == 0 && !wraps) ? 0 : 2 * a * b / (a + b);
        });
    matrix.set({Kind::lower_face, axis}, right_side);
  }
  fill(
      right_side, KOKKOS_LAMBDA(Cell cell) {
        return cell.x == 0 || cell.x == domain.end.x - 1 ? 2 * k(index_in(domain, cell)) : 0;
      });
  matrix.set({Kind::walls, 0}, right_side);
  fill(
      right_side,
      KOKKOS_LAMBDA(Cell cell) { return cell.x == 0 ? 2 * k(index_in(domain, cell)) : 0; });
}

struct System {
  explicit System(const Sample& sample, const Communicator& comm = world(), const Cuts& cuts = {})
      : grid(comm, {.cells = sample.cells,
                    .stencil = von_neumann(static_cast<int>(sample.cells.size())),
                    .periodic = sample.periodic,
                    .cuts = cuts}),
        matrix(grid),
        solver(grid),
        u("u", grid) {
    set_up(matrix, solver.residual(), sample);
    solver.set_matrix(matrix);
  }

  /// Returns the iterations.
  int solve(double tolerance) {
    const ConjugateGradients::Result result = solver.solve(u, tolerance);
    EXPECT_TRUE(result.converged);
    return result.iterations;
  }

  [[nodiscard]] std::vector<double> values() const { return gather(u, grid.domain()); }

  Grid grid;
  StoredMatrix matrix;
  ConjugateGradients solver;
  Field<double> u;
};

/// From the flow through the wall at 0.
double effective_conductivity(const Sample& sample) {
  System system(sample);
  system.solve(1e-14);
  const std::vector<double> u = system.values();
  const std::size_t length = sample.cells[0];
  double flow = 0;
  for (std::size_t i = length - 1; i < u.size(); i += length)
    flow += 2 * sample.conductivities[i] * u[i];
  return flow * static_cast<double>(length * length) / static_cast<double>(u.size());
}

void fill_roughly(const Field<double>& field, int seed) {
  fill(
      field, KOKKOS_LAMBDA(Cell cell) {
        return std::sin(seed * cell.x * cell.x + 3.0 * cell.y * cell.x + 7.0 * cell.z);
      });
}

TEST(Contrast, SeparateConductorsTakeFewIterations) {
  for (const double ratio : {1e3, 1e6}) {
    SCOPED_TRACE(ratio);
    EXPECT_LE(System(balls({33, 30, 36}, 200, 2, ratio, 1)).solve(1e-8), 22);
    EXPECT_LE(System(balls({160, 131}, 300, 3, ratio, 1)).solve(1e-8), 28);
  }
}

TEST(Contrast, SoDoNarrowPoresWithDeadEndsAndIslands) {
  const Sample pores = balls({33, 30, 36}, 400, 2, 1, 0);
  System system(pores);
  EXPECT_LE(system.solve(1e-8), 22);
  const std::vector<double> u = system.values();
  for (std::size_t i = 0; i < u.size(); ++i)
    ASSERT_NEAR(u[i], pores.conductivities[i] > 0 ? std::clamp(u[i], 0.0, 1.0) : 0, 1e-6);
}

TEST(Contrast, LayersConductInSeriesAndInParallel) {
  const Sample across = layers({47, 12, 9}, 0, {1e6, 1, 1e3, 0.5});
  double resistance = 0;
  for (int x = 0; x < 47; ++x) resistance += 1 / across.conductivities[x];
  EXPECT_NEAR(effective_conductivity(across) * resistance / 47, 1, 1e-6);

  const Sample along = layers({14, 41, 9}, 1, {1e6, 0, 1e3, 1});
  const std::vector<double>& all = along.conductivities;
  const double mean = std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  EXPECT_NEAR(effective_conductivity(along) / mean, 1, 1e-10);
}

TEST(Contrast, TheCycleIsSymmetricAndPositive) {
  const System system(balls({19, 22, 17}, 50, 2, 1e3, 1));
  const std::array<Field<double>, 2> rough{system.u, system.u.like("v")};
  fill_roughly(rough[0], 1);
  fill_roughly(rough[1], 2);
  const auto product = [&](int a, int b) {
    assign(system.solver.residual(), rough[a]);
    return inner_product(system.solver.precondition(), rough[b]);
  };
  EXPECT_GT(product(0, 0) * product(1, 1), product(0, 1) * product(0, 1));
  EXPECT_GT(product(0, 0), 0);
  EXPECT_NEAR(product(0, 1), product(1, 0), 1e-12 * product(0, 0));
}

/// For all ranks, at random places along random axes. Half of the blocks are one cell thick.
Cuts uneven_cuts(const std::vector<int>& cells, std::mt19937& random) {
  std::vector<int> dims(cells.size(), 1);
  for (int left = world().size(), factor = 2; left > 1;) {
    const std::size_t axis = random() % cells.size();
    while (left % factor != 0) ++factor;
    if (dims[axis] * factor > cells[axis]) continue;
    dims[axis] *= factor;
    left /= factor;
  }
  Cuts cuts(cells.size());
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    for (int left = dims[axis] - 1, at = 0; left > 0; --left) {
      const int room = cells[axis] - left - at;
      cuts[axis].push_back(at += random() % 2 == 0 ? 1 : 1 + static_cast<int>(random() % room));
    }
  }
  return cuts;
}

TEST(Contrast, AnyCutsGiveTheBitsOfOneRank) {
  std::mt19937 random(7);
  const auto wrapped = [](Sample sample) {
    sample.periodic.resize(sample.cells.size(), true);
    sample.periodic[0] = false;
    return sample;
  };
  for (const Sample& sample :
       {balls({27, 22, 25}, 90, 2, 1e5, 1), wrapped(balls({21, 19, 18}, 90, 2, 1, 0)),
        wrapped(balls({70, 45}, 70, 2, 1e4, 1)), wrapped(layers({90, 1, 2}, 0, {1e4, 1})),
        layers({300}, 0, {1e4, 1}), balls({45, 33, 31}, 0, 0, 1, 1)}) {
    System alone(sample, world().split(world().rank()));
    const int iterations = alone.solve(1e-6);
    for (int trial = 0; trial < 2; ++trial) {
      const Cuts cuts = uneven_cuts(sample.cells, random);
      SCOPED_TRACE(::testing::PrintToString(sample.cells) + ::testing::PrintToString(cuts));
      System together(sample, world(), cuts);
      EXPECT_EQ(together.solve(1e-6), iterations);
      EXPECT_TRUE(together.values() == alone.values());
    }
  }
}

TEST(Contrast, ASolverTakesOneMatrixAfterAnother) {
  const Sample mixed = balls({40, 37}, 40, 2, 1e5, 1);
  System reused(mixed);
  for (const Sample& sample : {balls({40, 37}, 0, 0, 1, 1), mixed, balls({40, 37}, 90, 2, 1, 0)}) {
    set_up(reused.matrix, reused.solver.residual(), sample);
    reused.solver.set_matrix(reused.matrix);
    System fresh(sample);
    EXPECT_EQ(reused.solve(1e-8), fresh.solve(1e-8));
    EXPECT_TRUE(reused.values() == fresh.values());
  }
}

}  // namespace contrast
}  // namespace cartwright::testing
