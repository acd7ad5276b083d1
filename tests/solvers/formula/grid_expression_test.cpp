#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include "support/mpi_test.hpp"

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

TEST(GridExpression, AllRanksNameTheFirstBadCell) {
  const GridExpression formula(Expression::parse("if(x > 0.6 and y > 1.8 and z > 0, log(-x), 0)"),
                               make_grid());
  EXPECT_THAT([&] { formula.check_values(0); },
              is_refused("is NaN at x = 0.65, y = 1.9, z = 0.25"));
}

}  // namespace
}  // namespace cartwright::testing
