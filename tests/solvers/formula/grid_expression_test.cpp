#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include "support/mpi_test.hpp"

#include <numbers>

namespace cartwright::testing {
namespace {

Grid make_grid() {
  return {world(),
          {.cells = {7, 5, 4}, .stencil = D3Q7, .size = {0.7, 1, 2}, .origin = {0, 1, -1}}};
}

std::vector<double> evaluate(const Grid& grid, const GridExpression& formula, std::int64_t step) {
  const Field<double> values("values", grid);
  const GridExpression::Kernel& kernel = formula.kernel();
  fill(values, KOKKOS_LAMBDA(Cell cell) { return kernel(cell, step); });
  return gather(values, grid.domain());
}

TEST(GridExpression, TablesGiveTheValuesOfTheFormula) {
  const Grid grid = make_grid();
  const std::vector<double> times{0.5, 1.5, 2.5};
  for (const char* text :
       {"3", "t", "sin(x)*cos(2*y)*exp(-z)*t^2", "if(x + y > z*t, x*x - 1, 2/y) + x"}) {
    const Expression expression = Expression::parse(text);
    for (const auto face : {std::optional<Face>(), std::optional(Face::y_max)}) {
      GridExpression formula(expression, grid, face);
      formula.set_times(GridExpression::max_steps - 1, times);
      const std::vector<double> values = evaluate(grid, formula, GridExpression::max_steps + 1);
      for (std::int64_t i = 0; i < grid.domain().size(); ++i) {
        Point point = grid.geometry().center(grid.domain().cell(i));
        if (face) point.y = 2;
        EXPECT_EQ(values[i], expression(point, 2.5)) << text;
      }
    }
  }
}

Grid make_long_grid() {
  return {world(), {.cells = {1100, 5, 3}, .stencil = D3Q7, .size = {1, 1, 1}}};
}

std::vector<double> written(const Grid& grid, const GridExpression& formula, std::int64_t step) {
  const Field<double> values("values", grid);
  formula.write(values, step);
  return gather(values, grid.domain());
}

TEST(GridExpression, StripsOfMeansHaveTheBitsOfSingleCells) {
  const Grid grid = make_long_grid();
  const std::vector<Interval> spans{{0, 0.1}, {0.1, 0.2}, {0.2, 0.7}};
  for (const char* text :
       {"0", "3*t", "y*t", "sin(x)*cos(2*y)*exp(-z)*t^2", "exp(-((x - t)^2 + y^2)/1e-3)",
        "(x < 0.2)*(t < 0.15) + 3*(x > 0.9)*(y > 0.5)*t - z*(t > 0.3)",
        "t*sin(x + y)*(x > 0.95)"}) {
    GridExpression formula(Expression::parse(text), grid, {}, GridExpression::Values::means);
    formula.set_spans(5, spans);
    for (const int step : {5, 6, 7})
      EXPECT_EQ(written(grid, formula, step), evaluate(grid, formula, step)) << text;
  }
}

// The spans let it move by nothing, by a little, and by several times its width.
TEST(GridExpression, ASpotOnASlantedPathHasTheMeansOfItsIntegral) {
  const Grid grid(world(), {.cells = {16, 12}, .stencil = D2Q5, .size = {1, 1}});
  GridExpression formula(Expression::parse("exp(-((x - t)^2 + (y - 0.2 - t/2)^2)/0.01)"), grid, {},
                         GridExpression::Values::means);
  const auto mean_along = [](double center, int cell, int cells) {
    const auto integral = [&](double to) { return std::erf((to / cells - center) / 0.1); };
    return cells * 0.05 * std::sqrt(std::numbers::pi) * (integral(cell + 1) - integral(cell));
  };
  for (const Interval span : {Interval{0.4, 0.4}, {0.4, 0.41}, {0.3, 0.7}}) {
    formula.set_spans(0, {&span, 1});
    const std::vector<double> values = written(grid, formula, 0);
    for (std::int64_t i = 0; i < grid.domain().size(); ++i) {
      const Cell cell = grid.domain().cell(i);
      constexpr int moments = 1000;
      double expected = 0;
      for (int k = 0; k < moments; ++k) {
        const double t = span.low + span.width() * (k + 0.5) / moments;
        expected += mean_along(t, cell.x, 16) * mean_along(0.2 + t / 2, cell.y, 12) / moments;
      }
      EXPECT_NEAR(values[i], expected, 1e-4) << span.high << " in cell " << i;
    }
  }
}

TEST(GridExpression, StripsAgreeWithTheCLibrary) {
  const Grid grid = make_long_grid();
  for (const char* text :
       {"exp(1500*(x - 0.5) + y)", "exp((x - 0.5)*y)", "log(x + y)", "log((x - 0.5)*y)",
        "log(exp(1480*(x - 0.5))*y)", "sin(9*(x - y))", "cos(9*(x - y))", "sin(3e5*x*y)",
        "cos(-2e5*x*z)", "if(x > y and not z > x, min(x, z), -abs(x - y))/sqrt(x + z)",
        "(x + y)^z + mod(7*x, y) + tanh(x - y)", "exp(sqrt(x - y))", "y*z + t", "2"}) {
    const GridExpression formula(Expression::parse(text), grid);
    const std::vector<double> values = written(grid, formula, 0);
    const std::vector<double> expected = evaluate(grid, formula, 0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] == expected[i] || (std::isnan(values[i]) && std::isnan(expected[i]))) continue;
      const double size = std::abs(expected[i]);
      ASSERT_NEAR(values[i], expected[i], 2 * (std::nextafter(size, HUGE_VAL) - size))
          << text << " in cell " << i;
    }
  }
}

TEST(GridExpression, KernelsAndStripsLookUpRows) {
  const Grid grid = make_long_grid();
  FormulaNames names;
  names.add("ramp", Table({{0.2, 1}, {0.7, 2}}));
  names.add("gate", Table({{0, -1}, {0.25, 3}}, Table::Interpolation::step));
  const GridExpression formula(Expression::parse("ramp(x*y) + gate(x*z)*ramp(y)", "", names), grid);
  names = {};
  const auto ramp = [](double at) { return std::clamp(0.6 + 2 * at, 1.0, 2.0); };
  const std::vector<double> values = evaluate(grid, formula, 0);
  EXPECT_EQ(written(grid, formula, 0), values);
  for (std::int64_t i = 0; i < grid.domain().size(); ++i) {
    const Point p = grid.geometry().center(grid.domain().cell(i));
    ASSERT_NEAR(values[i], ramp(p.x * p.y) + (p.x * p.z < 0.25 ? -1 : 3) * ramp(p.y), 1e-14) << i;
  }
}

TEST(GridExpression, AllRanksNameTheFirstBadCell) {
  const GridExpression formula(Expression::parse("if(x > 0.6 and y > 1.8 and z > 0, log(-x), 0)"),
                               make_grid());
  EXPECT_THAT([&] { formula.check_values(0); },
              is_refused("is NaN at x = 0.65, y = 1.9, z = 0.25"));
}

}  // namespace
}  // namespace cartwright::testing
