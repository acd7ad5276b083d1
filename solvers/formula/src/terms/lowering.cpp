#include "lowering.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace cartwright {
namespace detail {

Lowering::Lowering(By by, const Geometry* geometry, std::vector<int> aliases)
    : by_(by), geometry_(geometry), aliases_(std::move(aliases)) {}

void Lowering::add(const Term& term, const Leaf& output, Axes staggered) {
  const int value = lower(*term.node(), {}, staggered);
  results_.push_back({value, static_cast<int>(streams_.size())});
  streams_.push_back(output);
}

int Lowering::index_in(std::vector<Leaf>& list, const Leaf& leaf) {
  const auto& [kind, index, component, offset] = leaf;
  const auto [found, is_new] = indices_.try_emplace(
      {kind, index, component, offset.x, offset.y, offset.z}, static_cast<int>(list.size()));
  if (is_new) list.push_back(leaf);
  return found->second;
}

int Lowering::lower_leaf(Leaf leaf, Cell offset, Axes staggered) {
  using enum Leaf::Kind;
  const auto axis = static_cast<int>(leaf.index);
  if (leaf.kind == spacing && geometry_ != nullptr) return flow_.constant(geometry_->spacing[axis]);
  if (leaf.kind == input) {
    if (leaf.index < aliases_.size()) leaf.index = aliases_[leaf.index];
    leaf.offset = {0, offset.y, offset.z};
    return flow_.read({index_in(streams_, leaf), offset.x});
  }
  Varies varies = Varies::by_call;
  if (leaf.kind >= coordinate && leaf.kind <= cell_index) {
    leaf.offset[axis] = offset[axis];
    leaf.component = has(staggered, axis) ? 1 : 0;
    varies = axis == 0 ? Varies::by_cell : Varies::by_row;
  } else if (leaf.kind == uniform_random || leaf.kind == normal_random) {
    leaf.offset = offset;
    varies = Varies::by_cell;
  }
  return by_ == By::cells || varies == Varies::by_cell
             ? flow_.read({index_in(streams_, leaf), 0})
             : flow_.given(index_in(givens_, leaf), varies);
}

int Lowering::lower(const TermNode& node, Cell offset, Axes staggered) {
  const Instruction& instruction = node.instruction;
  if (instruction.operation == ExpressionOp::constant) return flow_.constant(instruction.constant);
  if (instruction.operation == ExpressionOp::variable) {
    if (node.operands.empty()) return lower_leaf(node.leaf, offset, staggered);
    for (int axis = 0; axis < 3; ++axis) offset[axis] += node.leaf.offset[axis];
    return lower(*node.operands.front(), offset, staggered);
  }
  if (node.reach.empty()) offset = {};
  const auto [found, is_new] =
      lowered_.try_emplace({&node, offset.x, offset.y, offset.z, staggered});
  if (!is_new) return found->second;
  if (++operations_ > Term::most_operations) {
    throw InputError(fmt::format(
        "the formulas of a stage may take {} operations for a cell, and these take more; keep a "
        "part of them in a field of its own",
        Term::most_operations));
  }
  std::array<int, 3> operands{};
  for (std::size_t i = 0; i < node.operands.size(); ++i)
    operands[i] = lower(*node.operands[i], offset, staggered);
  return found->second = flow_.apply(instruction, std::span(operands).first(node.operands.size()));
}

TermSummary Lowering::summary() const {
  using enum Leaf::Kind;
  TermSummary summary;
  for (const Dataflow::Value& value : flow_.values()) {
    const bool is_by_cell = value.varies == Varies::by_cell;
    if (value.instruction.operation != ExpressionOp::variable) {
      summary.operations += is_by_cell ? 1 : 0;
      continue;
    }
    const auto& [kind, index, component, offset] =
        (is_by_cell ? streams_ : givens_)[value.place.stream];
    summary.has_time = summary.has_time || kind == time || kind == step || kind == dt;
    summary.has_dt = summary.has_dt || kind == dt;
    summary.has_random = summary.has_random || kind == uniform_random || kind == normal_random;
    if (kind == input) {
      summary.reads.push_back(
          {static_cast<int>(index), component, {value.place.offset, offset.y, offset.z}});
    }
  }
  return summary;
}

std::size_t Lowering::fingerprint() const {
  std::uint64_t hash = 0;
  const auto mix = [&](auto... words) {
    ((hash = scrambled(hash + 1 + static_cast<std::uint64_t>(words))), ...);
  };
  for (const auto& [instruction, varies, operands, place] : flow_.values()) {
    mix(instruction.operation, std::bit_cast<std::uint64_t>(instruction.constant), varies,
        operands[0], operands[1], operands[2], place.stream, place.offset);
    if (const TableRows* rows = instruction.rows)
      mix(rows->has_steps, checksum(std::as_bytes(std::span(rows->first, rows->count)), 8));
  }
  for (const std::vector<Leaf>* leaves : {&streams_, &givens_}) {
    for (const auto& [kind, index, component, offset] : *leaves)
      mix(kind, index, component, offset.x, offset.y, offset.z);
  }
  for (const auto& [value, stream] : results_) mix(value, stream);
  return hash | 1U;
}

}  // namespace detail

TermSummary summarize(std::span<const Term> terms) {
  detail::Lowering lowering(detail::Lowering::By::rows, nullptr);
  for (const Term& term : terms) lowering.add(term, {detail::Leaf::Kind::output});
  return lowering.summary();
}

std::optional<Stencil> TermSummary::stencil(int dimension, std::optional<int> input) const {
  std::set<Offset> offsets;
  for (const Read& read : reads) {
    if (read.input == input.value_or(read.input))
      offsets.insert(detail::offset_of(read.offset, dimension));
  }
  offsets.erase(Offset(dimension));
  if (offsets.empty()) return std::nullopt;
  return Stencil({offsets.begin(), offsets.end()}, "of the formulas");
}

}  // namespace cartwright
