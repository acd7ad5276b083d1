// Finite differences of terms.

#include <cartwright/error.hpp>

#include "term_node.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// Evaluates a coefficient on one face of a cell: what diffuses has the mean of the two sides, and
/// all else is the cell's own.
class OnFace {
 public:
  /// `shift` moves the coordinate along the axis, in cells.
  OnFace(const Term& diffusing, int axis, int side, double shift = 0)
      : axis_(axis), side_(side), shift_(shift) {
    for (const auto& read : summarize({&diffusing, 1}).reads)
      diffusing_.emplace(read.input, read.component);
  }

  Term operator()(const Term& term) {
    const detail::TermNode& node = *term.node();
    if (node.reach.empty()) return term;
    if (node.operands.empty()) return of_leaf(term, node.leaf);
    if (const auto known = done_.find(&node); known != done_.end()) return known->second;
    std::vector<Term> operands;
    operands.reserve(node.operands.size());
    for (const auto& operand : node.operands) operands.push_back((*this)(Term(operand)));
    const detail::ExpressionOp operation = node.instruction.operation;
    return done_[&node] = std::ranges::equal(operands, node.operands, {}, &Term::node) ? term
                          : operation == detail::ExpressionOp::variable
                              ? operands[0].shifted(node.leaf.offset)
                              : detail::apply_operation(operation, operands,
                                                        node.table ? &*node.table : nullptr);
  }

  /// Whether the other side would give another value.
  [[nodiscard]] bool is_one_sided() const { return is_one_sided_; }

 private:
  Term of_leaf(const Term& term, const detail::Leaf& leaf) {
    using enum detail::Leaf::Kind;
    const auto index = static_cast<int>(leaf.index);
    if (leaf.kind == input && diffusing_.contains({index, leaf.component}))
      return 0.5 * (term + along(term, axis_, side_));
    is_one_sided_ = true;
    const bool moves = leaf.kind == coordinate && index == axis_ && shift_ != 0;
    return moves ? term + shift_ * Term::spacing(axis_) : term;
  }

  int axis_;
  int side_;
  double shift_;
  std::set<std::pair<int, int>> diffusing_;
  std::map<const detail::TermNode*, Term> done_;
  bool is_one_sided_ = false;
};

/// On the upper face. The resistances of the two half cells add up.
Term between_cells(const Term& coefficient, const Term& of, int axis) {
  OnFace upper(of, axis, 1);
  Term own = upper(coefficient);
  if (!upper.is_one_sided()) return own;
  const Term other = along(OnFace(of, axis, -1)(coefficient), axis, 1);
  const Term product = own * other;
  return call("if", call("<=", product, 0), 0, 2 * product / (own + other));
}

/// Ghosts are no states of the material, so it comes from the wall's values. One that vanishes
/// there, as u does in div_grad(u, u), must still let the cell drain.
Term on_wall(const Term& coefficient, const Term& of, int axis, int side) {
  constexpr double just_inside = 0.5 - 1e-9;  // since a layer may end at the wall
  Term wall = OnFace(of, axis, side, side * just_inside)(coefficient);
  if (wall.node() == coefficient.node()) return wall;
  const Term least = 0.5 * coefficient;
  return call("if", call("<", call("abs", wall), call("abs", least)), least, wall);
}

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

/// Whether the coefficient changes by less than a quarter from cell to cell, as far as `wide_flux`
/// reads. Else polynomials overshoot, and would reach through a barrier.
Term is_smooth(const Term& coefficient, int axis, int order) {
  const Term beyond = along(coefficient, axis, 1);
  const Term here =
      call("<", 8 * call("abs", beyond - coefficient), call("abs", beyond + coefficient));
  Term all = here;
  for (int faces = 1; faces <= order - 2; ++faces)
    all = all * along(here, axis, -faces) * along(here, axis, faces);
  return all;
}

/// The flux through the upper face less that through the lower, times the spacing.
Term net_flux(const Term& coefficient, const Term& of, int axis, int order) {
  const bool is_uniform = coefficient.node()->reach.empty();
  // A wall counts as a jump.
  const Term inside =
      is_uniform ? coefficient : call("if", detail::beyond_wall(axis), 0, coefficient);
  const Term wide = wide_flux(inside, of, axis, order);
  if (is_uniform) return wide - along(wide, axis, -1);
  const Term between = between_cells(coefficient, of, axis);
  const Term smooth = is_smooth(inside, axis, order);
  const auto flux = [&](int side) {
    const auto there = [&](const Term& upper) { return side > 0 ? upper : along(upper, axis, -1); };
    const Term narrow = call("if", along(detail::beyond_wall(axis), axis, side),
                             on_wall(coefficient, of, axis, side), there(between)) *
                        there(along(of, axis, 1) - of);
    return order == 2 ? narrow : call("if", there(smooth), there(wide), narrow);
  };
  return flux(1) - flux(-1);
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
    add_to(sum, 1 / (Term::spacing(axis) * Term::spacing(axis)) *
                    net_flux(coefficient, of, axis, order));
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
