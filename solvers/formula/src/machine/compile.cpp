// From a graph of values to the accumulator's instructions.

#include "row_program.hpp"

#include <algorithm>
#include <optional>

namespace cartwright::detail {
namespace {

constexpr int no_value = -1;

/// An operand that one instruction can make, of values that are uniform or in memory.
struct Pattern {
  Operand operand;
  int a = no_value;
  int b = no_value;
  int c = no_value;
};

class Compiler {
 public:
  Compiler(const Dataflow& flow, std::span<const RowResult> results)
      : values_(flow.values()),
        results_(results),
        uses_(values_.size()),
        places_(values_.size()),
        uniforms_(values_.size()) {}

  RowProgram compile() && {
    count_uses();
    for (int value = 0; value < std::ssize(values_); ++value) {
      if (uses_[value] == 0) continue;
      if (is_uniform(value)) {
        add_uniform(value);
      } else if (operation_of(value) == ExpressionOp::variable) {
        places_[value] = values_[value].place;
        program_.streams = std::max(program_.streams, values_[value].place.stream + 1);
      }
    }
    for (int value = 0; value < std::ssize(values_); ++value) {
      if (uses_[value] > 1 && !is_uniform(value)) bring_to_memory(value);
    }
    store_results();
    program_.code.push_back({opcode_of(Action::stop)});
    return std::move(program_);
  }

 private:
  [[nodiscard]] ExpressionOp operation_of(int value) const {
    return values_[value].instruction.operation;
  }
  [[nodiscard]] bool is_uniform(int value) const { return values_[value].varies < Varies::by_cell; }
  [[nodiscard]] bool is_stored(int value) const { return places_[value].has_value(); }

  void count_uses() {
    for (const RowResult& result : results_) ++uses_[result.value];
    for (auto value = std::ssize(values_) - 1; value >= 0; --value) {
      if (uses_[value] == 0) continue;
      for (const int operand : values_[value].needs()) ++uses_[operand];
    }
  }

  void add_uniform(int value) {
    const auto& [instruction, varies, operands, place] = values_[value];
    uniforms_[value] = static_cast<int>(program_.uniforms.size());
    program_.uniforms.push_back(instruction.constant);
    if (varies == Varies::never) return;
    UniformStep step{instruction, {place.stream}, uniforms_[value]};
    for (int i = 0; i < operands_of(instruction.operation); ++i)
      step.operands[i] = uniforms_[operands[i]];
    (varies == Varies::by_call ? program_.for_call : program_.for_row).push_back(step);
  }

  [[nodiscard]] std::optional<Pattern> plain_pattern(int value) const {
    if (is_uniform(value)) return Pattern{.operand = Operand::c, .c = value};
    if (is_stored(value)) return Pattern{Operand::a, value};
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Pattern> pair_pattern(int value) const {
    const auto [a, b, unused] = values_[value].operands;
    const ExpressionOp operation = operation_of(value);
    if (operands_of(operation) != 2 || !is_stored(a) || !is_stored(b)) return std::nullopt;
    if (operation == ExpressionOp::add) return Pattern{Operand::sum, a, b};
    if (operation == ExpressionOp::subtract) return Pattern{Operand::difference, a, b};
    if (operation == ExpressionOp::multiply) return Pattern{Operand::ab, a, b};
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Pattern> pattern_of(int value) const {
    if (const auto plain = plain_pattern(value)) return plain;
    if (const auto pair = pair_pattern(value)) return pair;
    if (operation_of(value) != ExpressionOp::multiply) return std::nullopt;
    auto [factor, scaled, unused] = values_[value].operands;
    if (is_uniform(scaled)) std::swap(factor, scaled);
    if (!is_uniform(factor)) return std::nullopt;
    if (is_stored(scaled)) return Pattern{Operand::ca, scaled, no_value, factor};
    const auto pair = pair_pattern(scaled);
    if (!pair || pair->operand == Operand::ab) return std::nullopt;
    return Pattern{pair->operand == Operand::sum ? Operand::c_sum : Operand::c_difference, pair->a,
                   pair->b, factor};
  }

  Slot store_intermediate() {
    if (free_.empty()) free_.push_back(program_.intermediates++ * widest_strip);
    const Slot place{0, free_.back()};
    free_.pop_back();
    program_.code.push_back({.code = opcode_of(Action::store), .a = place});
    return place;
  }

  /// Its place, which is free again after the value's last use.
  Slot use(int value) {
    if (value == no_value) return {};
    const Slot place = *places_[value];
    if (--uses_[value] == 0 && place.stream == 0) free_.push_back(place.offset);
    return place;
  }

  void emit(Action action, const Pattern& pattern) {
    if (action == Action::add && pattern.operand == Operand::a &&
        program_.code.back().code == opcode_of(Action::multiply, Operand::c)) {
      program_.code.back().code = opcode_of(Action::scale_and_add, Operand::ca);
      program_.code.back().a = use(pattern.a);
      return;
    }
    program_.code.push_back({opcode_of(action, pattern.operand),
                             pattern.c == no_value ? 0 : uniforms_[pattern.c], use(pattern.a),
                             use(pattern.b)});
  }

  void bring_to_memory(int value) {
    if (is_stored(value)) return;
    load(value);
    places_[value] = store_intermediate();
  }

  /// Leaves the value in the accumulator.
  void load(int value) {
    if (value == held_ && is_stored(value)) {
      use(value);
    } else if (const auto pattern = pattern_of(value)) {
      emit(Action::load, *pattern);
    } else if (operation_of(value) == ExpressionOp::add) {
      load_pair(value, Action::add, Action::add);
    } else if (operation_of(value) == ExpressionOp::subtract) {
      load_pair(value, Action::subtract, Action::subtract_from);
    } else if (operation_of(value) == ExpressionOp::multiply) {
      load_pair(value, Action::multiply, Action::multiply);
    } else if (operation_of(value) == ExpressionOp::divide) {
      load_pair(value, Action::divide, Action::divide_into);
    } else {
      call(value);
    }
    held_ = value;
  }

  /// `forward` is for the first operand in the accumulator, and `backward` for the second.
  void load_pair(int value, Action forward, Action backward) {
    const auto pattern = [&](int operand) {
      return forward == Action::divide ? plain_pattern(operand) : pattern_of(operand);
    };
    const auto [first, second, unused] = values_[value].operands;
    if (!pattern(first) && !pattern(second)) bring_to_memory(first);
    const bool takes_second = pattern(second) && (second != held_ || !pattern(first));
    load(takes_second ? first : second);
    emit(takes_second ? forward : backward, *pattern(takes_second ? second : first));
  }

  void call(int value) {
    const std::span<const int> operands = values_[value].needs();
    Slot places[3];
    for (const int operand : operands) {
      if (!is_uniform(operand)) bring_to_memory(operand);
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!is_uniform(operands[i])) continue;
      load(operands[i]);
      places[i] = store_intermediate();
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_uniform(operands[i])) {
        free_.push_back(places[i].offset);
      } else {
        places[i] = use(operands[i]);
      }
    }
    program_.code.push_back({opcode_of(Action::call), static_cast<int>(program_.functions.size()),
                             places[0], places[1], places[2]});
    program_.functions.push_back(values_[value].instruction);
  }

  void store_results() {
    std::vector<Slot> waiting;
    for (const RowResult& result : results_) {
      program_.streams = std::max(program_.streams, result.stream + 1);
      load(result.value);
      if (&result != &results_.back()) waiting.push_back(store_intermediate());
    }
    program_.code.push_back({.code = opcode_of(Action::store), .a = {results_.back().stream, 0}});
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      program_.code.push_back({.code = opcode_of(Action::load, Operand::a), .a = waiting[i]});
      program_.code.push_back({.code = opcode_of(Action::store), .a = {results_[i].stream, 0}});
    }
  }

  const std::vector<Dataflow::Value>& values_;
  std::span<const RowResult> results_;
  std::vector<int> uses_;  // that are still to come
  std::vector<std::optional<Slot>> places_;
  std::vector<int> uniforms_;
  std::vector<int> free_;  // offsets of intermediates
  int held_ = no_value;    // in the accumulator
  RowProgram program_;
};

}  // namespace

RowProgram compile(const Dataflow& flow, std::span<const RowResult> results) {
  return Compiler(flow, results).compile();
}

}  // namespace cartwright::detail
