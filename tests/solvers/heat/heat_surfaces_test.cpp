// Voids, contacts, radiation and changing properties, against a wall worked out layer by layer and
// against the heat that has entered.

#include "solvers/heat/heat_cases.hpp"

#include <cmath>

namespace cartwright::testing {
namespace {

Shape slab(int axis, double from, double to) {
  Point min{-9, -9, -9};
  Point max{9, 9, 9};
  min[axis] = from;
  max[axis] = to;
  return Shape::box(min, max);
}

Property rising(double at_zero, double slope) {
  return Property::parse(fmt::format("{}*(1 + {}*T)", at_zero, slope));
}

TEST(HeatSurfaces, ALayeredWallBetweenVoidsIsExactWhereverItLies) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int dimension = random.between(1, 3);
    const int axis = random.between(0, dimension - 1);
    std::vector<double> faces{random.uniform(0.1, 0.3)};
    HeatProblem problem{{{.void_surface = WallConvection{40, 100}}}};
    double resistance = 1.0 / 40;
    for (int layer = 0; layer < 3; ++layer) {
      const double conductivity = std::pow(10, random.uniform(-1, 2));
      faces.push_back(faces.back() + std::pow(10, random.uniform(-2.5, -0.7)));
      std::array<double, 3> by_axis{7, 7, 7};
      by_axis[axis] = conductivity;
      problem.materials.push_back({.conductivity = {by_axis[0], by_axis[1], by_axis[2]},
                                   .shape = slab(axis, faces[layer], faces[layer + 1]),
                                   .name = std::to_string(layer)});
      resistance += (faces[layer + 1] - faces[layer]) / conductivity;
    }
    problem.materials.push_back(
        {.shape = slab(axis, faces.back(), 2), .void_surface = WallTemperature{20}});
    problem.contacts = {{{"2", "1"}, random.uniform(0, 0.1)}};
    resistance += problem.contacts[0].resistance;

    HeatSolver solver(make_grid(random.list(dimension, 8, 13), std::vector(dimension, 1.0)),
                      problem);
    ASSERT_TRUE(solver.solve_steady(1e-10).converged);
    const std::vector<MaterialResult> results = solver.material_results();
    const double flow = 80 / resistance;
    EXPECT_NEAR(results.front().heat_flow, flow, 1e-6 * flow);
    EXPECT_NEAR(results.front().area, 1, 1e-9);
    EXPECT_NEAR(results[1].max_temperature, 100 - flow / 40, 1e-4);
    EXPECT_NEAR(results[2].volume, faces[2] - faces[1], 1e-9);
    Point point{0.5, dimension > 1 ? 0.5 : 0, dimension > 2 ? 0.5 : 0};
    point[axis] = faces.front();
    EXPECT_NEAR(solver.temperature_at(point), 100 - flow / 40, 1e-3);
    point[axis] = 0.01;
    EXPECT_TRUE(std::isnan(solver.temperature_at(point)));
  }
}

TEST(HeatSurfaces, LayersWhoseConductivitiesChangeFollowTheirIntegrals) {
  // With a flux of 900, T + slope T^2 / 2 rises by 900 / k for each meter.
  const auto after = [](double temperature, double length, double at_zero, double slope) {
    const double potential =
        temperature + slope * temperature * temperature / 2 + 900 * length / at_zero;
    return (std::sqrt(1 + 2 * slope * potential) - 1) / slope;
  };
  HeatSolver solver(
      make_grid({17, 3}, {1, 1}),
      {.materials = {{.conductivity = rising(4, 0.01), .name = "brick"},
                     {.conductivity = rising(0.3, 0.004), .shape = slab(0, 0.41, 0.425)},
                     {.conductivity = rising(9, -0.001), .shape = slab(0, 0.425, 2)}},
       .walls = {{Face::x_min, WallTemperature{10}}, {Face::x_max, WallFlux{900}}}});
  ASSERT_TRUE(solver.solve_steady(1e-10).converged);
  const double exact = after(after(after(10, 0.41, 4, 0.01), 0.015, 0.3, 0.004), 0.575, 9, -0.001);
  EXPECT_NEAR(solver.material_results()[2].max_temperature, exact, 0.1);
}

HeatProblem wax_around_a_pin() {
  const Material air{.void_surface = WallFlux{300}};
  const Material wax{.conductivity = Property::parse("0.2 + 0.001*T"),
                     .density = 800,
                     .heat_capacity = Property::parse("2000 + 4*T"),
                     .shape = Shape::sphere({0.0103, 0.0098, 0}, 0.008),
                     .melting = Melting{.from = 40, .to = 40, .latent_heat = 2e5}};
  const Material pin{1, 2000, 900, Shape::sphere({0.011, 0.0098, 0}, 0.0023)};
  HeatProblem problem{.materials = {air, wax, pin}, .initial_temperature = 20};
  problem.materials[2].power = formula("60*(t < 110)");
  return problem;
}

TEST(HeatSurfaces, MeltingStoresAllThatEnters) {
  for (const bool implicit : {false, true}) {
    HeatSolver solver(make_grid({19, 21}, {0.02, 0.02}), wax_around_a_pin());
    const double before = solver.stored_heat();
    solver.set_goal({.end = 200},
                    {.implicit = implicit, .step = implicit ? std::optional(40.0) : std::nullopt});
    solver.run();
    const std::vector<MaterialResult> results = solver.material_results();
    const double entered = 60 * 110 + 300 * results[0].area * 200;
    EXPECT_NEAR(solver.stored_heat() - before, entered, 1e-9 * entered);
    EXPECT_GT(results[1].molten_volume, 0.05 * results[1].volume);
    EXPECT_LT(results[1].molten_volume * 800 * 2e5, entered);
  }
}

TEST(HeatSurfaces, WhatMeltsInCutCellsHasAllOfItsLatentHeat) {
  HeatProblem problem = wax_around_a_pin();
  const auto heat_at = [&](double temperature) {
    problem.initial_temperature = temperature;
    const HeatSolver solver(make_grid({19, 21}, {0.02, 0.02}), problem);
    return std::pair(solver.stored_heat() - solver.material_results()[1].molten_volume * 800 * 2e5,
                     solver.material_results()[1]);
  };
  problem.walls[Face::x_min] = WallTemperature{0};  // the level of the heat
  const auto [solid, cold] = heat_at(40);
  const auto [molten, warm] = heat_at(40 + 1e-6);
  EXPECT_EQ(cold.molten_volume, 0);
  EXPECT_NEAR(warm.molten_volume, warm.volume, 1e-9 * warm.volume);
  EXPECT_NEAR(molten, solid, 1e-6 * warm.volume * 800 * 2e5);
}

TEST(HeatSurfaces, AFoilRadiatesItsHeatAway) {
  for (const bool implicit : {false, true}) {
    HeatProblem problem{.materials = {{.void_surface = WallRadiation{0.8, 0}},
                                      {400, 9000, 400, slab(0, 0.0041, 0.0042)}},
                        .initial_temperature = 1000,
                        .temperature_unit = TemperatureUnit::kelvin};
    HeatSolver solver(make_grid({10}, {0.01}), problem);
    solver.set_goal({.end = 10}, {.implicit = implicit});
    solver.run();
    const double exact =
        std::pow(1e-9 + 3 * 2 * 0.8 * 5.670374419e-8 * 10 / (9000 * 400 * 1e-4), -1.0 / 3);
    EXPECT_NEAR(solver.material_results()[1].mean_temperature, exact, 0.5);
  }
}

TEST(HeatSurfaces, VoidsLeaveTheStepAsItIs) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int dimension = random.between(2, 3);
    const Grid grid = make_grid(std::vector(dimension, 14), std::vector(dimension, 1.0));
    const auto point = [&](double low, double high) {
      return Point{random.uniform(low, high), random.uniform(low, high),
                   dimension == 3 ? random.uniform(low, high) : 0};
    };
    const Shape shape = seed % 2 == 0 ? Shape::sphere(point(0.4, 0.6), random.uniform(0.1, 0.3))
                                      : Shape::box(point(0.1, 0.45), point(0.5, 0.9));
    HeatProblem problem{.materials = {{1, 1, 1}}, .initial_temperature = 1};
    HeatSolver plain(grid, problem);
    problem.materials.push_back({.shape = random.coin() ? shape : Shape::outside(shape),
                                 .void_surface = WallTemperature{0}});
    HeatSolver cut(grid, problem);
    for (HeatSolver* each : {&plain, &cut}) each->set_goal({.steps = 20});
    EXPECT_GE(cut.time_steps().value().size(), plain.time_steps().value().size() * (1 - 1e-9));
    cut.run();
    EXPECT_GE(reduce(op::min, cut.temperature()), 0);
    EXPECT_LE(reduce(op::max, cut.temperature()), 1);
  }
}

TEST(HeatSurfaces, ConditionsAddUpUnlessOneIsATemperature) {
  const ThermalWall in_the_sun = WallFlux{800} + WallConvection{10, 20} + WallRadiation{0.9, 20};
  HeatSolver solver(make_grid({8}, {1}), {.materials = {{1}},
                                          .walls = {{Face::x_max, in_the_sun}},
                                          .temperature_unit = TemperatureUnit::celsius});
  ASSERT_TRUE(solver.solve_steady(1e-10).converged);
  const double found = solver.temperature_at({0.5, 0, 0});
  EXPECT_NEAR(10 * (found - 20) +
                  0.9 * 5.670374419e-8 * (std::pow(found + 273.15, 4) - std::pow(293.15, 4)),
              800, 1e-6);
  EXPECT_THROW(static_cast<void>(in_the_sun + WallTemperature{1}), InputError);
  EXPECT_THROW(static_cast<void>(in_the_sun + WallFlux{1}), InputError);
}

}  // namespace
}  // namespace cartwright::testing
