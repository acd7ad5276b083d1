#include <cartwright/driver/case_node.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "case/case_file.hpp"
#include "case/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

std::optional<double> parse_number(std::string_view typed) {
  std::string text(trim(typed));
  std::erase(text, '_');
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc{} && end == last && std::isfinite(value)) return value;
  try {
    const Expression formula = Expression::parse(text);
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
  const auto value = parse_number(text);
  if (value && *value <= 0 && form->kind == Form::Kind::positive) fail_as_not("a positive number");
  if (value) return *value;
  refuse_unit(*this);
  const bool is_formula = text.find_first_of("*/^(") != std::string::npos;
  if (!is_formula && text.find(',') != std::string::npos)
    fail_as_not("a number with a decimal point and no comma");
  // That says what is wrong with a formula, if anything is.
  if (is_formula && !expression().is_constant())
    fail_as_not("a number, or a formula without x, y, z and t");
  fail_as_not("a finite number");
}

std::int64_t CaseNode::integer() const {
  require_form(*this, {Form::Kind::count}, "integer");
  constexpr double rounding = 1e-9;  // 0.3/0.1 is not quite 3
  const auto value = parse_number(text);
  const double whole = std::round(value.value_or(0));
  if (!value || std::abs(*value - whole) > rounding * std::min(1.0, std::abs(whole)) ||
      whole < static_cast<double>(form->least)) {
    fail_as_not(fmt::format("a whole number, {} or more{}", form->least,
                            text.find(',') == std::string::npos ? "" : ", without a comma"));
  }
  if (whole > static_cast<double>(form->most)) fail_as_not(fmt::format("at most {}", form->most));
  return static_cast<std::int64_t>(whole);
}

Point CaseNode::point(int dimension) const {
  Point result;
  int axis = 0;
  for (const CaseNode& item : items(dimension)) result[axis++] = item.number();
  return result;
}

Expression CaseNode::expression() const {
  const std::string lower = lowercase(trim(text));
  if (kind != Kind::scalar || has({"nan", ".nan", "inf", ".inf", "-inf", "-.inf"}, lower)) {
    fail_as_not("a finite number or an expression in x, y, z and t");
  }
  const auto value = parse_number(text);
  try {
    return Expression::parse(value ? fmt::format("{}", *value) : text, path);
  } catch (const InputError& error) {
    refuse_unit(*this);
    fail(error.what());
  }
}

std::string CaseNode::word() const {
  require_form(*this, {Form::Kind::word}, "word");
  return word_of(form->words);
}

std::string CaseNode::word_of(const std::vector<std::string>& words) const {
  if (kind != Kind::scalar) fail_as_not(fmt::format("one of {}", fmt::join(words, ", ")));
  std::string lower = lowercase(trim(text));
  if (has(words, "true") && has({"yes", "on"}, lower)) return "true";
  if (has(words, "false") && has({"no", "off"}, lower)) return "false";
  const auto found = std::ranges::find(words, lower, lowercase);
  if (found == words.end())
    fail(fmt::format("unknown value '{}'; {}", text, choices(lower, words)));
  return *found;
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

}  // namespace cartwright::driver
