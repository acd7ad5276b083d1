#include "body_force.hpp"

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/reduce.hpp>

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

/// The means of the value, its size and its square.
Kokkos::Array<double, 3> means_of(const GridExpression& formula, const Grid& grid,
                                  std::int64_t step) {
  const GridExpression::Kernel& acceleration = formula.kernel();
  const auto powers = KOKKOS_LAMBDA(Cell cell) {
    const double value = acceleration(cell, step);
    return Kokkos::Array<double, 3>{value, std::fabs(value), value * value};
  };
  auto sums = reduce_cells(op::sum, grid.comm(), grid.owned(), powers);
  for (int i = 0; i < 3; ++i) sums[i] /= static_cast<double>(grid.domain().size());
  return sums;
}

/// The lattice takes a smooth force at the centers of the cells. One whose integral those miss, or
/// that changes in time, is taken by its means.
GridExpression lay_on(const Grid& grid, const Expression& formula) {
  constexpr double most_missed = 5e-3;
  if (!formula.depends_on_time()) {
    GridExpression sampled(formula, grid);
    if (formula.is_constant()) return sampled;
    const auto means = means_of(sampled, grid, 0);
    const double missed = std::abs(formula.mean(Scope::of(grid.geometry())) - means[0]);
    if (!(std::isfinite(missed) && missed > most_missed * means[1])) return sampled;
  }
  return {formula, grid, {}, GridExpression::Values::means};
}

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
    : grid_(grid),
      precision_(problem.lattice.precision),
      units_(units),
      field_(grid, precision_, is_uniform(problem)) {
  for (int axis = 0; axis < grid.dimension(); ++axis)
    formulas_.push_back(lay_on(grid, problem.acceleration[axis]));
  check_values(0);
  update(0);
}

double Acceleration::bytes_per_rank(const Grid& grid, const FlowProblem& problem) {
  return ForceField::bytes_per_rank(grid, problem.lattice.precision, is_uniform(problem));
}

void Acceleration::set_time(GridExpression& formula, std::int64_t step) const {
  const double time = static_cast<double>(step) * units_.time_step;
  const Interval span{std::max(0.0, time - units_.time_step / 2), time + units_.time_step / 2};
  formula.set_spans(step, {&span, 1});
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

Acceleration::Statistics Acceleration::statistics(int axis, std::int64_t step) {
  set_time(formulas_[axis], step);
  const auto means = means_of(formulas_[axis], grid_, step);
  return {means[0], std::sqrt(means[2])};
}

void Acceleration::check_values(std::int64_t step) {
  for (GridExpression& formula : formulas_) {
    set_time(formula, step);
    formula.check_values(step);
  }
}

}  // namespace cartwright::detail
