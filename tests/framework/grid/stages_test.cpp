#include <cartwright/grid/points.hpp>
#include <cartwright/grid/random.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/runge_kutta.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/grid/sweep.hpp>

#include "framework/serial_field.hpp"

namespace cartwright::testing {
namespace {

using Pair = Kokkos::Array<double, 2>;
using Complex = Kokkos::complex<double>;

struct Ahead {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n(1); }
};

struct Both {
  KOKKOS_INLINE_FUNCTION Pair operator()(Near<double> n) const { return {n(), n()}; }
};

/// A plane, so that interpolation is exact.
struct Slopes {
  Geometry geometry;
  At at;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION static double of(Point p, int component) {
    return 1 + component + 2 * p.x - (3 + component) * p.y;
  }
  KOKKOS_INLINE_FUNCTION Pair operator()(Cell cell) const {
    return {of(geometry.position(cell, at, 0), 0), of(geometry.position(cell, at, 1), 1)};
  }
};

struct Ramp {
  KOKKOS_INLINE_FUNCTION Pair operator()(int point, double time) const {
    return {1.0 + point, time};
  }
};

class Stepping : public ::testing::Test {
 protected:
  const Grid grid{world(), {.cells = {24, 18}, .stencil = D2Q9, .size = {2, 3}, .origin = {-1, 0}}};
  const Field<double> u{"u", grid};
  const Field<double> v{"v", grid};
};

TEST_F(Stepping, WhatCannotWorkIsRefusedWithItsCause) {
  const Field<double> foreign("foreign", grid_of({24, 18}));
  const Field<double> nodes("nodes", grid, {.at = At::nodes});
  const auto refusal = [](const auto&... stages) { return [=] { iterate(1, stages...); }; };
  EXPECT_THAT(refusal(stage(u, Ahead{}, u)), is_refused("cannot write the field 'u'", "keeping"));
  EXPECT_THAT(refusal(stage(u, Ahead{}, v).keeping(v)), is_refused("cannot write the field 'v'"));
  EXPECT_THAT(refusal(stage(u, Ahead{}, v), stage(foreign, Ahead{}, v)),
              is_refused("'foreign' is on another grid"));
  EXPECT_THAT(refusal(stage(red_cells(u), Ahead{}, u)), is_refused("has that color too"));
  EXPECT_THAT(refusal(stage(cells_of_color(u, 4), Ahead{}, v)), is_refused("colors 0 to 3"));
  EXPECT_THAT(refusal(stage(together(u, u), Both{}, v)), is_refused("writes the field 'u' twice"));
  EXPECT_THAT(refusal(stage(u, Ahead{}, u).keeping(nodes)), is_refused("u.like"));
  EXPECT_THAT(refusal(stage(u, Ahead{}, v).at(0.5)), is_refused("end of the step"));
  EXPECT_THAT(refusal(stage(u, Ahead{}, v), stage(v, Ahead{}, reading(u, {{0, 1}}))),
              is_refused("offset (1, 0, 0)", "field 'u'"));
  EXPECT_THAT(refusal(Stages{}), is_refused("at least one stage"));
  EXPECT_THAT([&] { iterate({1, std::nan("")}, stage(u, Ahead{}, v)); }, is_refused("nan long"));
  EXPECT_THAT([&] { stage(u, Both{}, v); }, is_refused("has 1 components", "gives 2"));
  EXPECT_THAT([&] { ssp_rk2(rate_of(u, Ahead{}, u), rate_of(u, Ahead{}, v)); },
              is_refused("'u' by its one rate"));
  EXPECT_THAT([&] { u.set_boundary(Face::x_min, 1, Mirror{}); }, is_refused("components 0 to 0"));
  EXPECT_THAT([&] { Receivers(u, {{5, 1}}); }, is_refused("outside the grid"));
  if (world().size() == 1) return;
  EXPECT_THAT([&] { iterate({1, 1.0 + world().rank()}, stage(u, Ahead{}, v)); },
              is_refused("steps from 1 to"));
  EXPECT_THAT([&] { Receivers(u, {{0, 0.1 * world().rank()}}); }, is_refused("points"));
}

struct SecondAhead {
  KOKKOS_INLINE_FUNCTION double operator()(double /*first*/, Near<double> n) const { return n(1); }
};

struct ClockAtWall {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return ghost.time + 100 * static_cast<double>(ghost.step);
  }
};

TEST_F(Stepping, ALoopOfSweepsCarriesTheTimeToTheWalls) {
  u.set_boundary(ClockAtWall{});
  const Field<double> next = u.like("next");
  for (int step = 0; step < 3; ++step) {
    sweep(next, SecondAhead{}, pointwise(v), u);
    swap_values(u, next);
    u.advance(0.25);
  }
  EXPECT_THAT(gather(u, Box{{21, 5, 0}, {24, 6, 1}}), ElementsAre(0, 100.25, 200.5));
  EXPECT_EQ(u.time(), 0.75);
  EXPECT_EQ(next.time(), 0.5);
}

TEST_F(Stepping, AFieldThatADeepHaloHasWidenedStillTradesWithItsLike) {
  const Grid ring(world(), {.cells = {64}, .stencil = von_neumann(1), .periodic = {true}});
  const Field<double> now = patterned<double>("now", ring);
  const Field<double> older = now.like("older");
  now.set_blocking({.depth = 3, .deep_halo = true});
  for (int round = 0; round < 2; ++round) {
    iterate(now, 3, Ahead{});
    iterate(1, stage(now, Ahead{}, now).keeping(older));
    sweep(older, Ahead{}, now);
    if (round == 0) swap_values(now, older);
  }
  EXPECT_EQ(gather(older, Box{{5, 0, 0}, {6, 1, 1}})[0], pattern<double>({15}));
}

TEST_F(Stepping, SamplesReductionsAndCopiesKnowWhereValuesLie) {
  const std::vector<Point> points{{-1, 0}, {1, 3}, {0.123, 2.99}, {0.97, 0.4}};
  for (const At at : {At::centers, At::x_faces, At::y_faces, At::nodes, At::faces, At::edges}) {
    const Field<double> field("field", grid, {.components = 2, .at = at});
    fill(field, Slopes{grid.geometry(), at});
    const Grid strips(world(), {.cells = {24, 18},
                                .stencil = D2Q5,
                                .size = {2, 3},
                                .origin = {-1, 0},
                                .dims = {world().size(), 1}});
    const Field<double> copy("copy", strips, {.components = 2, .ghost_depth = 0, .at = at});
    redistribute(field, copy);
    const std::vector<double> values = sample(copy, points);
    for (std::size_t i = 0; i < values.size(); ++i)
      EXPECT_NEAR(values[i], Slopes::of(points[i / 2], static_cast<int>(i % 2)), 1e-13)
          << name_of(at);
  }
  const Field<int> ones("ones", grid, {.at = At::nodes});
  fill(ones, 1);
  EXPECT_EQ(reduce(op::sum, ones), 25 * 19);
  ones.set_boundary(GhostValue{0});
  EXPECT_EQ(reduce(op::sum, ones), 23 * 17);
}

struct FirstMoments {
  Geometry geometry;
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Near<double> n) const {
    return {n(), n() * geometry.center(n.cell()).x, n[1]()};
  }
};

TEST_F(Stepping, SourcesKeepTheirSumAndCenterAndReceiversRecordWhatSampleGives) {
  const Field<double> field("field", grid, {.components = 2});
  const std::vector<Point> points{{0.013, 1.5}, {0.02, 1.51}, {-0.7, 3}};
  const Stage source = inject(field, points, Ramp{});
  const Receivers receivers(field, points);
  std::vector<double> expected;
  for (int step = 0; step < 3; ++step) {
    iterate({1, 0.5}, source, receivers.record());
    std::ranges::copy(sample(field, points), std::back_inserter(expected));
  }
  EXPECT_EQ(receivers.values(), expected);
  EXPECT_THAT(receivers.times(), ElementsAre(0.5, 1, 1.5));
  const auto sums = reduce(op::sum, FirstMoments{grid.geometry()}, pointwise(field));
  EXPECT_NEAR(sums[0], 3 * (1 + 2 + 3), 1e-13);
  EXPECT_NEAR(sums[1], 3 * (0.013 + 2 * 0.02 - 3 * 0.7), 1e-13);
  EXPECT_NEAR(sums[2], 3 * (0 + 0.5 + 1), 1e-13);
}

TEST_F(Stepping, ReceiversRecordTheSameInBlockedPasses) {
  std::vector<std::vector<double>> records;
  for (const int depth : {1, 4}) {
    const Field<double> field("field", grid, {.components = 2, .at = At::faces});
    fill(field, Slopes{grid.geometry(), At::faces});
    field.set_blocking({.depth = depth, .tile_bytes = 1});
    const Receivers receivers(field, {{1, 3}, {0.01, 1.49}, {-0.9, 0}});
    iterate(9, inject(field, {{0.1, 1.4}}, Ramp{}), stage(u, Ahead{}, field),
            stage(field, Both{}, u), receivers.record());
    EXPECT_EQ(field.last_blocking().depth, depth);
    records.push_back(receivers.values());
  }
  EXPECT_EQ(records[0].size(), 9 * 3 * 2);
  EXPECT_EQ(records[0], records[1]);
}

// u' = v and v' = cos 2t - u in each cell, where v takes the forcing from a wall.
struct Forcing {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return std::cos(2 * ghost.time);
  }
};
struct Restoring {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n(1) - n(); }
};

TEST(RungeKutta, HasItsOrderWithSeveralFieldsAndWallsThatMove) {
  const Grid grid(world(),
                  {.cells = {1, world().size()}, .stencil = D2Q5, .dims = {1, world().size()}});
  const auto error = [&](int order, int steps) {
    const Field<double> u("u", grid);
    const Field<double> v("v", grid);
    const Field<double> force("force", grid);
    u.set_boundary(Forcing{});
    const auto with = [&](const auto&... parts) {
      return order == 2 ? ssp_rk2(parts...) : order == 3 ? ssp_rk3(parts...) : rk4(parts...);
    };
    const FieldView<double> view = u.view();  // which must go on showing the values
    iterate({steps, 1.0 / steps},
            with(rate_of(u, detail::OwnValue<double>{}, pointwise(v)), stage(force, Restoring{}, u),
                 rate_of(v, detail::OwnValue<double>{}, pointwise(force))));
    EXPECT_EQ(v.step(), steps);
    EXPECT_EQ(v.time(), 1);
    EXPECT_EQ(reduce_cells(op::max, grid.comm(), grid.owned(), view), reduce(op::max, u));
    return std::hypot(reduce(op::max, u) - (std::cos(1) - std::cos(2)) / 3,
                      reduce(op::max, v) - (2 * std::sin(2) - std::sin(1)) / 3);
  };
  for (const int order : {2, 3, 4})
    EXPECT_NEAR(std::log2(error(order, 16) / error(order, 32)), order, 0.1);
}

struct TimeOf {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n.time(); }
};

TEST_F(Stepping, EachMethodOfASplitStepGoesThroughTheWholeStep) {
  const Field<double> constant("constant", grid);
  const Field<double> flux("flux", grid);
  const auto own_time = rate_of(u, TimeOf{}, u);
  const auto with_time_of = [](const Field<double>& other, const Field<double>& field) {
    return rate_of(field, TimeOf{}, pointwise(other));
  };
  iterate({10, 0.1}, rk4(own_time), ssp_rk2(own_time), ssp_rk3(with_time_of(constant, v)),
          rk4(stage(flux, Ahead{}, v), with_time_of(flux, v)));
  for (const Field<double>& field : {u, v}) {
    EXPECT_NEAR(reduce(op::max, field), 0.5 + 0.5, 1e-14);
    EXPECT_NEAR(field.time(), 1, 1e-15);
    EXPECT_EQ(field.step(), 10);
  }
}

struct PlaneWave {
  KOKKOS_INLINE_FUNCTION Complex operator()(Cell cell) const {
    const double phase = 2 * std::numbers::pi * cell.x / 16;
    return {std::cos(phase), std::sin(phase)};
  }
};
struct Schroedinger {
  KOKKOS_INLINE_FUNCTION Complex operator()(Near<Complex> n) const {
    return Complex(0, 1) * (n(1) + n(-1) - 2.0 * n());
  }
};
struct Overlapping {
  KOKKOS_INLINE_FUNCTION Complex operator()(Near<Complex> n) const {
    return n() * Kokkos::conj(PlaneWave{}(n.cell()));
  }
};

TEST(ComplexFields, APlaneWaveTurnsAtItsFrequency) {
  const Grid grid(world(), {.cells = {16}, .stencil = von_neumann(1), .periodic = {true}});
  const Field<Complex> psi("psi", grid);
  fill(psi, PlaneWave{});
  iterate({50, 0.1}, rk4(rate_of(psi, Schroedinger{}, psi)));
  const double phase = 5 * (2 * std::cos(std::numbers::pi / 8) - 2);
  const Complex turned(std::cos(phase), std::sin(phase));
  EXPECT_LT(Kokkos::abs(reduce(op::sum, Overlapping{}, pointwise(psi)) / 16.0 - turned), 1e-8);
  EXPECT_LT(Kokkos::abs(sample(psi, {{1.0}})[0] - turned * (1.0 + PlaneWave{}({1})) / 2.0), 1e-8);
}

void smooth(const Field<double>& u, int sweeps) {
  const auto average = KOKKOS_LAMBDA(Near<double> n) {
    return (n(1, 0) + n(-1, 0) + n(0, 1) + n(0, -1)) / 4;
  };
  const Stencil star = von_neumann(2);
  iterate(sweeps, stage(red_cells(u), average, reading(u, star)),
          stage(black_cells(u), average, reading(u, star)));
}

TEST_F(Stepping, GaussSeidelConvergesAtTheSquareOfJacobisRate) {
  u.set_boundary(GhostValue{0.0});
  fill(u, 1.0);
  smooth(u, 300);
  const double before = reduce(op::sum, u);
  smooth(u, 1);
  const double jacobi = (std::cos(std::numbers::pi / 25) + std::cos(std::numbers::pi / 19)) / 2;
  EXPECT_NEAR(reduce(op::sum, u) / before, jacobi * jacobi, 1e-9);
}

struct Draws {
  CellRandom random;
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 6> operator()(Cell cell) const {
    const double normal = random.normal(cell, 3);
    return {random.uniform(cell),
            normal,
            normal * normal,
            normal * normal * normal * normal,
            normal * random.normal({cell.x + 1, cell.y, cell.z}, 3),
            normal * normal * random.uniform(cell, 3)};
  }
};

TEST(CellRandom, IsPhiloxAndHasTheMomentsOfItsDistributions) {
  EXPECT_EQ(CellRandom(0).bits({}), 0x6627e8d5e169c58dU);  // Random123's known answers
  EXPECT_EQ(CellRandom(~0U).bits({-1, -1, -1}, -1), 0x408f276d41c83b0eU);
  const Grid grid = grid_of({50, 50, 40});
  const auto sums = reduce_cells(op::sum, grid.comm(), grid.owned(), Draws{CellRandom(5)});
  const double exact[] = {0.5, 0, 1, 3, 0, 0.5};
  const double deviations[] = {0.29, 1, 1.42, 9.8, 1, 0.87};
  for (int i = 0; i < 6; ++i)
    EXPECT_NEAR(sums[i] / 1e5, exact[i], 4 * deviations[i] / std::sqrt(1e5)) << i;
}

struct Coordinates {
  KOKKOS_INLINE_FUNCTION Kokkos::Array<int, 2> operator()(Near<double> n) const {
    return {n.cell().x, -n.cell().y - 1};
  }
};

TEST_F(Stepping, ArraysReduceByEachOperator) {
  const auto by = [&](auto op) {
    const auto result = reduce(op, Coordinates{}, pointwise(u));
    return std::pair<std::int64_t, std::int64_t>(result[0], result[1]);
  };
  using ::testing::Pair;
  EXPECT_THAT(by(op::min), Pair(0, -18));
  EXPECT_THAT(by(op::max), Pair(23, -1));
  EXPECT_THAT(by(op::sum), Pair(18 * 23 * 12, -24 * 19 * 9));
  EXPECT_THAT(by(op::logical_and), Pair(0, 1));
  EXPECT_THAT(by(op::logical_or), Pair(1, 1));
}

struct Far {
  KOKKOS_INLINE_FUNCTION double operator()(Near<double> n) const { return n(0, 4) + n(-15, -4); }
};

TEST_F(Stepping, AWrappedViewKeepsItsMemoryAndAWrongOneIsRefused) {
  const int nx = grid.owned().extent(0);
  const int ny = grid.owned().extent(1);
  const Kokkos::View<double**, Kokkos::LayoutRight> rows("rows", ny + 2, nx + 6);
  const Field<double> field("own", grid, rows, {.ghosts = {3, 1}, .indices = "yx"});
  write_pattern(field);
  iterate(field, 3, Ahead{});
  const Cell first = grid.owned().begin;
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rows)(1, 3),
            pattern<double>({std::min(first.x + 3, 23), first.y}));
  EXPECT_THAT([&] { sweep(u, Far{}, field); }, is_refused("outside the declared stencil"));
  const auto wrap = [&](const ViewSpec& spec) {
    return [=, this] { Field<double>("own", grid, rows, spec); };
  };
  EXPECT_THAT(wrap({.ghosts = {2}, .indices = "yx"}), is_refused("has the extents", "needs"));
  EXPECT_THAT(wrap({.ghosts = {1}, .indices = "zx"}), is_refused("letters xy"));
  EXPECT_THAT(wrap({.ghosts = {1}, .indices = "xyc"}), is_refused("has 2 indices"));
  EXPECT_THAT(wrap({.ghosts = {}}), is_refused(".ghosts = {1}"));
}

TEST(CartesianCommunicator, HasTheGridsRanksAndCoordinates) {
  const Grid grid(adopted_on(fmt::format("{}x1", world().size())),
                  {.cells = {16, 16, 16}, .stencil = D3Q7, .periodic = {false, true, false}});
  MPI_Comm cartesian = grid.make_cartesian();
  std::vector<int> dims(3);
  std::vector<int> periods(3);
  std::vector<int> coords(3);
  MPI_Cart_get(cartesian, 3, dims.data(), periods.data(), coords.data());
  EXPECT_EQ(dims, grid.decomposition().naming().dims());
  EXPECT_THAT(periods, ElementsAre(0, 1, 0));
  EXPECT_EQ(coords, grid.comm().coords());
  MPI_Comm_free(&cartesian);
}

TEST(Exchanges, TheCutsAvoidTheHeavierOne) {
  const Stencil along_y{{0, 1, 0}};
  const Stencil along_z{{0, 0, 1}};
  for (const bool is_y_heavier : {false, true}) {
    const Grid grid(world(), {.cells = {1, 64, 64},
                              .stencil = D3Q7,
                              .exchanges = {{along_y, is_y_heavier ? 800 : 8},
                                            {along_z, is_y_heavier ? 8 : 800}}});
    if (64 % world().size() == 0) {
      EXPECT_EQ(grid.decomposition().naming().dims()[is_y_heavier ? 1 : 2], 1);
    }
  }
  const Decomposition blocks({1, 8, 8}, CartesianNaming({1, 2, 2}));
  const ProcessGraph graph(blocks, {{along_y, 3}, {along_z, 5}, {Stencil{{0, 2, 0}}, 7}});
  EXPECT_THAT(std::vector(graph.least_weights().begin(), graph.least_weights().end()),
              ElementsAre(4 * 5, 4 * 3 + 8 * 7));
}

}  // namespace
}  // namespace cartwright::testing
