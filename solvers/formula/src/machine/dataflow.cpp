#include "dataflow.hpp"

#include <algorithm>
#include <bit>

namespace cartwright::detail {
namespace {

bool has_exact_inverse(double number) {
  int exponent = 0;
  return std::fabs(std::frexp(number, &exponent)) == 0.5 && std::isnormal(1 / number);
}

}  // namespace

int Dataflow::add(const Value& value) {
  const auto& [instruction, varies, operands, place] = value;
  const Key key{instruction.operation,
                varies,
                operands,
                std::bit_cast<std::uint64_t>(instruction.constant),
                instruction.rows,
                place.stream,
                place.offset};
  const auto [found, is_new] = known_.try_emplace(key, static_cast<int>(values_.size()));
  if (is_new) values_.push_back(value);
  return found->second;
}

int Dataflow::constant(double number) { return add({{.constant = number}, Varies::never}); }

int Dataflow::given(int index, Varies varies) {
  return add({{.operation = ExpressionOp::variable}, varies, {}, {index, 0}});
}

int Dataflow::read(Slot place) {
  return add({{.operation = ExpressionOp::variable}, Varies::by_cell, {}, place});
}

int Dataflow::product(int a, int b) {
  return apply({.operation = ExpressionOp::multiply}, std::array{a, b});
}

int Dataflow::apply(const Instruction& instruction, std::span<const int> operands) {
  Value value{{.operation = instruction.operation, .rows = instruction.rows}, Varies::never};
  double numbers[3] = {};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    value.operands[i] = operands[i];
    value.varies = std::max(value.varies, values_[operands[i]].varies);
    numbers[i] = values_[operands[i]].instruction.constant;  // 0 unless it is a constant
  }
  if (value.varies == Varies::never) return constant(execute(instruction, numbers));

  const ExpressionOp operation = instruction.operation;
  if (operation == ExpressionOp::negate) return product(operands[0], constant(-1));
  if (operation == ExpressionOp::square) return product(operands[0], operands[0]);
  if (operation == ExpressionOp::divide && has_exact_inverse(numbers[1]))
    return product(operands[0], constant(1 / numbers[1]));
  if (operation == ExpressionOp::multiply && (numbers[0] == 1 || numbers[1] == 1))
    return operands[numbers[0] == 1 ? 1 : 0];
  if ((operation == ExpressionOp::add || operation == ExpressionOp::multiply) &&
      operands[1] < operands[0])
    std::swap(value.operands[0], value.operands[1]);
  return add(value);
}

}  // namespace cartwright::detail
