#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/elliptic.hpp>

#include "framework/serial_field.hpp"

namespace cartwright::testing {
namespace {

using Scalar = Field<double>;

// With s = x + 2y + 3z: u = sin s, a = 1 + x and b = exp(s / 3).
KOKKOS_INLINE_FUNCTION double along(Point p) { return p.x + 2 * p.y + 3 * p.z; }

struct Manufactured {
  enum Part { a, b, f };
  Geometry geometry;
  Part part;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const Point p = geometry.center(cell);
    const double s = along(p);
    const double squares = geometry.dimension == 1 ? 1 : geometry.dimension == 2 ? 5 : 14;
    if (part != f) return part == a ? 1 + p.x : std::exp(s / 3);
    return (1 + p.x) * std::sin(s) - squares * std::exp(s / 3) * (std::cos(s) / 3 - std::sin(s));
  }
};

struct OnFaces {
  Geometry geometry;
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 2> operator()(Cell cell) const {
    return {std::exp(along(geometry.position(cell, At::faces, 0)) / 3),
            std::exp(along(geometry.position(cell, At::faces, 1)) / 3)};
  }
};

/// The value on x_min, a mix on x_max, and the gradient elsewhere.
struct ExactWalls {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    const double value = std::sin(along(ghost.position));
    const double gradient = (axis_of(ghost.face) + 1) * (is_upper(ghost.face) ? 1 : -1) *
                            std::cos(along(ghost.position));
    const double d = ghost.distance;
    if (ghost.face == Face::x_min) return 2 * value - ghost.mirror;
    if (ghost.face == Face::x_max)
      return (gradient + 2 * value + ghost.mirror * (1 / d - 1)) / (1 / d + 1);
    return ghost.mirror + d * gradient;
  }
};

struct Distance {
  Geometry geometry;
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> u) const {
    return std::fabs(u() - std::sin(along(geometry.center(u.cell()))));
  }
};

struct Outcome {
  double error;
  int iterations;
  double sum;
};

Outcome solve_manufactured(const std::vector<int>& cells, At b_at = At::centers,
                           const Communicator& comm = world(),
                           const std::function<double(Cell)>& weights = {}) {
  const auto dimension = static_cast<int>(cells.size());
  const Grid grid(comm, {.cells = cells,
                         .stencil = moore(dimension),
                         .size = std::vector(dimension, 1.0),
                         .weights = weights});
  const Scalar u("u", grid);
  const Scalar a("a", grid, {.ghost_depth = 0});
  const Scalar b("b", grid, {.components = b_at == At::faces ? 2 : 1, .at = b_at});
  const Scalar f("f", grid);
  fill(a, Manufactured{grid.geometry(), Manufactured::a});
  fill(f, Manufactured{grid.geometry(), Manufactured::f});
  b_at == At::faces ? fill(b, OnFaces{grid.geometry()})
                    : fill(b, Manufactured{grid.geometry(), Manufactured::b});
  u.set_boundary(ExactWalls{});

  const EllipticSolver solver(u, {.a = a, .b = b, .tolerance = 1e-10});
  const int iterations = solver.solve(f).iterations;

  return {reduce(op::max, Distance{grid.geometry()}, pointwise(u)), iterations, reduce(op::sum, u)};
}

void expect_second_order(const std::vector<int>& cells, At b_at = At::centers) {
  std::vector<int> finer = cells;
  for (int& count : finer) count *= 2;
  const Outcome coarse = solve_manufactured(cells, b_at);
  const Outcome fine = solve_manufactured(finer, b_at);
  EXPECT_NEAR(std::log2(coarse.error / fine.error), 2, 0.2) << cells.size();
  EXPECT_LE(std::max(coarse.iterations, fine.iterations), 15) << cells.size();
}

TEST(Elliptic, IsOfSecondOrderInFewIterationsWithAllKindsOfWall) {
  expect_second_order({37});
  expect_second_order({64, 64});
  expect_second_order({25, 19}, At::faces);
  expect_second_order({16, 17, 18});
}

TEST(SlowElliptic, TheIterationsDoNotGrowWithTheCells) {
  expect_second_order({1024, 1024});
  expect_second_order({128, 128, 128});
}

TEST(Elliptic, GivesTheBitsOfOneRank) {
  EXPECT_EQ(solve_manufactured({30, 21}).sum,
            solve_manufactured({30, 21}, At::centers, world().split(world().rank())).sum);
}

TEST(Elliptic, GivesTheSameBitsOnUnevenCuts) {
  const auto in_a_corner = [](Cell cell) { return cell.x < 9 && cell.y < 7 ? 50.0 : 1.0; };
  EXPECT_EQ(solve_manufactured({30, 21}, At::centers, world(), in_a_corner).sum,
            solve_manufactured({30, 21}).sum);
}

struct Step {
  double left;
  double right;
  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const { return cell.x < 10 ? left : right; }
};

struct Squared {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return -ghost.mirror * ghost.mirror;
  }
};

struct Noise {
  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return 1e-17 * (pattern<double>(cell) - 0.7);
  }
};

class EllipticOnARod : public ::testing::Test {
 protected:
  [[nodiscard]] double at(int x) const { return gather(u, std::vector<Cell>{{x, 3}})[0]; }

  const Grid grid{world(),
                  {.cells = {20, 9}, .stencil = Stencil{{1, 0}}, .periodic = {false, true}}};
  const Scalar u{"u", grid};
  const Scalar b{"b", grid};
};

TEST_F(EllipticOnARod, FollowsChangesOfTheCoefficientsAndTheWalls) {
  const EllipticSolver solver(u, {.b = b});
  u.set_boundary(Face::x_min, FixedValue{0.0});
  u.set_boundary(Face::x_max, FixedValue{1.0});
  for (const double right : {1.0, 1000.0}) {
    fill(b, Step{1, right});
    solver.solve(0.0);
    EXPECT_NEAR(at(9), 9.5 / (10 + 10 / right), 1e-7);
  }
  u.set_boundary(Face::x_max, FixedGradient{0.002});
  solver.solve(0.0);
  EXPECT_NEAR(at(9), 19, 1e-7);
}

/// Two tight layers, of 2 and 5 cells.
struct Layers {
  double open;
  double tight;
  KOKKOS_INLINE_FUNCTION double operator()(Cell c) const {
    return (c.x >= 3 && c.x < 5) || (c.x >= 12 && c.x < 17) ? tight : open;
  }
};

TEST_F(EllipticOnARod, AConductorBetweenInsulatorsFindsItsLevel) {
  u.set_boundary(Face::x_min, FixedValue{2e6});
  u.set_boundary(Face::x_max, FixedValue{1e6});
  for (const Layers layers : {Layers{1e-9, 1e-18}, Layers{1e-9, 1e-21}, Layers{5.96e7, 1e-12}}) {
    fill(b, layers);
    fill(u, 0.0);
    EllipticSolver(u, {.b = b}).solve(0.0);
    EXPECT_NEAR(at(8), 2e6 - 1e6 * 2 / 7, 1) << layers.tight;
  }
}

TEST_F(EllipticOnARod, ASmallChangeOnALargeLevelIsNotLost) {
  fill(u, 293.15);
  EllipticSolver(u, {.a = 4e10}).solve(4e10 * 293.15 + 1000);
  EXPECT_NEAR(at(8) - 293.15, 2.5e-8, 1e-12);
}

TEST_F(EllipticOnARod, WithoutAFixedLevelTheMeanIsZeroAndAnImbalanceIsRefused) {
  const EllipticSolver solver(u);
  u.set_boundary(Face::x_max, FixedGradient{-2.0});
  fill(u, 7.0);
  EXPECT_THAT([&] { solver.solve(0.2); }, is_refused("'u' has no solution", "add up to 18"));
  EXPECT_EQ(at(0), 7);
  EXPECT_LT(solver.solve(0.1).imbalance, 1e-14);
  EXPECT_NEAR(at(0) - at(19), 0.05 * (19.5 * 19.5 - 0.25), 1e-8);
  EXPECT_NEAR(reduce(op::sum, u), 0, 1e-11);
  EXPECT_NEAR(EllipticSolver(u, {.most_imbalance = 1}).solve(0.2).imbalance, 18.0 / 50.4, 1e-12);

  u.set_boundary(Mirror{});
  fill(b, Noise{});
  EXPECT_GT(solver.solve(b).imbalance, 0.01);
}

TEST_F(EllipticOnARod, BadInputIsRefusedWithItsCause) {
  const Scalar nodes("nodes", grid, {.at = At::nodes});
  const Scalar foreign("foreign", grid_of({20, 9}));
  fill(b, Step{1, 0});
  EXPECT_THAT([&] { EllipticSolver(u, {.b = b}).solve(1.0); },
              is_refused("coefficient b", "is 0 somewhere"));
  EXPECT_THAT([&] { EllipticSolver(u, {.a = -1.0}).solve(1.0); },
              is_refused("coefficient a", "is -1"));
  EXPECT_THAT([&] { EllipticSolver(u, {.a = 1.0}).solve(std::nan("")); },
              is_refused("right side", "nan"));
  EXPECT_THAT([&] { EllipticSolver(u).solve(foreign); },
              is_refused("'foreign' is on another grid"));
  EXPECT_THAT([&] { EllipticSolver{nodes}; }, is_refused("'nodes' has 1 at the nodes"));
  u.set_boundary(Face::x_max, Squared{});
  EXPECT_THAT([&] { EllipticSolver(u).solve(1.0); }, is_refused("'u' at x_max", "linearize"));
}

}  // namespace
}  // namespace cartwright::testing
