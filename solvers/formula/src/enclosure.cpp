#include "enclosure.hpp"

#include <algorithm>
#include <bit>

namespace cartwright::detail {

Cover cover_of(const Scope& scope) {
  return {{{scope.min.x, scope.max.x},
           {scope.min.y, scope.max.y},
           {scope.min.z, scope.max.z},
           scope.time}};
}

Place middle(const Cover& cover) {
  return {middle(cover[0]), middle(cover[1]), middle(cover[2]), middle(cover[3])};
}

std::vector<Subtree> subtrees_of(std::span<const Instruction> program) {
  std::vector<Subtree> subtrees;
  for (const Instruction& instruction : program) {
    const int node = static_cast<int>(subtrees.size());
    const bool loads = instruction.operation == ExpressionOp::variable;
    Subtree tree{node, loads ? 1U << instruction.variable : 0, {node, node, node}};
    const int count = operands_of(instruction.operation);
    for (int i = count - 1; i >= 0; --i) {
      tree.operands[i] = tree.begin - 1;
      tree.variables |= subtrees[tree.operands[i]].variables;
      tree.begin = subtrees[tree.operands[i]].begin;
    }
    for (int i = count; i < 3; ++i) tree.operands[i] = tree.operands[0];
    subtrees.push_back(tree);
  }
  return subtrees;
}

Enclosure::Enclosure(Program program)
    : program_(std::move(program)),
      subtrees_(subtrees_of(program_)),
      ranges_(program_.size()),
      varying_(program_.size()),
      live_(program_.size()),
      values_(program_.size()) {
  const auto part = [&](int node) {
    return std::span(program_).first(node + 1).subspan(subtrees_[node].begin);
  };
  for (int node = 0; node <= root(); ++node) {
    const auto [a, b, unused] = subtrees_[node].operands;
    const bool is_square =
        operation(node) == ExpressionOp::multiply && std::ranges::equal(part(a), part(b));
    enclosed_as_.push_back(is_square ? ExpressionOp::square : operation(node));
    has_tables_ = has_tables_ || operation(node) == ExpressionOp::lookup;
  }
}

const ValueRange& Enclosure::enclose(const Cover& cover) {
  for (int node = 0; node <= root(); ++node) {
    const Instruction& instruction = program_[node];
    const std::array<int, 3>& operands = subtrees_[node].operands;
    ValueRange& range = ranges_[node];
    unsigned varying = 0;
    if (instruction.operation == ExpressionOp::constant) {
      range = {{instruction.constant, instruction.constant}, std::isnan(instruction.constant)};
    } else if (instruction.operation == ExpressionOp::variable) {
      range = {cover[instruction.variable]};
      varying = range.is_constant() ? 0 : subtrees_[node].variables;
    } else {
      const ValueRange& first = ranges_[operands[0]];
      range = instruction.operation == ExpressionOp::lookup
                  ? ValueRange{table(node).range(first), first.may_be_nan}
                  : range_of(enclosed_as_[node], first, ranges_[operands[1]], ranges_[operands[2]]);
      live_[node] = find_live_operands(node);
      for (int i = 0; i < 3; ++i) varying |= (live_[node] >> i & 1U) * varying_[operands[i]];
    }
    varying_[node] = varying;
  }
  return ranges_.back();
}

unsigned Enclosure::find_live_operands(int node) const {
  if (ranges_[node].is_constant()) return 0;
  const ValueRange& a = ranges_[subtrees_[node].operands[0]];
  const ValueRange& b = ranges_[subtrees_[node].operands[1]];
  const ExpressionOp what = operation(node);
  if (what == ExpressionOp::select && !a.may_be_nan) {
    if (!a.holds(0)) return 0b010;
    if (a.is_constant()) return 0b100;
  }
  if ((what == ExpressionOp::min || what == ExpressionOp::max) && !ranges_[node].may_be_nan &&
      !may_switch(node))
    return (a.high <= b.low) == (what == ExpressionOp::min) ? 0b01 : 0b10;
  return (1U << operands_of(what)) - 1;
}

const std::vector<int>& Enclosure::live_nodes() {
  live_nodes_.clear();
  pending_.assign(1, root());
  while (!pending_.empty()) {
    const int node = pending_.back();
    pending_.pop_back();
    if (varying_[node] == 0) continue;
    live_nodes_.push_back(node);
    for (int i = 0; i < 3; ++i) {
      if ((live_[node] >> i & 1U) != 0) pending_.push_back(subtrees_[node].operands[i]);
    }
  }
  std::ranges::reverse(live_nodes_);
  return live_nodes_;
}

Kinks Enclosure::kinks_of(int lookup, Kinks wanted) const {
  const bool has_many =
      table(lookup).is_dense() || !std::has_single_bit(subtrees_[lookup].variables);
  return wanted == Kinks::all && has_many ? Kinks::sharp : wanted;
}

bool Enclosure::may_switch(int node, Kinks kinks) const {
  const std::array<int, 3>& operands = subtrees_[node].operands;
  if (operation(node) == ExpressionOp::lookup)
    return table(node).switches_in(ranges_[operands[0]], kinks_of(node, kinks));
  return detail::may_switch(operation(node), ranges_[operands[0]], ranges_[operands[1]]);
}

double Enclosure::roughness(int node) const {
  const std::array<int, 3>& operands = subtrees_[node].operands;
  if (operation(node) == ExpressionOp::lookup)
    return kinks_of(node, Kinks::all) == Kinks::all ? 0
                                                    : table(node).roughness(ranges_[operands[0]]);
  const double rough =
      roughness_of(operation(node), ranges_[operands[0]], ranges_[operands[1]], ranges_[node]);
  return std::isnan(rough) ? HUGE_VAL : rough;
}

double Enclosure::evaluate(const Place& place, int node) {
  for (int each = subtrees_[node].begin; each <= node; ++each) {
    const Instruction& instruction = program_[each];
    if (instruction.operation == ExpressionOp::constant) {
      values_[each] = instruction.constant;
    } else if (instruction.operation == ExpressionOp::variable) {
      values_[each] = place[instruction.variable];
    } else {
      const auto [a, b, c] = subtrees_[each].operands;
      const double operands[] = {values_[a], values_[b], values_[c]};
      values_[each] = execute(instruction, operands);
    }
  }
  return values_[node];
}

double Enclosure::branch_at(const Place& place, int node, Kinks kinks) {
  evaluate(place, node);
  const std::array<int, 3>& operands = subtrees_[node].operands;
  if (operation(node) == ExpressionOp::lookup)
    return table(node).branch_at(values_[operands[0]], kinks_of(node, kinks));
  return branch_of(operation(node), values_[operands[0]], values_[operands[1]]);
}

}  // namespace cartwright::detail
