#include <cartwright/solvers/expression.hpp>

#include <cartwright/error.hpp>

#include "parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace cartwright {
namespace {

using detail::ExpressionOp;
using detail::FormulaVariables;
using detail::Instruction;
using detail::time_variable;

/// Makes a program for the stack machine. Constants are folded on the way.
class ProgramParser final : public detail::Parser {
 public:
  ProgramParser(std::string_view text, std::string setting, const FormulaNames& names,
                FormulaVariables variables)
      : Parser(text, std::move(setting), names),
        is_property_(variables == FormulaVariables::temperature) {}

  /// The program, and the tables that it calls.
  std::pair<std::vector<Instruction>, std::vector<Table>> result() && {
    parse();
    return {std::move(program_), std::move(tables_)};
  }

 private:
  void push(const Instruction& value) {
    if (++stack_depth_ > detail::max_stack_depth) {
      fail(fmt::format("it is nested too deeply, with more than {} operands pending; simplify it",
                       detail::max_stack_depth));
    }
    program_.push_back(value);
  }

  void push_number(double number) override { push({.constant = number}); }

  void emit(ExpressionOp operation, const Table* table) override {
    const auto is_constant = [](const Instruction& i) {
      return i.operation == ExpressionOp::constant;
    };
    if (operation == ExpressionOp::power && is_constant(program_.back()) &&
        program_.back().constant == 2) {
      program_.pop_back();
      --stack_depth_;
      operation = ExpressionOp::square;
    }
    const int count = detail::operands_of(operation);
    stack_depth_ -= count - 1;
    const auto operands = std::span(program_).last(count);
    Instruction instruction{.operation = operation};
    if (table != nullptr) instruction.rows = &tables_.emplace_back(*table).rows();
    if (!std::ranges::all_of(operands, is_constant)) {
      program_.push_back(instruction);
      return;
    }
    std::array<double, 3> values{};
    std::ranges::transform(operands, values.begin(), &Instruction::constant);
    program_.resize(program_.size() - count);
    program_.push_back({.constant = detail::execute(instruction, values.data())});
  }

  bool take_own_name() override {
    const std::string_view letter = word();
    if (!detail::vocabulary::is_variable(letter)) return false;
    const bool is_temperature = typed_word() == "T";
    if (is_temperature && !is_property_)
      fail("a value cannot depend on the temperature T; the time is t");
    if (!is_temperature && is_property_) {
      fail(letter == "t"
               ? "a property cannot depend on the time t; the temperature is a capital T"
               : "a property depends on the temperature T alone, not on the place; give each "
                 "region a material of its own");
    }
    push({.operation = ExpressionOp::variable,
          .variable = static_cast<int>(detail::vocabulary::variable_names.find(letter))});
    return take(letter);
  }

  [[nodiscard]] std::vector<std::string> own_names() const override {
    if (is_property_) return {"T"};
    return {"x", "y", "z", "t"};
  }

  bool is_property_;
  int stack_depth_ = 0;
  std::vector<Instruction> program_;
  std::vector<Table> tables_;
};

/// Whether it loads the time, or else a coordinate.
bool loads(const std::vector<Instruction>& program, bool time) {
  return std::ranges::any_of(program, [&](const Instruction& each) {
    return each.operation == ExpressionOp::variable && (each.variable == time_variable) == time;
  });
}

}  // namespace

std::string describe_place(Point point, int dimension) {
  std::string place;
  for (int axis = 0; axis < dimension; ++axis)
    place += fmt::format("{}{} = {:g}", axis == 0 ? "" : ", ", "xyz"[axis], point[axis]);
  return place;
}

Expression::Expression(double constant)
    : program_{{.constant = constant}}, text_(fmt::format("{}", constant)) {}

Expression::Expression(std::string_view text, std::string setting, const FormulaNames& names,
                       FormulaVariables variables)
    : text_(text), setting_(std::move(setting)) {
  std::tie(program_, tables_) = ProgramParser(text, setting_, names, variables).result();
  if (is_constant() && !std::isfinite((*this)({})))
    throw InputError(fmt::format("the expression '{}' is not a finite number", text), setting_);
}

Expression Expression::parse(std::string_view text, std::string setting,
                             const FormulaNames& names) {
  return {text, std::move(setting), names, FormulaVariables::place_and_time};
}

double Expression::operator()(Point point, double time) const {
  return detail::run_program(program_.data(), static_cast<int>(program_.size()),
                             [&](const Instruction& load) {
                               return load.variable == time_variable ? time : point[load.variable];
                             });
}

Expression Expression::times(const Expression& factor) const {
  Expression product = *this;
  product.text_ = fmt::format("({})*({})", text_, factor.text_);
  product.program_.insert(product.program_.end(), factor.program_.begin(), factor.program_.end());
  product.program_.push_back({.operation = ExpressionOp::multiply});
  product.tables_.insert(product.tables_.end(), factor.tables_.begin(), factor.tables_.end());
  return product;
}

bool Expression::is_constant() const {
  return program_.size() == 1 && program_.front().operation == ExpressionOp::constant;
}

bool Expression::depends_on_place() const { return loads(program_, /*time=*/false); }
bool Expression::depends_on_time() const { return loads(program_, /*time=*/true); }

}  // namespace cartwright
