#include "parser.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numbers>

namespace cartwright::detail {

using vocabulary::is_digit;
using vocabulary::is_letter;
using vocabulary::Named;

Parser::Parser(std::string_view text, std::string setting, const FormulaNames& names)
    : text_(vocabulary::with_plain_signs(text)),
      lower_(lowercase(text_)),
      setting_(std::move(setting)),
      names_(names) {}

void Parser::parse() {
  constexpr std::size_t longest_text = 10'000;
  if (text_.size() > longest_text) {
    throw InputError(
        fmt::format("an expression may have {} characters, not {}", longest_text, text_.size()),
        setting_);
  }
  disjunction();
  if (!at_end()) fail_after_value("an operator such as *");
}

void Parser::fail(const std::string& what) const {
  const std::string place =
      next_ < text_.size() ? fmt::format("at character {}", next_ + 1) : "at its end";
  constexpr std::size_t most_shown = 200;
  throw InputError(
      fmt::format("cannot read the expression '{}{}' {}: {}", text_.substr(0, most_shown),
                  text_.size() > most_shown ? "..." : "", place, what),
      setting_);
}

void Parser::refuse_foreign_sign() const {
  constexpr auto foreign_signs = std::to_array<std::pair<char, const char*>>(
      {{'&', "join conditions with 'and'"},
       {'|', "join conditions with 'or', and write abs(a) for |a|"},
       {'%', "write the remainder as mod(a, b)"},
       {'=', "compare with ==, and give only the right side of an equation"},
       {'?', "write a choice as if(condition, a, b)"}});
  for (const auto& [sign, advice] : foreign_signs) {
    if (lower_[next_] == sign) fail(advice);
  }
  if (next_ > 0 && is_digit(lower_[next_ - 1]) && lower_[next_] == 'd' &&
      (is_digit(lower_[next_ + 1]) || lower_[next_ + 1] == '-' || lower_[next_ + 1] == '+'))
    fail("write an exponent with e, as in 1e-3");
}

void Parser::fail_after_value(std::string_view expected) {
  if (!at_end() && lower_[next_] == ',' && is_digit(lower_[next_ + 1]))
    fail("write decimals with a point, not a comma");
  refuse_foreign_sign();
  fail(fmt::format("expected {}", expected));
}

void Parser::fail_on_unknown_name() const {
  constexpr auto reciprocals =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"sec", "cos"},
                                                                    {"csc", "sin"},
                                                                    {"cot", "tan"},
                                                                    {"sech", "cosh"},
                                                                    {"csch", "sinh"},
                                                                    {"coth", "tanh"}});
  for (const auto& [missing, inverse] : reciprocals) {
    if (word() == missing && lower_[next_ + missing.size()] == '(')
      fail(fmt::format("there is no function {0}; write 1/{1}(a) for {0}(a)", missing, inverse));
  }
  std::vector<std::string> known = names_.all();
  std::ranges::copy(own_names(), std::back_inserter(known));
  known.emplace_back("pi");
  for (const Named& function : vocabulary::functions) known.emplace_back(function.name);
  const auto nearest = nearest_word(word(), known);
  fail(fmt::format("unknown name '{}'; {}", typed_word(),
                   nearest ? fmt::format("did you mean '{}'?", *nearest)
                           : fmt::format("the names are {}", fmt::join(known, " "))));
}

bool Parser::at_end() {
  next_ = std::min(lower_.find_first_not_of(" \t\r\n", next_), lower_.size());
  return next_ == lower_.size();
}

std::string_view Parser::word() const {
  std::size_t end = next_;
  while (is_letter(lower_[end]) || (end > next_ && is_digit(lower_[end]))) ++end;
  return std::string_view(lower_).substr(next_, end - next_);
}

bool Parser::take(std::string_view symbol) {
  if (at_end()) return false;
  const bool found = is_letter(symbol.front()) ? word() == symbol
                                               : lower_.compare(next_, symbol.size(), symbol) == 0;
  if (found) next_ += symbol.size();
  return found;
}

const Named* Parser::take_any(std::span<const Named> symbols) {
  const auto found = std::ranges::find_if(symbols, [&](const Named& s) { return take(s.name); });
  return found == symbols.end() ? nullptr : &*found;
}

void Parser::chain(std::span<const Named> symbols, void (Parser::*operand)()) {
  (this->*operand)();
  while (const Named* symbol = take_any(symbols)) {
    (this->*operand)();
    emit(symbol->operation, nullptr);
  }
}

void Parser::nested(void (Parser::*part)()) {
  constexpr int deepest_nesting = 200;
  if (++nesting_ > deepest_nesting)
    fail(fmt::format("it is nested too deeply, past {} levels; simplify it", deepest_nesting));
  (this->*part)();
  --nesting_;
}

void Parser::disjunction() { chain(vocabulary::disjunctions, &Parser::conjunction); }
void Parser::conjunction() { chain(vocabulary::conjunctions, &Parser::negation); }
void Parser::sum() { chain(vocabulary::sums, &Parser::product); }
void Parser::product() { chain(vocabulary::products, &Parser::signed_power); }

void Parser::negation() {
  if (take("not") || take("!")) {
    nested(&Parser::negation);
    emit(ExpressionOp::logical_not, nullptr);
    return;
  }
  sum();
  if (const Named* comparison = take_any(vocabulary::comparisons)) {
    sum();
    emit(comparison->operation, nullptr);
    if (take_any(vocabulary::comparisons) != nullptr)
      fail("join comparisons with 'and', as in 0 < x and x < 1");
  }
}

/// -x^2 is -(x^2), and 2^3^2 is 2^(3^2).
void Parser::signed_power() {
  if (const Named* sign = take_any(vocabulary::sums)) {
    nested(&Parser::signed_power);
    if (sign->operation == ExpressionOp::subtract) emit(ExpressionOp::negate, nullptr);
    return;
  }
  value();
  if (take("^") || take("**")) {
    nested(&Parser::signed_power);
    emit(ExpressionOp::power, nullptr);
  }
}

void Parser::value() {
  if (take("(")) {
    formula();
    if (!take(")")) fail_after_value("')'");
  } else if (is_digit(lower_[next_]) || lower_[next_] == '.') {
    number();
  } else if (is_letter(lower_[next_])) {
    name();
  } else {
    fail("expected a number, a name or '('");
  }
}

void Parser::number() {
  double result = 0;
  const char* first = lower_.data() + next_;
  const auto [end, error] = std::from_chars(first, lower_.data() + lower_.size(), result);
  if (error != std::errc{}) fail("expected a finite number");
  next_ += end - first;
  push_number(result);
}

void Parser::name() {
  if (take("pi")) {
    push_number(std::numbers::pi);
  } else if (const Named* function = take_any(vocabulary::functions)) {
    arguments(function->name, operands_of(function->operation));
    emit(function->operation, nullptr);
  } else if (const FormulaNames::Meaning* meaning = names_.find(word())) {
    defined_name(*meaning);
  } else if (!take_own_name()) {
    fail_on_unknown_name();
  }
}

void Parser::defined_name(const FormulaNames::Meaning& meaning) {
  const std::string typed = typed_word();
  next_ += typed.size();
  const Table* table = std::get_if<Table>(&meaning);
  if ((table != nullptr) != (!at_end() && lower_[next_] == '(')) {
    if (table == nullptr)
      fail(fmt::format("{} is a parameter, not a table; multiply with *", typed));
    fail(fmt::format("{0} is a table; call it, as in {0}({1})", typed,
                     std::ranges::count(own_names(), "t") > 0 ? 't' : 'T'));
  }
  if (table == nullptr) return push_number(std::get<double>(meaning));
  arguments(typed, 1);
  emit(ExpressionOp::lookup, table);
}

void Parser::arguments(std::string_view function, int count) {
  const std::string usage =
      fmt::format("{} takes {} in parentheses", function,
                  count == 1 ? "1 argument" : fmt::format("{} arguments", count));
  if (!take("(")) fail(usage);
  for (int i = 0; i < count; ++i) {
    if (i > 0 && !take(",")) {
      refuse_foreign_sign();
      fail(usage);
    }
    formula();
  }
  if (!take(")")) fail_after_value("')', as " + usage);
}

}  // namespace cartwright::detail
