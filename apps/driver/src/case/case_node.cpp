#include <cartwright/driver/case_node.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "case/case_file.hpp"
#include "case/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace cartwright::driver {
namespace {

void refuse_unit(const CaseNode& node) {
  if (const auto advice = advice_on_unit(node.text)) node.fail(*advice);
}

bool has(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

/// A slip in the program must not pass for one in the case.
void require_form(const CaseNode& node, std::initializer_list<Form::Kind> kinds, const char* call) {
  if (std::ranges::count(kinds, node.form->kind) > 0) return;
  throw Error(
      fmt::format("the program reads '{}' with {}(), but declares another form", node.path, call));
}

const FormulaNames& names_for(const CaseNode& node) {
  static const FormulaNames none;
  return node.names != nullptr ? *node.names : none;
}

/// 100_000 becomes 100000, and a name such as wall_2 stays.
std::string without_digit_separators(std::string_view text) {
  std::string plain;
  bool is_in_number = false;
  bool is_in_word = false;
  for (const unsigned char letter : text) {
    if (!is_in_word) is_in_number = std::isdigit(letter) != 0;
    is_in_word = std::isalnum(letter) != 0 || letter == '_';
    if (letter != '_' || !is_in_number) plain += static_cast<char>(letter);
  }
  return plain;
}

void require_formula(const CaseNode& node, const char* expected) {
  const std::string lower = lowercase(trim(node.text));
  if (node.kind != CaseNode::Kind::scalar ||
      has({"nan", ".nan", "inf", ".inf", "-inf", "-.inf"}, lower))
    node.fail_as_not(expected);
}

/// An Expression or a Property.
template <class Formula>
Formula read_formula(const CaseNode& node, const char* expected) {
  require_formula(node, expected);
  const auto value = parse_number(node.text, names_for(node));
  try {
    return Formula::parse(value ? fmt::format("{}", *value) : node.text, node.path,
                          names_for(node));
  } catch (const InputError& error) {
    refuse_unit(node);
    node.fail(error.what());
  }
}

/// What a formula comes to is not plain to see.
[[noreturn]] void refuse_value(const CaseNode& node, std::optional<double> value,
                               const std::string& expected) {
  if (!value || parse_number(node.text)) node.fail_as_not(expected);
  node.fail(fmt::format("expected {}, but '{}' is {}", expected, node.text, *value));
}

/// If the text is meant as a formula, says what is wrong with it.
void refuse_formula(const CaseNode& node) {
  const bool has_names =
      !names_for(node).all().empty() && !FormulaNames::words_in(node.text).empty();
  const bool is_formula = has_names || node.text.find_first_of("*/^(") != std::string::npos;
  if (is_formula && !node.expression().is_constant())
    node.fail_as_not("a number, or a formula without x, y, z and t");
}

template <class Value>
std::optional<Value> if_given(const CaseNode* node, Value (CaseNode::*read)() const) {
  return node != nullptr ? std::optional((node->*read)()) : std::nullopt;
}

}  // namespace

std::string choices(const std::string& typed, const std::vector<std::string>& words) {
  const auto nearest = nearest_word(typed, words);
  return fmt::format("{}the choices are {}",
                     nearest ? fmt::format("did you mean '{}'? Else ", *nearest) : "",
                     fmt::join(words, ", "));
}

std::optional<double> parse_number(std::string_view typed, const FormulaNames& names) {
  std::string text = without_digit_separators(trim(typed));
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc{} && end == last && std::isfinite(value)) return value;
  try {
    const Expression formula = Expression::parse(text, {}, names);
    return formula.is_constant() ? std::optional(formula({})) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CaseNode::fail(const std::string& message) const {
  throw InputError(fmt::format("{}: {}{}{}", where, path, path.empty() ? "" : ": ", message));
}

void CaseNode::fail_as_not(const std::string& expected) const {
  if (kind == Kind::empty) fail(fmt::format("the value is missing; give {}", expected));
  if (kind != Kind::scalar) {
    fail(fmt::format("expected {}, not {}", expected, kind == Kind::list ? "a list" : "keys"));
  }
  fail(fmt::format("expected {}, not '{}'", expected, text));
}

const std::vector<CaseNode>& CaseNode::entries() const {
  if (kind != Kind::map && kind != Kind::empty) fail_as_not("keys with values, as in {key: value}");
  return children;
}

bool CaseNode::is(std::string_view name) const { return lowercase(key) == lowercase(name); }

const CaseNode* CaseNode::find(std::string_view keys) const {
  const CaseNode* node = this;
  const Form* declared = form;
  for (const std::string_view name : split(keys, '.')) {
    const Key* known = declared->find(std::string(name));
    // A slip in the program would else pass for a key that the case leaves out.
    if (known == nullptr && declared->kind != Form::Kind::named)
      throw Error(fmt::format("the program reads the key '{}', but does not declare it", keys));
    declared = known != nullptr ? &known->form : &declared->item.front();
    if (node == nullptr) continue;
    const auto found = std::ranges::find_if(node->entries(),
                                            [&](const CaseNode& child) { return child.is(name); });
    node = found == node->children.end() ? nullptr : &*found;
  }
  return node;
}

const CaseNode& CaseNode::at(std::string_view keys) const {
  const CaseNode* child = find(keys);
  if (child == nullptr) fail(fmt::format("the key '{}' is missing", keys));
  return *child;
}

const CaseNode& CaseNode::nearest(std::string_view setting) const {
  const std::string wanted = lowercase(setting) + '.';
  for (const CaseNode& child : children) {
    const std::string own = lowercase(child.path);
    if (wanted.starts_with(own + '.') || wanted.starts_with(own + '['))
      return child.nearest(setting);
  }
  return *this;
}

std::vector<CaseNode> CaseNode::items() const {
  if (kind == Kind::list) return children;
  if (kind != Kind::scalar) fail_as_not("a list, as in [a, b]");
  CaseNode alone = *this;
  if (!form->item.empty()) alone.form = &form->item.front();
  return {alone};
}

std::vector<CaseNode> CaseNode::items(int dimension) const {
  if (has_decimal_commas) {
    fail(
        "this looks like decimal commas; decimals take a point, as in [0.5, 1.0], and numbers "
        "that are meant apart take a space after each comma");
  }
  std::vector<CaseNode> list = items();
  if (std::ssize(list) != dimension) {
    fail(fmt::format("expected {} {}, one for each axis of domain.cells, not {}{}", dimension,
                     dimension == 1 ? "number" : "numbers", list.size(),
                     std::ssize(list) > dimension ? "; decimals take a point, not a comma" : ""));
  }
  return list;
}

double CaseNode::number() const {
  require_form(*this, {Form::Kind::number, Form::Kind::positive, Form::Kind::count}, "number");
  const auto value = parse_number(text, names_for(*this));
  if (value && *value <= 0 && form->kind == Form::Kind::positive)
    refuse_value(*this, value, "a positive number");
  if (value) return *value;
  refuse_unit(*this);
  if (text.find_first_of("*/^(") == std::string::npos && text.find(',') != std::string::npos)
    fail_as_not("a number with a decimal point and no comma");
  refuse_formula(*this);
  fail_as_not("a finite number");
}

std::int64_t CaseNode::integer() const {
  require_form(*this, {Form::Kind::count}, "integer");
  constexpr double rounding = 1e-9;  // 0.3/0.1 is not quite 3
  const auto value = parse_number(text, names_for(*this));
  if (!value && !FormulaNames::words_in(text).empty()) refuse_formula(*this);
  const double whole = std::round(value.value_or(0));
  if (!value || std::abs(*value - whole) > rounding * std::min(1.0, std::abs(whole)) ||
      whole < static_cast<double>(form->least)) {
    const bool has_least = form->least > -1'000'000 || whole < static_cast<double>(form->least);
    refuse_value(
        *this, value,
        fmt::format("a whole number{}{}", has_least ? fmt::format(", {} or more", form->least) : "",
                    text.find(',') == std::string::npos ? "" : ", without a comma"));
  }
  if (whole > static_cast<double>(form->most))
    refuse_value(*this, value, fmt::format("at most {}", form->most));
  return static_cast<std::int64_t>(whole);
}

Point CaseNode::point(int dimension) const {
  Point result;
  int axis = 0;
  for (const CaseNode& item : items(dimension)) result[axis++] = item.number();
  return result;
}

Expression CaseNode::expression() const {
  return read_formula<Expression>(*this, "a finite number or an expression in x, y, z and t");
}

Property CaseNode::property() const {
  return read_formula<Property>(*this, "a finite number or an expression in the temperature T");
}

Term CaseNode::term(TermNames known) const {
  require_formula(*this, "a finite number or a formula");
  if (known.names == nullptr) known.names = names;
  try {
    return Term::parse(without_digit_separators(text), known, path);
  } catch (const InputError& error) {
    refuse_unit(*this);
    fail(error.what());
  }
}

std::string CaseNode::name() const {
  if (kind != Kind::scalar || trim(text).empty()) fail_as_not("a name");
  return text;
}

std::string CaseNode::word() const {
  require_form(*this, {Form::Kind::word}, "word");
  return word_of(form->words);
}

std::string CaseNode::word_of(const std::vector<std::string>& words) const {
  if (kind != Kind::scalar) fail_as_not(fmt::format("one of {}", fmt::join(words, ", ")));
  std::string lower = lowercase(trim(text));
  const auto found = std::ranges::find(words, lower, lowercase);
  if (found != words.end()) return *found;
  if (has(words, "true") && has({"yes", "on"}, lower)) return "true";
  if (has(words, "false") && has({"no", "off"}, lower)) return "false";
  fail(fmt::format("unknown value '{}'; {}", text, choices(lower, words)));
}

std::optional<double> CaseNode::number(std::string_view keys) const {
  return if_given<double>(find(keys), &CaseNode::number);
}

std::optional<std::int64_t> CaseNode::integer(std::string_view keys) const {
  return if_given<std::int64_t>(find(keys), &CaseNode::integer);
}

std::optional<Expression> CaseNode::expression(std::string_view keys) const {
  return if_given<Expression>(find(keys), &CaseNode::expression);
}

std::optional<Property> CaseNode::property(std::string_view keys) const {
  return if_given<Property>(find(keys), &CaseNode::property);
}

}  // namespace cartwright::driver
