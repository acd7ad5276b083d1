#include "term_node.hpp"

#include <cartwright/error.hpp>

#include "vocabulary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::ExpressionOp;
using detail::Leaf;
using detail::TermNode;

Term term_of(TermNode node) {
  for (const auto& operand : node.operands) node.chain = std::max(node.chain, operand->chain + 1);
  if (node.chain > Term::longest_chain) {
    throw InputError(
        fmt::format("a formula may have {} operations in a row; split it into several stages",
                    Term::longest_chain));
  }
  return Term(std::make_shared<const TermNode>(std::move(node)));
}

Term leaf_term(Leaf::Kind kind, std::uint32_t index = 0, int component = 0) {
  const bool is_local = kind >= Leaf::Kind::coordinate;
  return term_of({.instruction = {.operation = ExpressionOp::variable},
                  .leaf = {kind, index, component},
                  .reach = is_local ? Box{{}, {1, 1, 1}} : Box{}});
}

Term axis_term(Leaf::Kind kind, int axis) {
  if (axis < 0 || axis > 2) throw InputError(fmt::format("an axis is 0, 1 or 2, not {}", axis));
  return leaf_term(kind, axis);
}

Box hull_of(Box a, const Box& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  for (int axis = 0; axis < 3; ++axis)
    a = a.with_range(axis, std::min(a.begin[axis], b.begin[axis]),
                     std::max(a.end[axis], b.end[axis]));
  return a;
}

/// In a way that is many times faster than pow, if there is one.
std::optional<Term> quick_power(const Term& base, double exponent) {
  if (exponent == 0.5) return detail::apply_operation(ExpressionOp::sqrt, {&base, 1});
  if (exponent != std::trunc(exponent) || std::fabs(exponent) > 8 || exponent == 0)
    return std::nullopt;
  Term product = base;
  for (int factors = 1; factors < std::fabs(exponent); ++factors) product = product * base;
  return exponent > 0 ? product : 1 / product;
}

Term apply_to_both(ExpressionOp operation, const Term& a, const Term& b) {
  return detail::apply_operation(operation, std::array{a, b});
}

}  // namespace

Term detail::apply_operation(ExpressionOp operation, std::span<const Term> operands,
                             const Table* table) {
  TermNode node{{.operation = operation}};
  if (table != nullptr) node.instruction.rows = &node.table.emplace(*table).rows();
  if (std::ranges::all_of(operands, [](const Term& term) { return term.constant().has_value(); })) {
    double numbers[3] = {};
    std::ranges::transform(operands, numbers, [](const Term& term) { return *term.constant(); });
    return execute(node.instruction, numbers);
  }
  if (operation == ExpressionOp::power && operands[1].constant()) {
    if (const auto power = quick_power(operands[0], *operands[1].constant())) return *power;
  }
  for (const Term& operand : operands) {
    node.operands.push_back(operand.node());
    node.reach = hull_of(node.reach, operand.node()->reach);
  }
  return term_of(std::move(node));
}

Term detail::beyond_wall(int axis) { return axis_term(Leaf::Kind::beyond_wall, axis); }

std::string detail::describe_read(const std::string& field, Cell offset, int dimension) {
  return fmt::format("{}[{}]", field, fmt::join(offset_of(offset, dimension), ","));
}

Term::Term(double constant)
    : node_(std::make_shared<const TermNode>(TermNode{{.constant = constant}})) {}

Term Term::input(int index, int component) {
  if (index < 0 || component < 0) {
    throw InputError(fmt::format("inputs and components count from 0, and have no {}",
                                 std::min(index, component)));
  }
  return leaf_term(Leaf::Kind::input, index, component);
}

Term Term::coordinate(int axis) { return axis_term(Leaf::Kind::coordinate, axis); }
Term Term::cell_index(int axis) { return axis_term(Leaf::Kind::cell_index, axis); }
Term Term::spacing(int axis) { return axis_term(Leaf::Kind::spacing, axis); }
Term Term::time() { return leaf_term(Leaf::Kind::time); }
Term Term::step() { return leaf_term(Leaf::Kind::step); }
Term Term::dt() { return leaf_term(Leaf::Kind::dt); }
Term Term::uniform_random(std::uint32_t seed) {
  return leaf_term(Leaf::Kind::uniform_random, seed);
}
Term Term::normal_random(std::uint32_t seed) { return leaf_term(Leaf::Kind::normal_random, seed); }

Term Term::apply(std::string_view name, std::span<const Term> operands) {
  using namespace detail::vocabulary;
  for (const auto list : std::initializer_list<std::span<const Named>>{
           disjunctions, conjunctions, comparisons, sums, products, other_operators, functions}) {
    for (const auto& [known, operation] : list) {
      if (known == name && detail::operands_of(operation) == std::ssize(operands))
        return detail::apply_operation(operation, operands);
    }
  }
  throw InputError(
      fmt::format("formulas have no function '{}' of {} arguments", name, operands.size()));
}

Term Term::look_up(const Table& table, const Term& argument) {
  return detail::apply_operation(ExpressionOp::lookup, {&argument, 1}, &table);
}

Term Term::shifted(Cell offset) const {
  if (offset == Cell{} || node_->reach.empty()) return *this;
  TermNode node{{.operation = ExpressionOp::variable}, {node_}, {.kind = {}, .offset = offset}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t low = std::int64_t{node_->reach.begin[axis]} + offset[axis];
    const std::int64_t high = low + node_->reach.extent(axis) - 1;
    if (std::max(-low, high) > farthest_read) {
      throw InputError(fmt::format(
          "a formula may read {} cells away, and this one reads {} along {}; keep a part of it in "
          "a field of its own",
          farthest_read, std::max(-low, high), "xyz"[axis]));
    }
    node.reach = node.reach.with_range(axis, static_cast<int>(low), static_cast<int>(high + 1));
  }
  return term_of(std::move(node));
}

std::optional<double> Term::constant() const {
  if (node_->instruction.operation != ExpressionOp::constant) return std::nullopt;
  return node_->instruction.constant;
}

Term operator-(const Term& a) { return detail::apply_operation(ExpressionOp::negate, {&a, 1}); }
Term operator+(const Term& a, const Term& b) { return apply_to_both(ExpressionOp::add, a, b); }
Term operator-(const Term& a, const Term& b) { return apply_to_both(ExpressionOp::subtract, a, b); }
Term operator*(const Term& a, const Term& b) { return apply_to_both(ExpressionOp::multiply, a, b); }
Term operator/(const Term& a, const Term& b) { return apply_to_both(ExpressionOp::divide, a, b); }

}  // namespace cartwright
