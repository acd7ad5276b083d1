// Materials whose surfaces lie anywhere in the cells, against closed forms.

#include "solvers/geometry/meshes.hpp"
#include "solvers/heat/heat_cases.hpp"

#include <cmath>
#include <fstream>
#include <numbers>

namespace cartwright::testing {
namespace {

using std::numbers::pi;

struct Layer {
  double from;
  double to;
  double conductivity;
  double capacity;
};

/// Layers from a hundredth of a cell to several cells thick fill a wall from 0 to 1.
std::vector<Layer> random_layers(Random& random) {
  std::vector<Layer> layers;
  while (layers.empty() || layers.back().to < 1) {
    const double at = layers.empty() ? 0 : layers.back().to;
    layers.push_back({at, std::min(1.0, at + std::pow(10, random.uniform(-3, -0.3))),
                      std::pow(10, random.uniform(-2, 2.6)), std::pow(10, random.uniform(0, 3))});
  }
  return layers;
}

std::vector<Material> materials_of(const std::vector<Layer>& layers, int axis, Random& random) {
  std::vector<Material> materials;
  for (const Layer& layer : layers) {
    Point min{-1, -1, -1};
    Point max{2, 2, 2};
    min[axis] = layer.from;
    max[axis] = random.coin() ? layer.to : 2;
    materials.push_back({layer.conductivity, layer.capacity, 1});
    if (materials.size() == 1) continue;
    materials.back().shape =
        random.coin()
            ? Shape::box(min, max)
            : Shape::where(formula("{0} > {1} and {0} < {2}", "xyz"[axis], min[axis], max[axis]));
  }
  return materials;
}

double resistance_up_to(const std::vector<Layer>& layers, double depth) {
  double sum = 0;
  for (const Layer& layer : layers)
    sum += (std::clamp(depth, layer.from, layer.to) - layer.from) / layer.conductivity;
  return sum;
}

Grid unit_grid(Random& random, int dimension) {
  return make_grid(random.list(dimension, 8, 13), std::vector(dimension, 1.0));
}

TEST(HeatParts, LayersConductInSeriesWhereverTheyLie) {
  Random random(150);
  for (int trial = 0; trial < 15; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = 1 + trial % 3;
    const int axis = random.between(0, dimension - 1);
    const std::vector<Layer> layers = random_layers(random);
    const double inside = random.coin() ? 0 : 0.13;
    HeatSolver solver(
        unit_grid(random, dimension),
        {.materials = materials_of(layers, axis, random),
         .walls = {{face_of(axis, false), inside == 0 ? ThermalWall{WallTemperature{100}}
                                                      : WallConvection{1 / inside, 100}},
                   {face_of(axis, true), WallConvection{25, 20}}}});
    ASSERT_TRUE(solver.solve_steady(1e-10).converged);
    const double flux = 80 / (inside + resistance_up_to(layers, 1) + 0.04);
    EXPECT_NEAR(solver.heat_flow(face_of(axis, false)) / flux, 1, 1e-9);
    EXPECT_NEAR(solver.heat_flow(face_of(axis, true)) / flux, -1, 1e-9);
    for (const Layer& layer : layers) {
      for (const double depth : {layer.from, random.uniform(layer.from, layer.to), layer.to}) {
        Point point{random.uniform(0, 1), random.uniform(0, 1), random.uniform(0, 1)};
        point[axis] = depth;
        EXPECT_NEAR(solver.temperature_at(point),
                    100 - flux * (inside + resistance_up_to(layers, depth)), 1e-7);
      }
    }
  }
}

TEST(HeatParts, LayersConductSideBySideAndStoreTheirHeat) {
  Random random(151);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = 2 + trial % 2;
    const int axis = random.between(0, dimension - 1);
    const int along = (axis + 1) % dimension;
    const std::vector<Layer> layers = random_layers(random);
    const double hot = layers[layers.size() / 2].to;
    double conductance = 0;
    double capacity = 0;
    double heat = 0;
    for (const Layer& layer : layers) {
      conductance += (layer.to - layer.from) * layer.conductivity;
      capacity += (layer.to - layer.from) * layer.capacity;
      if (layer.to <= hot) heat = 100 * capacity;
    }
    const Grid grid = unit_grid(random, dimension);
    HeatProblem problem{.materials = materials_of(layers, axis, random),
                        .initial_temperature = formula("100*({} < {})", "xyz"[axis], hot)};
    HeatSolver insulated(grid, problem);
    EXPECT_GE(insulated.stability_limit(), 0.9 * HeatSolver::safe_step(grid, problem));
    insulated.solve_steady(1e-10);
    EXPECT_NEAR(insulated.temperature_at({0.5, 0.5, 0.5}) * capacity / heat, 1, 1e-6);

    problem.walls = {{face_of(along, false), WallTemperature{1}},
                     {face_of(along, true), WallTemperature{0}}};
    HeatSolver fins(grid, problem);
    ASSERT_TRUE(fins.solve_steady(1e-10).converged);
    EXPECT_NEAR(fins.heat_flow(face_of(along, false)) / conductance, 1, 1e-9);
  }
}

/// Of a unit square or cube between two temperatures along x.
double conductance_of(const Shape& shape, double conductivity, const std::vector<int>& cells) {
  HeatSolver solver(
      make_grid(cells, std::vector(cells.size(), 1.0)),
      {.materials = {{1}, {.conductivity = conductivity, .shape = shape}},
       .walls = {{Face::x_min, WallTemperature{1}}, {Face::x_max, WallTemperature{0}}}});
  EXPECT_TRUE(solver.solve_steady(1e-6).converged);
  return solver.heat_flow(Face::x_min);
}

/// Of a square array of cylinders: Rayleigh's series, after Perrins, McKenzie and McPhedran (1979).
double array_of_cylinders(double radius, double conductivity) {
  const double f = pi * radius * radius;
  const double t = (1 + conductivity) / (1 - conductivity);
  return 1 - 2 * f / (t + f - 0.305827 * std::pow(f, 4) * t / (t * t - 1.402958 * std::pow(f, 8)));
}

TEST(HeatParts, CurvedPartsHaveTheirTrueSize) {
  Random random(152);
  for (const double conductivity : {1e-4, 0.1, 3.0, 1e4}) {
    for (const int cells : {15, 32}) {
      const double radius = random.uniform(0.25, 0.33);
      const double found =
          conductance_of(Shape::sphere({0.5, 0.5}, radius), conductivity, {cells, cells + 1});
      // Whole cells are off by up to a third of one.
      const double slack = (std::abs(std::log10(conductivity)) > 2 ? 0.025 : 0.1) / cells;
      EXPECT_LT((found - array_of_cylinders(radius - slack, conductivity)) *
                    (found - array_of_cylinders(radius + slack, conductivity)),
                0)
          << conductivity << " on " << cells;
    }
  }
  // Maxwell's formula, whose next term is 1e-4 here. The slack is 0.03 cells of the radius.
  const double share = 4 * pi / 3 * 0.027;
  for (const Shape& ball : {Shape::sphere({0.5, 0.5, 0.5}, 0.3),
                            Shape::where(formula("(x-0.5)^2 + (y-0.5)^2 + (z-0.5)^2 < 0.09"))}) {
    EXPECT_NEAR(conductance_of(ball, 1e5, {16, 15, 17}), (1 + 2 * share) / (1 - share), 8e-3);
  }
}

TEST(HeatParts, ThinSheetsConductAndInsulateAtAnyAngle) {
  Random random(153);
  const ScratchFolder folder;
  for (int trial = 0; trial < 6; ++trial) {
    SCOPED_TRACE(trial);
    const double slope = random.uniform(0.02, 0.8);
    const double width = std::pow(10, random.uniform(-1.3, 0.2)) / 40;
    const double cosine = 1 / std::hypot(1, slope);
    const double half = width / 2 / cosine;
    const Shape fin = Shape::where(formula("abs(y - 0.5013 - {}*(x - 0.5)) < {}", slope, half));
    EXPECT_NEAR(conductance_of(fin, 1e7, {40, 40}) / (1e7 * width * cosine), 1, 0.04);

    Mesh sheet = cuboid({0.5013 - half, -1, -1}, {0.5013 + half, 2, 2});
    for (auto& triangle : sheet) {
      for (Point& corner : triangle) corner.x += slope * (corner.y - 0.5);
    }
    const auto path = folder / fmt::format("sheet{}.stl", world().rank());
    std::ofstream(path) << ascii_stl(sheet);
    EXPECT_NEAR(conductance_of(Shape::stl(path), 1e-7, {40, 40}) / (1e-7 / width / cosine), 1,
                0.02);
  }
  const Shape wire = Shape::cylinder({0.5, 0.47, 0.52}, {1, 0.3, 0.2}, 0.01);
  EXPECT_NEAR(conductance_of(wire, 1e8, {12, 12, 12}) / (1e8 * pi * 1e-4 / std::sqrt(1.13)), 1,
              0.1);
}

TEST(HeatParts, AChipOffTheGridLinesIsAsHotAsItsInterfaceMakesIt) {
  // Air, copper, a layer of paste and a chip of 10 W, on cells of 0.5 mm.
  Random random(154);
  for (int trial = 0; trial < 4; ++trial) {
    const double top = random.uniform(2e-3, 2.5e-3);
    const Point min{random.uniform(2e-3, 2.5e-3), random.uniform(2e-3, 2.5e-3), top + 5e-5};
    const Point max{min.x + 5.2e-3, min.y + 4.9e-3, min.z + 1.8e-3};
    HeatSolver solver(
        make_grid({20, 20, 10}, {0.01, 0.01, 0.005}),
        {.materials = {{0.026},
                       {.conductivity = 4e4, .shape = Shape::box({}, {1, 1, top})},
                       {.conductivity = 1, .shape = Shape::box({min.x, min.y, top}, max)},
                       {.conductivity = 2e4, .shape = Shape::box(min, max)}},
         .walls = {{Face::z_min, WallTemperature{0}}},
         .source =
             formula("(x > {} and x < {} and y > {} and y < {} and z > {} and z < {})*{}", min.x,
                     max.x, min.y, max.y, min.z + 6e-4, max.z, 10 / (5.2e-3 * 4.9e-3 * 1.2e-3))});
    ASSERT_TRUE(solver.solve_steady(1e-8).converged);
    const double rise = 10 * 5e-5 / (5.2e-3 * 4.9e-3);
    EXPECT_NEAR(solver.temperature_at({5e-3, 5e-3, max.z}) / rise, 1, 0.03) << trial;
    EXPECT_NEAR(reduce(op::max, solver.temperature()) / rise, 1, 0.03) << trial;
  }
}

/// The mean over a heater from `from` to `to` of the resistance from 0 to where it is, or to
/// `depth` if that is nearer.
double mean_resistance(const std::vector<Layer>& layers, Interval heater, double depth) {
  constexpr int samples = 4000;
  double sum = 0;
  for (int i = 0; i < samples; ++i) {
    sum += resistance_up_to(layers,
                            std::min(depth, heater.low + (i + 0.5) / samples * heater.width()));
  }
  return sum / samples;
}

TEST(HeatParts, AHeaterAmongLayersHeatsItsOwnSide) {
  Random random(155);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = 1 + trial % 3;
    const int axis = random.between(0, dimension - 1);
    // Metal, an insulator and a foil, within a cell or two. The foil may lie on the wall.
    const bool is_on_wall = trial % 4 == 0;
    const double top = is_on_wall ? 1 : random.uniform(0.3, 0.9);
    const Interval foil{top - random.uniform(1e-3, 0.01), top};
    const double metal = foil.low - random.uniform(0.005, 0.05);
    std::vector<Layer> layers{{0, metal, 200, 1},
                              {metal, foil.low, 0.01, 1},
                              {foil.low, top, random.one_of({0.02, 15.0, 400.0}), 1}};
    if (!is_on_wall) layers.push_back({top, 1, random.one_of({0.03, 100.0}), 1});
    HeatSolver solver(unit_grid(random, dimension),
                      {.materials = materials_of(layers, axis, random),
                       .walls = {{face_of(axis, false), WallTemperature{0}},
                                 {face_of(axis, true), WallConvection{2, 0}}},
                       .source = formula("({0} > {1} and {0} < {2})*{3}", "xyz"[axis], foil.low,
                                         top, 1 / foil.width())});
    ASSERT_TRUE(solver.solve_steady(1e-10).converged);
    const double up = mean_resistance(layers, foil, 1) / (resistance_up_to(layers, 1) + 0.5);
    EXPECT_NEAR(solver.heat_flow(face_of(axis, true)), -up, 1e-6);
    EXPECT_NEAR(solver.heat_flow(face_of(axis, false)), up - 1, 1e-6);
    for (const double depth : {metal, random.uniform(metal, top), foil.low, top, (top + 1) / 2}) {
      Point point{random.uniform(0, 1), random.uniform(0, 1), random.uniform(0, 1)};
      point[axis] = depth;
      EXPECT_NEAR(solver.temperature_at(point),
                  mean_resistance(layers, foil, depth) - up * resistance_up_to(layers, depth), 1e-5)
          << depth;
    }
  }
}

TEST(HeatParts, AHeaterAmongLayersStartsColdAndKeepsItsJoules) {
  const auto run_on = [](const Communicator& comm) {
    HeatSolver solver(make_grid({6, 8}, {1, 1}, {}, comm),
                      {.materials = {{10, 1, 1}, {0.1, 1, 1, Shape::box({0, 0.47}, {1, 0.53})}},
                       .source = formula("1000*(y > 0.48 and y < 0.49)*(t > 0.1 and t < 0.3)")});
    solver.set_time_steps(TimeSteps::dividing(1, solver.stability_limit()));
    EXPECT_EQ(solver.temperature_at({0.5, 0.485}), 0);
    solver.advance(solver.time_steps()->count() / 4);
    // 10 W/m^2 leave through 0.15 and 0.45 m^2 K/W, and the two sides are nearly alike.
    const double above_the_sides = solver.temperature_at({0.5, 0.485}) -
                                   0.75 * solver.temperature_at({0.5, 0.47}) -
                                   0.25 * solver.temperature_at({0.5, 0.53});
    EXPECT_NEAR(above_the_sides, 10 * (0.15 * 0.45 / 0.6 - 0.1 / 8), 0.01);
    solver.advance(to_the_end);
    EXPECT_NEAR(mean_temperature(solver), 2, 0.01);
    return temperatures(solver);
  };
  EXPECT_EQ(run_on(world()), run_on(Communicator(MPI_COMM_SELF)));
}

TEST(HeatParts, HeatersThatTakeTurnsInOneCellEachHeatTheirOwnSide) {
  // 1 W/m^2 behind 0.2 m^2 K/W, then as much behind 0.6, beside a weak source everywhere.
  HeatSolver solver(
      make_grid({8}, {1}),
      {.materials = {{0.1, 1, 1}, {1e6, 1, 1, Shape::box({}, {0.51})}},
       .walls = {{Face::x_min, WallTemperature{0}}},
       .source = formula(
           "500*((abs(x - 0.53) < 0.001)*(t < 50) + (abs(x - 0.57) < 0.001)*(t > 50)) + 1e-6")});
  solver.set_adaptive_steps(100, 25);
  while (solver.time() < 25) solver.advance(1);
  EXPECT_NEAR(solver.temperature_at({0.9}), 0.2, 1e-3);
  solver.advance(to_the_end);
  EXPECT_NEAR(solver.temperature_at({0.9}), 0.6, 1e-3);
}

TEST(HeatParts, AProbeBesideASlotReadsItsOwnSheet) {
  Random random(158);
  for (int trial = 0; trial < 20; ++trial) {
    const double slot = random.uniform(0.4, 0.6);
    const double top = random.one_of({1.0, 0.5, 0.57});
    HeatSolver solver(
        make_grid({20, 8}, {1, 1}),
        {.materials = {{0.003},
                       {.conductivity = 400, .shape = Shape::box({0, top - 0.02}, {1, top})},
                       {.conductivity = 0.003, .shape = Shape::box({slot, 0}, {slot + 0.02, 1})}},
         .walls = {{Face::x_min, WallTemperature{1}}, {Face::x_max, WallTemperature{0}}}});
    ASSERT_TRUE(solver.solve_steady(1e-8).converged);
    for (const double depth : {1e-3, 0.013}) {
      EXPECT_NEAR(solver.temperature_at({slot - 0.002, top - depth}), 1, 0.01)
          << slot << ", " << top;
      EXPECT_NEAR(solver.temperature_at({slot + 0.022, top - depth}), 0, 0.01)
          << slot << ", " << top;
    }
  }
}

TEST(HeatParts, APlaneOfCopperConductsPastWhatSharesItsCells) {
  Random random(156);
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    // A board of 50 by 2 mm on cells of 1 by 0.5 mm. Above the plane lies a trace, or a chip.
    const double plane = random.uniform(0.52e-3, 0.6e-3);
    const double above = plane + random.uniform(0.15e-3, 0.3e-3);
    const bool is_chip = trial % 2 == 1;
    const double from = random.uniform(0.01, 0.03);
    const Shape other = Shape::box({from, above}, {from + 2e-3, above + (is_chip ? 1e-3 : 7e-5)});
    HeatSolver solver(
        make_grid({50, 4}, {0.05, 2e-3}),
        {.materials = {{0.3},
                       {.conductivity = 400, .shape = Shape::box({0, plane}, {1, plane + 35e-6})},
                       {.conductivity = 400, .shape = other}},
         .walls = {{Face::x_min, WallTemperature{1}}, {Face::x_max, WallTemperature{0}}}});
    ASSERT_TRUE(solver.solve_steady(1e-8).converged);
    EXPECT_NEAR(solver.heat_flow(Face::x_min) / ((400 * 35e-6 + 0.3 * 2e-3) / 0.05), 1.02, 0.035);
    EXPECT_EQ(std::isinf(solver.unresolved_gaps().y), is_chip);
  }
}

TEST(HeatParts, AProbeUnderAFluxReadsTheMetalUpToItsEdge) {
  Random random(157);
  for (int trial = 0; trial < 20; ++trial) {
    const double edge = random.uniform(0.4, 0.6);
    HeatSolver solver(
        make_grid({10, 10}, {1, 1}),
        {.materials = {{0.026}, {.conductivity = 400, .shape = Shape::box({}, {edge, 1})}},
         .walls = {{Face::y_min, WallTemperature{0}},
                   {Face::y_max, WallFlux{formula("2000*(x < {})", edge)}}}});
    ASSERT_TRUE(solver.solve_steady(1e-8).converged);
    for (const double inside : {1e-4, 0.01, 0.04})
      EXPECT_NEAR(solver.temperature_at({edge - inside, 1}), 5, 0.15) << edge << ", " << inside;
  }
}

HeatProblem hot_ball_in_air() {
  return {
      .materials = {{0.026, 1.2, 1005}, {400, 8960, 385, Shape::sphere({0.9, 0.48, 0.53}, 0.29)}},
      .initial_temperature = formula("500*((x - 0.9)^2 + (y - 0.48)^2 + (z - 0.53)^2 < 0.29^2 or "
                                     "(x + 0.1)^2 + (y - 0.48)^2 + (z - 0.53)^2 < 0.29^2)")};
}

TEST(HeatParts, CutCellsKeepTheHeatTheTimeStepAndTheBitsOfOneRank) {
  const auto run_on = [](const Communicator& comm) {
    const Grid grid = make_grid({10, 9, 9}, {1, 1, 1}, {true, false, false}, comm);
    HeatSolver solver(grid, hot_ball_in_air());
    EXPECT_GT(solver.stability_limit(), 0.8 * HeatSolver::safe_step(grid, hot_ball_in_air()));
    solver.set_time_steps(TimeSteps(solver.stability_limit()));
    solver.advance(200);
    const std::vector<double> stepped = temperatures(solver);
    EXPECT_LE(std::ranges::max(stepped), 500);
    solver.solve_steady(1e-8);
    const double copper = 4 * pi / 3 * std::pow(0.29, 3);
    EXPECT_NEAR(solver.temperature_at({0.3, 0.1, 0.1}),
                500 / (1 + (1 - copper) * 1206 / (copper * 8960 * 385)), 0.3);
    return stepped;
  };
  EXPECT_EQ(run_on(world()), run_on(Communicator(MPI_COMM_SELF)));
}

TEST(HeatParts, TheHeatThatMaterialsStoreIsRequiredWhereItMatters) {
  const Grid grid = make_grid({16}, {1});
  HeatProblem problem{
      .materials = {{1, 2, 3}, {.conductivity = 2, .shape = Shape::box({}, {0.4})}}};
  EXPECT_THAT([&] { HeatSolver(grid, problem).set_adaptive_steps(1); }, is_refused("a density"));
  EXPECT_THAT([&] { HeatSolver(grid, problem).check_steady(); }, is_refused("initial heat"));
  problem.materials[1].shape = Shape::box({}, {1});
  EXPECT_THAT([&] { HeatSolver(grid, problem); }, is_refused("nothing is left of the first"));
  HeatSolver alone(grid, {.materials = {{.conductivity = 2}}});
  EXPECT_DOUBLE_EQ(alone.stability_limit(), 1.0 / (2 * 2 * 16 * 16));
  EXPECT_THAT([&] { alone.set_goal({.end = 1}); }, is_refused("a density"));
  EXPECT_THAT([&] { return HeatSolver(grid, {.materials = {{2, 7800}}}).stability_limit(); },
              is_refused("a density"));
}

}  // namespace
}  // namespace cartwright::testing
