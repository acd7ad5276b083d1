#include <cartwright/solvers/grid_expression.hpp>

#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

namespace cartwright {
namespace {

/// The cells' means hold the heat of a hot spot that no center sees. Where the grid resolves the
/// formula, the values at the centers are as near to them, and are what a probe should read.
template <class T>
void fill_from_formula(const Field<T>& field, const Expression& formula) {
  const Grid& grid = field.grid();
  const GridExpression means(formula, grid, {}, GridExpression::Values::means);
  const GridExpression::Kernel& mean = means.kernel();
  if (formula.depends_on_place()) {
    GridExpression(formula, grid).write(field);
    const double near = 0.005 * Interval{reduce(op::min, field), reduce(op::max, field)}.width();
    const auto distance = KOKKOS_LAMBDA(Near<T> value) {
      return std::fabs(value() - mean(value.cell()));
    };
    // The bound saves a pass over the cells.
    if (std::isfinite(near) &&
        (grid.comm().allreduce(means.distance_from_centers(), op::max) <= near ||
         reduce(op::max, distance, pointwise(field)) <= near))
      return;
  }
  means.write(field);
  const auto magnitude = KOKKOS_LAMBDA(T value) { return std::fabs(value); };
  if (!std::isfinite(reduce(op::max, magnitude, pointwise(field)))) means.check_values(0);
}

}  // namespace

void fill(const Field<double>& field, const Expression& formula) {
  fill_from_formula(field, formula);
}
void fill(const Field<float>& field, const Expression& formula) {
  fill_from_formula(field, formula);
}

}  // namespace cartwright
