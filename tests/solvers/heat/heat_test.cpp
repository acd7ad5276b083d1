#include "solvers/heat/heat_cases.hpp"

#include <cmath>
#include <numbers>

namespace cartwright::testing {
namespace {

enum class Kind { temperature, flux, convection };

/// T = exp(-t) sin(1 + 2x + 1.5y + z) in one material, with the source and the walls that make it
/// the solution. Steady, it has no exp(-t).
class Manufactured {
 public:
  Manufactured(int dimension, Kind kind, bool steady) : dimension_(dimension), steady_(steady) {
    const std::string decay = steady ? "1" : "exp(-t)";
    const std::string value = decay + "*sin(1 + 2*x + 1.5*y + z)";
    exact_ = formula(value);
    problem_ = {.materials = {{conductivity, 2, 1.5}}, .initial_temperature = exact_};
    double curvature = 0;
    for (int axis = 0; axis < dimension; ++axis) {
      curvature += wave[axis] * wave[axis];
      for (const bool upper : {false, true}) {
        const std::string flux = fmt::format("{}*{}*cos(1 + 2*x + 1.5*y + z)",
                                             (upper ? 1 : -1) * conductivity * wave[axis], decay);
        ThermalWall& wall = problem_.walls[face_of(axis, upper)];
        // A steady state needs one wall to set its level.
        if (kind == Kind::temperature || (kind == Kind::flux && steady && axis == 0 && !upper)) {
          wall = WallTemperature{exact_};
        } else if (kind == Kind::flux) {
          wall = WallFlux{formula(flux)};
        } else {
          wall = WallConvection{formula("3 + x + y + z"),
                                formula("{} + {}/(3 + x + y + z)", value, flux)};
        }
      }
    }
    problem_.source = formula("{}*{}", conductivity * curvature - (steady ? 0 : 3), value);
  }

  struct Errors {
    double cells = 0;   // the root mean square
    double probes = 0;  // the largest
  };

  [[nodiscard]] Errors errors_at(int cells_across) const {
    std::vector<double> size{1, 0.75, 0.5};
    size.resize(dimension_);
    const Grid grid = make_grid(std::vector<int>(dimension_, cells_across), size);
    HeatSolver solver(grid, problem_);
    if (steady_) {
      EXPECT_TRUE(solver.solve_steady(1e-10).converged);
    } else {
      // The step falls with the square of the spacing, so both errors are of one order.
      solver.set_time_steps(TimeSteps(0.1 / cells_across / cells_across, 0.1));
      solver.advance(1'000'000);
      EXPECT_EQ(solver.time(), 0.1);
    }
    Errors errors;
    double squares = 0;
    const std::vector<double> values = temperatures(solver);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const Point center = grid.geometry().center(grid.domain().cell(i));
      squares += std::pow(values[i] - exact_(center, solver.time()), 2);
    }
    errors.cells = std::sqrt(squares / static_cast<double>(values.size()));
    // Corners, edges, faces and the middle.
    const Box places{{0, 0, 0}, {3, dimension_ > 1 ? 3 : 1, dimension_ > 2 ? 3 : 1}};
    for (std::int64_t i = 0; i < places.size(); ++i) {
      Point point;
      for (int axis = 0; axis < dimension_; ++axis)
        point[axis] = size[axis] * places.cell(i)[axis] / 2;
      errors.probes = std::max(
          errors.probes, std::abs(solver.temperature_at(point) - exact_(point, solver.time())));
    }
    return errors;
  }

 private:
  static constexpr double conductivity = 0.8;
  static constexpr Point wave{2, 1.5, 1};

  int dimension_;
  bool steady_;
  Expression exact_;
  HeatProblem problem_;
};

TEST(Heat, ManufacturedSolutionsConvergeAtSecondOrder) {
  for (const int dimension : {1, 2, 3}) {
    for (const Kind kind : {Kind::temperature, Kind::flux, Kind::convection}) {
      for (const bool steady : {false, true}) {
        const Manufactured solution(dimension, kind, steady);
        const auto coarse = solution.errors_at(16);
        const auto fine = solution.errors_at(32);
        const std::string name =
            fmt::format("{}-D, kind {}, steady {}", dimension, static_cast<int>(kind), steady);
        const double order = std::log2(coarse.cells / fine.cells);
        ::testing::Test::RecordProperty(name, fmt::format("{:.2f}", order));
        EXPECT_NEAR(order, 2, 0.1) << name;
        EXPECT_LT(fine.cells, 2e-3) << name;
        EXPECT_LE(fine.probes, coarse.probes / 3.4 + 1e-14) << name;
      }
    }
  }
}

HeatProblem disk_in_a_plate() {
  return {.materials = {{1, 2, 3}, {50, 1, 1, Shape::sphere({0.1, 0.9, 0}, 0.4)}},
          .initial_temperature = formula("5 + sin(37*x*y)")};
}

/// Stores as much heat in both materials, so that the mean temperature tells the heat.
HeatProblem block_in_a_plate() {
  return {.materials = {{1, 2, 3}, {50, 6, 1, Shape::box({0, 0.5, 0}, {0.4, 1, 0})}},
          .initial_temperature = formula("5 + sin(37*x*y)")};
}

double stored_heat(const HeatSolver& solver) {
  return 6 * reduce(op::sum, solver.temperature()) *
         solver.temperature().grid().geometry().cell_volume();
}

TEST(Heat, StepsKeepTheBalanceOfEnergy) {
  HeatProblem problem = block_in_a_plate();
  problem.source = 3;
  problem.walls = {{Face::y_max, WallFlux{formula("20*x")}}};
  HeatSolver solver(make_grid({17, 13}, {1, 1}, {true, false}), problem);
  const double before = stored_heat(solver);
  solver.set_time_steps(TimeSteps(solver.stability_limit(), 0.00777));
  solver.advance(1'000'000);
  EXPECT_NEAR(stored_heat(solver) - before, (3 + 10) * 0.00777, 1e-11);
}

TEST(Heat, TheLimitIsStableAndAnythingAboveIsRefused) {
  HeatProblem problem = disk_in_a_plate();
  problem.walls = {{Face::x_min, WallTemperature{5}}, {Face::y_max, WallConvection{1e4, 5}}};
  const Grid grid = make_grid({17, 13}, {1, 1});
  HeatSolver solver(grid, problem);
  EXPECT_NEAR(solver.stability_limit(), 1.0 / (2 * 50 * (17 * 17 + 13 * 13)), 1e-18);
  EXPECT_LE(HeatSolver::safe_step(grid, problem), solver.stability_limit() * (1 + 1e-15));
  EXPECT_THAT([&] { solver.set_time_steps(TimeSteps(2.2e-5)); }, is_refused("limit of 2.183e-05"));
  solver.set_time_steps(TimeSteps(solver.stability_limit()));
  solver.advance(1000);
  EXPECT_LT(reduce(op::max, solver.temperature()), 6);
}

TEST(Heat, ASineModeDecaysByTheSchemesExactFactor) {
  const Grid grid = make_grid({16, 9}, {2, 1}, {true, false});
  HeatSolver solver(grid, {.materials = {{3, 2, 5}}, .initial_temperature = formula("cos(pi*x)")});
  solver.set_time_steps(TimeSteps(0.01));
  solver.advance(201);
  const double factor = 1 - 0.01 * 0.3 * 64 * 2 * (1 - std::cos(std::numbers::pi / 8));
  // On the periodic seam, halfway between two centers.
  EXPECT_NEAR(solver.temperature_at({0, 0.2, 0}),
              std::pow(factor, 201) * std::cos(std::numbers::pi / 16), 1e-14);
}

TEST(Heat, ASteadyStateWithoutALevelKeepsItsHeat) {
  HeatProblem problem = block_in_a_plate();
  problem.walls = {{Face::x_min, WallFlux{7}}, {Face::y_min, WallConvection{0, 100}}};
  const Grid grid = make_grid({17, 13}, {1, 1});
  EXPECT_THAT([&] { HeatSolver(grid, problem).check_steady(); }, is_refused("7 W enter"));
  problem.source = -7;
  HeatSolver solver(grid, problem);
  const double before = stored_heat(solver);
  const double imbalance = solver.imbalance();
  EXPECT_TRUE(solver.solve_steady(1e-9).converged);
  EXPECT_LT(solver.imbalance(), 1e-9 * imbalance);
  EXPECT_NEAR(stored_heat(solver), before, 1e-11);
}

/// Any counts, spacings and kinds of face, with an inclusion that conducts 1000 times as well.
HeatProblem random_problem(Random& random, const Grid& grid) {
  const Point size = grid.geometry().size;
  HeatProblem problem{.materials = {{1, 2, 3}}, .source = formula("1 + sin(9*x + 5*y + z)")};
  if (random.coin()) {
    problem.materials.push_back(
        {1000, 1, 1, Shape::box({}, {size.x / 2, size.y * 0.7, size.z / 3})});
  }
  for (const Face face : grid.walls()) {
    problem.walls[face] = random.one_of<ThermalWall>(
        {WallFlux{1}, WallTemperature{formula("x")}, WallConvection{formula("0.1 + y"), 2}});
  }
  return problem;
}

TEST(Heat, MultigridConvergesFastOnAnyGridWithTheBitsOfOneRank) {
  Random random(85);
  for (int trial = 0; trial < 18; ++trial) {
    SCOPED_TRACE(trial);
    const int dimension = 1 + trial % 3;
    GridSpec spec{random.list(dimension, 1, dimension == 3 ? 37 : 211), von_neumann(dimension),
                  random.coins(dimension)};
    spec.cells[0] += 8;
    spec.periodic[0] = false;
    for (const int cells : spec.cells)
      spec.size.push_back(cells * random.one_of({0.01, 0.013, 0.2}));
    const Grid grid(world(), spec);
    HeatProblem problem = random_problem(random, grid);
    problem.walls[Face::x_max] = WallConvection{50, 0};
    HeatSolver solver(grid, problem);
    const double imbalance = solver.imbalance();
    const SteadyState state = solver.solve_steady(1e-7);
    EXPECT_TRUE(state.converged);
    EXPECT_LE(state.iterations, problem.materials.size() == 1 ? 16 : 30);
    EXPECT_LT(solver.imbalance(), 1e-4 * imbalance);
    HeatSolver alone(Grid(Communicator(MPI_COMM_SELF), spec), problem);
    alone.solve_steady(1e-7);
    EXPECT_EQ(temperatures(solver), temperatures(alone));
  }
}

constexpr auto implicit = HeatSolver::Method::implicit_steps;

TEST(Heat, AnImplicitStepDampsAModeByTheSchemesFactorOrByBackwardEulersIfThatIsNegative) {
  const Grid grid = make_grid({16, 9}, {2, 1}, {true, false});
  const double decay = 0.3 * 64 * 2 * (1 - std::cos(std::numbers::pi / 8));
  for (const double step : {0.01, 0.3, 1.0, 1e5}) {
    HeatSolver solver(grid,
                      {.materials = {{3, 2, 5}}, .initial_temperature = formula("cos(pi*x)")});
    solver.set_time_steps(TimeSteps(step), implicit);
    solver.advance(1);
    const double z = (1 - std::numbers::sqrt2 / 2) * decay * step;
    double factor = (1 - std::numbers::sqrt2 * z) / ((1 + z) * (1 + z));
    if (factor < 0) factor = std::pow(1 + decay * step / 4, -4);
    EXPECT_NEAR(solver.temperature_at({0, 0.2, 0}), factor * std::cos(std::numbers::pi / 16), 1e-7);
  }
}

TEST(Heat, ImplicitStepsAreSecondOrderWithFormulasThatChangeAndAShortLastStep) {
  HeatProblem problem = disk_in_a_plate();
  problem.source = formula("30*sin(5*t + x)");
  problem.walls = {{Face::x_min, WallTemperature{formula("5 + sin(4*t)")}},
                   {Face::y_max, WallConvection{formula("9*(1 + t*t)"), formula("5*cos(t)")}}};
  const auto probe_with = [&](double step, HeatSolver::Method method) {
    HeatSolver solver(make_grid({9, 8}, {1, 1}), problem);
    solver.set_time_steps(TimeSteps(step, 0.5), method);
    solver.advance(1'000'000);
    return solver.temperature_at({0.4, 0.6, 0});
  };
  const double fine = probe_with(0.0019, implicit);
  const double middle = probe_with(0.0038, implicit);
  EXPECT_NEAR(std::log2((probe_with(0.0076, implicit) - middle) / (middle - fine)), 2, 0.15);
  EXPECT_NEAR(fine, probe_with(6e-5, HeatSolver::Method::explicit_steps), 5e-4);
}

TEST(Heat, ImplicitStepsKeepTheBalanceOfEnergy) {
  HeatProblem problem = block_in_a_plate();
  problem.source = 3;
  problem.walls = {{Face::y_max, WallFlux{formula("20*x*t")}}};
  HeatSolver solver(make_grid({17, 13}, {1, 1}, {true, false}), problem);
  const double before = stored_heat(solver);
  solver.set_time_steps(TimeSteps(0.7, 3), implicit);
  solver.advance(1'000'000);
  EXPECT_NEAR(stored_heat(solver) - before, 3 * 3 + 5 * 9, 1e-6);
}

TEST(Heat, AToleranceBelowRoundingIsNotReportedAsMet) {
  HeatProblem problem = disk_in_a_plate();
  problem.walls = {{Face::x_min, WallTemperature{formula("exp(y)")}}};
  const SteadyState state = HeatSolver(make_grid({17, 13}, {1, 1}), problem).solve_steady(1e-30);
  EXPECT_FALSE(state.converged);
  EXPECT_LT(state.residual, 1e-13);
}

}  // namespace
}  // namespace cartwright::testing
