#include <cartwright/solvers/expression.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "vocabulary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <span>
#include <tuple>

namespace cartwright {
namespace {

using detail::ExpressionOp;
using detail::FormulaVariables;
using detail::Instruction;
using detail::time_variable;
using namespace detail::vocabulary;

constexpr std::size_t longest_text = 10'000;
constexpr int deepest_nesting = 200;

// Within a table, a symbol comes before those that are its beginning.
constexpr auto disjunctions =
    std::to_array<Named>({{"||", ExpressionOp::logical_or}, {"or", ExpressionOp::logical_or}});
constexpr auto conjunctions =
    std::to_array<Named>({{"&&", ExpressionOp::logical_and}, {"and", ExpressionOp::logical_and}});
constexpr auto comparisons = std::to_array<Named>({{"<=", ExpressionOp::less_equal},
                                                   {">=", ExpressionOp::greater_equal},
                                                   {"==", ExpressionOp::equal},
                                                   {"!=", ExpressionOp::not_equal},
                                                   {"<", ExpressionOp::less},
                                                   {">", ExpressionOp::greater}});
constexpr auto sums =
    std::to_array<Named>({{"+", ExpressionOp::add}, {"-", ExpressionOp::subtract}});
constexpr auto products =
    std::to_array<Named>({{"*", ExpressionOp::multiply}, {"/", ExpressionOp::divide}});

/// Recursive descent, from the loosest operator to the tightest. Constants are folded on the way.
class Parser {
 public:
  Parser(std::string_view text, std::string setting, const FormulaNames& names,
         FormulaVariables variables)
      : text_(with_plain_signs(text)),
        lower_(lowercase(text_)),
        setting_(std::move(setting)),
        names_(names),
        is_property_(variables == FormulaVariables::temperature) {}

  /// The program, and the tables that it calls.
  std::pair<std::vector<Instruction>, std::vector<Table>> parse() && {
    if (text_.size() > longest_text) {
      throw InputError(
          fmt::format("an expression may have {} characters, not {}", longest_text, text_.size()),
          setting_);
    }
    disjunction();
    if (!at_end()) fail_after_value("an operator such as *");
    return {std::move(program_), std::move(tables_)};
  }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    const std::string place =
        next_ < text_.size() ? fmt::format("at character {}", next_ + 1) : "at its end";
    constexpr std::size_t most_shown = 200;
    throw InputError(
        fmt::format("cannot read the expression '{}{}' {}: {}", text_.substr(0, most_shown),
                    text_.size() > most_shown ? "..." : "", place, what),
        setting_);
  }

  [[noreturn]] void fail_after_value(std::string_view expected) {
    if (!at_end() && lower_[next_] == ',' && is_digit(lower_[next_ + 1])) {
      fail("write decimals with a point, not a comma");
    }
    fail(fmt::format("expected {}", expected));
  }

  bool at_end() {
    next_ = std::min(lower_.find_first_not_of(" \t\r\n", next_), lower_.size());
    return next_ == lower_.size();
  }

  [[nodiscard]] std::string_view word() const {
    std::size_t end = next_;
    while (is_letter(lower_[end]) || (end > next_ && is_digit(lower_[end]))) ++end;
    return std::string_view(lower_).substr(next_, end - next_);
  }

  bool take(std::string_view symbol) {
    if (at_end()) return false;
    const bool found = is_letter(symbol.front())
                           ? word() == symbol
                           : lower_.compare(next_, symbol.size(), symbol) == 0;
    if (found) next_ += symbol.size();
    return found;
  }

  const Named* take_any(std::span<const Named> symbols) {
    const auto found = std::ranges::find_if(symbols, [&](const Named& s) { return take(s.name); });
    return found == symbols.end() ? nullptr : &*found;
  }

  void push(const Instruction& value) {
    if (++stack_depth_ > detail::max_stack_depth) {
      fail(fmt::format("it is nested too deeply, with more than {} operands pending; simplify it",
                       detail::max_stack_depth));
    }
    program_.push_back(value);
  }

  void emit(ExpressionOp operation, const detail::TableRows* rows = nullptr) {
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
    const Instruction instruction{.operation = operation, .rows = rows};
    if (!std::ranges::all_of(operands, is_constant)) {
      program_.push_back(instruction);
      return;
    }
    std::array<double, 3> values{};
    std::ranges::transform(operands, values.begin(), &Instruction::constant);
    program_.resize(program_.size() - count);
    program_.push_back({.constant = detail::execute(instruction, values.data())});
  }

  void chain(std::span<const Named> symbols, void (Parser::*operand)()) {
    (this->*operand)();
    while (const Named* symbol = take_any(symbols)) {
      (this->*operand)();
      emit(symbol->operation);
    }
  }

  void nested(void (Parser::*part)()) {
    if (++nesting_ > deepest_nesting)
      fail(fmt::format("it is nested too deeply, past {} levels; simplify it", deepest_nesting));
    (this->*part)();
    --nesting_;
  }

  void disjunction() { chain(disjunctions, &Parser::conjunction); }
  void conjunction() { chain(conjunctions, &Parser::negation); }
  void sum() { chain(sums, &Parser::product); }
  void product() { chain(products, &Parser::signed_power); }

  void negation() {
    if (take("not") || take("!")) {
      nested(&Parser::negation);
      emit(ExpressionOp::logical_not);
      return;
    }
    sum();
    if (const Named* comparison = take_any(comparisons)) {
      sum();
      emit(comparison->operation);
      if (take_any(comparisons) != nullptr)
        fail("join comparisons with 'and', as in 0 < x and x < 1");
    }
  }

  /// -x^2 is -(x^2), and 2^3^2 is 2^(3^2).
  void signed_power() {
    if (const Named* sign = take_any(sums)) {
      nested(&Parser::signed_power);
      if (sign->operation == ExpressionOp::subtract) emit(ExpressionOp::negate);
      return;
    }
    value();
    if (take("^") || take("**")) {
      nested(&Parser::signed_power);
      emit(ExpressionOp::power);
    }
  }

  void value() {
    if (take("(")) {
      nested(&Parser::disjunction);
      if (!take(")")) fail_after_value("')'");
    } else if (is_digit(lower_[next_]) || lower_[next_] == '.') {
      number();
    } else if (is_letter(lower_[next_])) {
      name();
    } else {
      fail("expected a number, a name or '('");
    }
  }

  void number() {
    double result = 0;
    const char* first = lower_.data() + next_;
    const auto [end, error] = std::from_chars(first, lower_.data() + lower_.size(), result);
    if (error != std::errc{}) fail("expected a finite number");
    next_ += end - first;
    push({.constant = result});
  }

  void name() {
    if (take("pi")) {
      push({.constant = std::numbers::pi});
    } else if (is_variable(word())) {
      variable();
    } else if (const Named* function = take_any(functions)) {
      call(*function);
    } else if (const FormulaNames::Meaning* meaning = names_.find(word())) {
      own_name(*meaning);
    } else {
      fail_on_unknown_name();
    }
  }

  void variable() {
    const bool is_temperature = text_[next_] == 'T';
    if (is_temperature && !is_property_)
      fail("a value cannot depend on the temperature T; the time is t");
    if (!is_temperature && is_property_) {
      fail(lower_[next_] == 't'
               ? "a property cannot depend on the time t; the temperature is a capital T"
               : "a property depends on the temperature T alone, not on the place; give each "
                 "region a material of its own");
    }
    push({.operation = ExpressionOp::variable,
          .variable = static_cast<int>(variable_names.find(word()))});
    ++next_;
  }

  void own_name(const FormulaNames::Meaning& meaning) {
    const std::string typed = text_.substr(next_, word().size());
    next_ += typed.size();
    const Table* table = std::get_if<Table>(&meaning);
    if ((table != nullptr) != (!at_end() && lower_[next_] == '(')) {
      fail(table != nullptr
               ? fmt::format("{0} is a table; call it, as in {0}({1})", typed,
                             is_property_ ? 'T' : 't')
               : fmt::format("{0} is a parameter, not a table; multiply with *", typed));
    }
    if (table == nullptr) return push({.constant = std::get<double>(meaning)});
    tables_.push_back(*table);
    call({typed, ExpressionOp::lookup}, &table->rows());
  }

  void call(const Named& function, const detail::TableRows* rows = nullptr) {
    const int count = detail::operands_of(function.operation);
    const std::string usage =
        fmt::format("{} takes {} in parentheses", function.name,
                    count == 1 ? "1 argument" : fmt::format("{} arguments", count));
    for (int i = 0; i < count; ++i) {
      if (!take(i == 0 ? "(" : ",")) fail(usage);
      nested(&Parser::disjunction);
    }
    if (!take(")")) fail_after_value("')', as " + usage);
    emit(function.operation, rows);
  }

  [[noreturn]] void fail_on_unknown_name() const {
    std::vector<std::string> known = names_.all();
    for (const char letter : is_property_ ? "T" : variable_names) known.emplace_back(1, letter);
    known.emplace_back("pi");
    for (const Named& function : functions) known.emplace_back(function.name);
    const auto nearest = nearest_word(word(), known);
    fail(fmt::format("unknown name '{}'; {}", text_.substr(next_, word().size()),
                     nearest ? fmt::format("did you mean '{}'?", *nearest)
                             : fmt::format("the names are {}", fmt::join(known, " "))));
  }

  std::string text_;
  std::string lower_;  // ends in a null, so one character may be read past the text
  std::string setting_;
  const FormulaNames& names_;
  bool is_property_;
  std::size_t next_ = 0;
  int nesting_ = 0;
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
  std::tie(program_, tables_) = Parser(text, setting_, names, variables).parse();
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
