// Finite differences of terms.

#include <cartwright/error.hpp>

#include "term_node.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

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
  if (of.node()->reach.empty()) return of;
  std::optional<Term> sum;
  for (const auto& [distance, weight] : pairs_for(order, 0.5))
    add_to(sum, weight / 2 * (along(of, axis, 0.5 + distance) + along(of, axis, 0.5 - distance)));
  return *sum;
}

template <class... Operands>
Term call(std::string_view function, const Operands&... operands) {
  return Term::apply(function, std::array{Term(operands)...});
}

/// A coefficient on the upper face, from the two cells beside it. A material's resistances add up,
/// so it takes the harmonic mean. That would stop a front whose coefficient is 0 ahead of it, so
/// the factors that depend on what diffuses take the arithmetic one.
class CoefficientOnFace {
 public:
  CoefficientOnFace(const Term& diffusing, int axis) : axis_(axis) {
    for (const auto& read : summarize({&diffusing, 1}).reads)
      diffusing_.emplace(read.input, read.component);
  }

  Term operator()(const Term& coefficient) {
    const detail::TermNode& node = *coefficient.node();
    if (node.reach.empty()) return coefficient;
    if (const auto known = means_.find(&node); known != means_.end()) return known->second;
    const Term beyond = along(coefficient, axis_, 1);
    Term mean;
    if (!follows(node)) {
      const Term product = coefficient * beyond;
      mean = call("if", call("<=", product, 0), 0, 2 * product / (coefficient + beyond));
    } else if (node.instruction.operation == detail::ExpressionOp::multiply) {
      mean = (*this)(Term(node.operands[0])) * (*this)(Term(node.operands[1]));
    } else {
      mean = 0.5 * (coefficient + beyond);
    }
    return means_[&node] = mean;
  }

 private:
  /// Whether it reads what diffuses.
  bool follows(const detail::TermNode& node) {
    if (const auto known = follows_.find(&node); known != follows_.end()) return known->second;
    bool found = node.leaf.kind == detail::Leaf::Kind::input &&
                 diffusing_.contains({node.leaf.index, node.leaf.component});
    for (const auto& operand : node.operands) found = found || follows(*operand);
    return follows_[&node] = found;
  }

  int axis_;
  std::set<std::pair<int, int>> diffusing_;
  std::map<const detail::TermNode*, Term> means_;
  std::map<const detail::TermNode*, bool> follows_;
};

/// Through the upper face, times the spacing. Its plain difference has the full order.
Term wide_flux(const Term& coefficient, const Term& of, int axis, int order) {
  const Term at_face = value_on_face(coefficient, axis, order) * slope_on_face(of, axis, order);
  const std::vector<Pair> pairs = pairs_for(order, 0.5);
  std::optional<Term> sum;
  double weight = 0;
  for (int faces = order / 2 - 1; faces >= 0; --faces) {
    weight += pairs[faces].weight / (2 * pairs[faces].distance);
    add_to(sum, weight * (faces == 0 ? at_face
                                     : along(at_face, axis, -faces) + along(at_face, axis, faces)));
  }
  return *sum;
}

/// The same, but of second order where the coefficient changes by over a quarter from one cell to
/// the next within its reach: polynomials overshoot there, and would reach through a barrier.
Term flux(const Term& coefficient, const Term& of, int axis, int order) {
  const Term wide = wide_flux(coefficient, of, axis, order);
  const Term narrow = CoefficientOnFace(of, axis)(coefficient) * slope_on_face(of, axis, 2);
  if (order == 2) return narrow;
  if (coefficient.node()->reach.empty()) return wide;
  const Term beyond = along(coefficient, axis, 1);
  const Term jumps =
      call(">", 8 * call("abs", beyond - coefficient), call("abs", beyond + coefficient));
  std::optional<Term> jumps_near;
  for (int faces = 2 - order; faces <= order - 2; ++faces)
    add_to(jumps_near, along(jumps, axis, faces));
  return call("if", *jumps_near, narrow, wide);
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
    const Term upper = flux(coefficient, of, axis, order);
    add_to(sum, 1 / (Term::spacing(axis) * Term::spacing(axis)) * (upper - along(upper, axis, -1)));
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
