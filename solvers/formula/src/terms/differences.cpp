// Finite differences of terms.

#include <cartwright/error.hpp>
#include <cartwright/solvers/term.hpp>

#include <fmt/format.h>

namespace cartwright {
namespace {

/// Values at equal distances either side of a point.
struct Pair {
  double distance;  // in cells
  double weight;    // of their mean, in the polynomial through all pairs
};

/// Lagrange's weights for the pairs at `nearest`, one cell further, and so on.
std::vector<Pair> pairs_for(int order, double nearest) {
  if (order < 2 || order > 8 || order % 2 != 0)
    throw InputError(fmt::format("derivatives have the order 2, 4, 6 or 8, not {}", order),
                     "order");
  std::vector<Pair> pairs;
  for (int i = 0; i < order / 2; ++i) {
    const double own = nearest + i;
    double above = 1;
    double below = 1;
    for (int j = 0; j < order / 2; ++j) {
      if (j == i) continue;
      const double other = nearest + j;
      above *= other * other;
      below *= other * other - own * own;
    }
    pairs.push_back({own, above / below});
  }
  return pairs;
}

Term along(const Term& term, int axis, double cells) {
  Cell offset;
  offset[axis] = static_cast<int>(cells);
  return term.shifted(offset);
}

void add_to(std::optional<Term>& sum, const Term& part) { sum = sum ? *sum + part : part; }

void check_dimension(int dimension) {
  if (dimension < 1 || dimension > 3)
    throw InputError(fmt::format("a grid has 1 to 3 axes, not {}", dimension));
}

/// The center is read once for all the axes.
Term second_derivatives(const Term& of, int first_axis, int last_axis, int order) {
  std::optional<Term> sum;
  std::optional<Term> weights;
  for (int axis = first_axis; axis <= last_axis; ++axis) {
    const Term area = Term::spacing(axis) * Term::spacing(axis);
    for (const auto& [distance, weight] : pairs_for(order, 1)) {
      const Term factor = weight / (distance * distance) / area;
      add_to(sum, factor * (along(of, axis, -distance) + along(of, axis, distance)));
      add_to(weights, factor);
    }
  }
  return *sum - 2 * *weights * of;
}

/// On the cell's upper face, times the spacing.
Term slope_on_face(const Term& of, int axis, int order) {
  std::optional<Term> sum;
  for (const auto& [distance, weight] : pairs_for(order, 0.5)) {
    add_to(sum, weight / (2 * distance) *
                    (along(of, axis, 0.5 + distance) - along(of, axis, 0.5 - distance)));
  }
  return *sum;
}

Term value_on_face(const Term& of, int axis, int order) {
  if (of.constant()) return of;
  std::optional<Term> sum;
  for (const auto& [distance, weight] : pairs_for(order, 0.5))
    add_to(sum, weight / 2 * (along(of, axis, 0.5 + distance) + along(of, axis, 0.5 - distance)));
  return *sum;
}

}  // namespace

Term derivative(const Term& of, int axis, int order) {
  const Term spacing = Term::spacing(axis);
  std::optional<Term> sum;
  for (const auto& [distance, weight] : pairs_for(order, 1)) {
    add_to(sum, weight / (2 * distance) / spacing *
                    (along(of, axis, distance) - along(of, axis, -distance)));
  }
  return *sum;
}

Term second_derivative(const Term& of, int axis, int order) {
  return second_derivatives(of, axis, axis, order);
}

Term laplace(const Term& of, int dimension, int order) {
  check_dimension(dimension);
  return second_derivatives(of, 0, dimension - 1, order);
}

Term div_grad(const Term& coefficient, const Term& of, int dimension, int order) {
  check_dimension(dimension);
  std::optional<Term> sum;
  for (int axis = 0; axis < dimension; ++axis) {
    const Term flux = value_on_face(coefficient, axis, order) * slope_on_face(of, axis, order);
    add_to(sum, 1 / (Term::spacing(axis) * Term::spacing(axis)) *
                    slope_on_face(along(flux, axis, -1), axis, order));
  }
  return *sum;
}

Term around(const Term& of, const Stencil& stencil) {
  check_dimension(stencil.dimension());
  std::optional<Term> sum;
  for (Offset offset : stencil.neighbors()) {
    offset.resize(3);
    add_to(sum, of.shifted({offset[0], offset[1], offset[2]}));
  }
  return sum.value_or(0);
}

}  // namespace cartwright
