#include <cartwright/solvers/field_algebra.hpp>

#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

namespace cartwright {

double inner_product(const Field<double>& a, const Field<double>& b) {
  return reduce(
      op::sum, KOKKOS_LAMBDA(double x, double y) { return x * y; }, pointwise(a), pointwise(b));
}

double largest_magnitude(const Field<double>& a) {
  return reduce(op::max, KOKKOS_LAMBDA(double x) { return std::fabs(x); }, pointwise(a));
}

void combine(const Field<double>& to, double keep, double factor, const Field<double>& from) {
  sweep(
      to, KOKKOS_LAMBDA(double a, double b) { return keep * a + factor * b; }, pointwise(to),
      pointwise(from));
}

void multiply(const Field<double>& to, const Field<double>& factor) {
  sweep(to, KOKKOS_LAMBDA(double a, double b) { return a * b; }, pointwise(to), pointwise(factor));
}

void add_constant(const Field<double>& to, double constant) {
  sweep(to, KOKKOS_LAMBDA(double a) { return a + constant; }, pointwise(to));
}

void assign(const Field<double>& to, const Field<double>& from, double low, double high) {
  sweep(
      to, KOKKOS_LAMBDA(double a) { return a < low    ? low
                                           : a > high ? high
                                                      : a; }, pointwise(from));
}

}  // namespace cartwright
