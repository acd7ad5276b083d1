#include "vectors.hpp"

namespace cartwright::detail {

double inner_product(const Field<double>& a, const Field<double>& b) {
  return reduce(
      op::sum, KOKKOS_LAMBDA(double x, double y) { return x * y; }, pointwise(a), pointwise(b));
}

double largest_magnitude(const Field<double>& a) {
  return reduce(op::max, KOKKOS_LAMBDA(double x) { return std::fabs(x); }, pointwise(a));
}

Interval extremes_of(const Field<double>& a) { return extremes_of(a, 0, a); }

Interval extremes_of(const Field<double>& a, double factor, const Field<double>& b) {
  const auto sum = KOKKOS_LAMBDA(double x, double y) { return x + factor * y; };
  return {reduce(op::min, sum, pointwise(a), pointwise(b)),
          reduce(op::max, sum, pointwise(a), pointwise(b))};
}

double heat_in(const Field<double>& a, const CellCapacity& capacity) {
  return a.grid().geometry().cell_volume() *
         reduce(
             op::sum, KOKKOS_LAMBDA(Near<double> x) { return capacity(x.cell()) * x(); },
             pointwise(a));
}

double total_capacity(const Grid& grid, const CellCapacity& capacity) {
  return grid.geometry().cell_volume() * reduce_cells(op::sum, grid.comm(), grid.owned(), capacity);
}

void combine(const Field<double>& to, double keep, double factor, const Field<double>& from) {
  sweep(
      to, KOKKOS_LAMBDA(double a, double b) { return keep * a + factor * b; }, pointwise(to),
      pointwise(from));
}

void add_scaled(const Field<double>& to, double factor, const Field<double>& from) {
  combine(to, 1, factor, from);
}

void add_constant(const Field<double>& to, double constant) {
  sweep(to, KOKKOS_LAMBDA(double a) { return a + constant; }, pointwise(to));
}

void assign(const Field<double>& to, const Field<double>& from, Interval bounds) {
  sweep(
      to,
      KOKKOS_LAMBDA(double a) {
        return a < bounds.low ? bounds.low : a > bounds.high ? bounds.high : a;
      },
      pointwise(from));
}

}  // namespace cartwright::detail
