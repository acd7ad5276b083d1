#include "body_force.hpp"

#include <cartwright/grid/for_each_cell.hpp>

#include <algorithm>

namespace cartwright::detail {
namespace {

bool is_uniform(const FlowProblem& problem) {
  return std::ranges::none_of(problem.acceleration, &Expression::depends_on_place);
}

Box first_row(const Box& box) { return {box.begin, {box.end.x, box.begin.y + 1, box.begin.z + 1}}; }

template <class Real>
struct Accelerate {
  ForceView<Real> force;
  GridExpression::Kernel acceleration;
  int axis;
  std::int64_t step;
  double scale;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    force(cell, axis) = static_cast<Real>(scale * acceleration(cell, step));
  }
};

}  // namespace

ForceField::ForceField(const Grid& grid, Precision precision, bool uniform)
    : uniform_(uniform),
      cells_(uniform ? first_row(grid.owned()) : grid.owned()),
      values_("cartwright::lbm::force",
              cells_.size() * grid.dimension() / (precision == Precision::float32 ? 2 : 1) + 1) {}

double ForceField::bytes_per_rank(const Grid& grid, Precision precision, bool uniform) {
  return uniform ? 0 : Populations::bytes_per_rank(grid, grid.dimension(), precision);
}

Acceleration::Acceleration(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units)
    : precision_(problem.lattice.precision),
      units_(units),
      field_(grid, precision_, is_uniform(problem)) {
  for (int axis = 0; axis < grid.dimension(); ++axis)
    formulas_.emplace_back(problem.acceleration[axis], grid);
  check_values(0);
  update(0);
}

double Acceleration::bytes_per_rank(const Grid& grid, const FlowProblem& problem) {
  return ForceField::bytes_per_rank(grid, problem.lattice.precision, is_uniform(problem));
}

void Acceleration::set_time(GridExpression& formula, std::int64_t step) const {
  const double time = static_cast<double>(step) * units_.time_step;
  formula.set_times(step, {&time, 1});
}

void Acceleration::update(std::int64_t step) {
  for (int axis = 0; axis < std::ssize(formulas_); ++axis) {
    GridExpression& formula = formulas_[axis];
    if (step > 0 && !formula.expression().depends_on_time()) continue;
    set_time(formula, step);
    in_precision(precision_, [&]<class Real>(Real) {
      for_each_cell("cartwright::lbm::acceleration", field_.cells(),
                    Accelerate<Real>{field_.view<Real>(), formula.kernel(), axis, step,
                                     units_.time_step / units_.velocity});
    });
  }
}

void Acceleration::check_values(std::int64_t step) {
  for (GridExpression& formula : formulas_) {
    set_time(formula, step);
    formula.check_values(step);
  }
}

}  // namespace cartwright::detail
