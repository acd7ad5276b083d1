#include "medium.hpp"

namespace cartwright::detail {
namespace {

void sum_inner_faces(const Field<double>& sums, const Field<double>& coefficients, Point axes) {
  const Grid& grid = sums.grid();
  const int dimension = grid.dimension();
  Box inner{{-1, -1, -1}, {-1, -1, -1}};  // the cells whose lower, or upper, face is a wall
  for (const Face face : grid.walls()) {
    (is_upper(face) ? inner.end : inner.begin)[axis_of(face)] =
        is_upper(face) ? grid.domain().end[axis_of(face)] - 1 : 0;
  }
  sweep(
      sums,
      KOKKOS_LAMBDA(Near<double> c) {
        double sum = 0;
        for (int axis = 0; axis < dimension; ++axis) {
          const int at = c.cell()[axis];
          sum += axes[axis] * ((at == inner.begin[axis] ? 0 : c[axis]()) +
                               (at == inner.end[axis] ? 0 : c[axis].along(axis, 1)));
        }
        return sum;
      },
      coefficients);
}

/// A wall counts half, as its temperature does not swing against the cell's.
void add_wall(const Field<double>& sums, const WallLinks& links, double surface) {
  const FieldView<double> sum = sums.view();
  for_each_cell(
      "cartwright::heat::step_limit", links.cells, KOKKOS_LAMBDA(Cell cell) {
        sum(cell) += links(cell).conductance(surface) / (2 * links.spacing);
      });
}

double fastest_rate(const Field<double>& sums, const Field<double>& coefficients) {
  const int dimension = sums.grid().dimension();
  return reduce(
      op::max, KOKKOS_LAMBDA(double sum, Near<double> c) { return sum * c[dimension](); },
      pointwise(sums), pointwise(coefficients));
}

/// Each cell's own limit, up to `step`, moves halfway to the mean of its neighbors'.
void even_out(const Field<double>& coefficients, const Field<double>& sums,
              const Field<double>& limits, double step) {
  const int dimension = sums.grid().dimension();
  sweep(
      limits,
      KOKKOS_LAMBDA(double sum, Near<double> c) {
        return std::fmin(step, 1 / (sum * c[dimension]()));
      },
      pointwise(sums), pointwise(coefficients));
  exchange_halo(limits);
  const FieldView<double> limit = limits.view();
  const FieldView<double> c = coefficients.view();
  for_each_cell(
      "cartwright::heat::even_out", sums.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        double gain = 0;
        for (int axis = 0; axis < dimension; ++axis) {
          Cell below = cell;
          Cell above = cell;
          --below[axis];
          ++above[axis];
          gain += c(cell, axis) * (limit(below) - limit(cell)) +
                  c(above, axis) * (limit(above) - limit(cell));
        }
        if (gain != 0) c(cell, dimension) = 1 / (1 / c(cell, dimension) + gain / 2);
      });
}

}  // namespace

double step_limit(const Field<double>& coefficients, const std::vector<LimitingWall>& walls,
                  Point axes, std::optional<double> wanted, int most_rounds) {
  const Field<double> sums("conductances", coefficients.grid());
  sum_inner_faces(sums, coefficients, axes);
  for (const auto& [links, surface] : walls) {
    if (axes[links.axis] != 0) add_wall(sums, links, surface);
  }
  const auto limit = [&] { return 1 / fastest_rate(sums, coefficients); };
  if (!wanted) return limit();

  const Field<double> limits("limits", sums.grid());
  for (int round = 0; round < most_rounds && limit() < 0.9 * *wanted; ++round)
    even_out(coefficients, sums, limits, *wanted);
  exchange_halo(coefficients);
  return limit();
}

}  // namespace cartwright::detail
