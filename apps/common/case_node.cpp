#include "common/case_node.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>

#include "common/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cartwright::app {
namespace {

constexpr const char* comma_advice =
    "a comma ends a value, so write decimals with a point and put quotes around an expression";

bool has(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

std::string choices(const std::string& typed, const std::vector<std::string>& words) {
  const auto nearest = nearest_word(typed, words);
  return fmt::format("{}the choices are {}",
                     nearest ? fmt::format("did you mean '{}'? Else ", *nearest) : "",
                     fmt::join(words, ", "));
}

}  // namespace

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

void CaseNode::refuse_unit() const {
  if (const auto advice = advice_on_unit(text)) fail(*advice);
}

const std::vector<CaseNode>& CaseNode::entries() const {
  if (kind != Kind::map && kind != Kind::empty) fail_as_not("keys with values, as in {key: value}");
  return children;
}

void CaseNode::expect_keys(const std::vector<std::string>& known) const {
  if (kind == Kind::scalar || kind == Kind::list) {
    fail_as_not(fmt::format("keys with values ({})", fmt::join(known, ", ")));
  }
  std::vector<std::string> seen;
  for (const CaseNode& child : children) {
    const std::string name = lowercase(child.key);
    if (!has(known, name)) {
      const bool cut_off = child.kind == Kind::empty && !nearest_word(name, known);
      const char* advice =
          name.find(':') != std::string::npos ? "put a space after the colon" : comma_advice;
      child.fail(fmt::format(
          "unknown key '{}'; {}", child.key,
          cut_off || name.find(':') != std::string::npos ? advice : choices(name, known)));
    }
    if (has(seen, name)) {
      child.fail(fmt::format("duplicate key; it is also at {}", at(name).where));
    }
    seen.push_back(name);
  }
}

const CaseNode& CaseNode::one_of(const std::vector<std::string>& known) const {
  expect_keys(known);
  if (children.size() != 1) fail(fmt::format("give exactly one of {}", fmt::join(known, ", ")));
  return children.front();
}

bool CaseNode::is(std::string_view name) const {
  return lowercase(key) == lowercase(name);
}

const CaseNode* CaseNode::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(entries(), [&](const CaseNode& child) { return child.is(name); });
  return found == children.end() ? nullptr : &*found;
}

const CaseNode& CaseNode::at(std::string_view name) const {
  const CaseNode* child = find(name);
  if (child == nullptr) fail(fmt::format("the key '{}' is missing", name));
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
  if (kind == Kind::scalar) return {*this};
  if (kind != Kind::list) fail_as_not("a list, as in [a, b]");
  return children;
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
  const auto value = parse_number(text);
  if (value) return *value;
  refuse_unit();
  const bool is_formula = text.find_first_of("*/^(") != std::string::npos;
  if (!is_formula && text.find(',') != std::string::npos)
    fail_as_not("a number with a decimal point and no comma");
  // That says what is wrong with a formula, if anything is.
  if (is_formula && !expression().is_constant())
    fail_as_not("a number, or a formula without x, y, z and t");
  fail_as_not("a finite number");
}

double CaseNode::positive() const {
  const double value = number();
  if (value <= 0) fail_as_not("a positive number");
  return value;
}

std::int64_t CaseNode::integer(std::int64_t least, std::int64_t most) const {
  constexpr double rounding = 1e-9;  // 0.3/0.1 is not quite 3
  const auto value = parse_number(text);
  const double whole = std::round(value.value_or(0));
  if (!value || std::abs(*value - whole) > rounding * std::min(1.0, std::abs(whole)) ||
      whole < static_cast<double>(least)) {
    fail_as_not(fmt::format("a whole number, {} or more{}", least,
                            text.find(',') == std::string::npos ? "" : ", without a comma"));
  }
  if (whole > static_cast<double>(most)) fail_as_not(fmt::format("at most {}", most));
  return static_cast<std::int64_t>(whole);
}

bool CaseNode::boolean() const {
  const std::string lower = lowercase(trim(text));
  if (has({"true", "yes", "on"}, lower)) return true;
  if (!has({"false", "no", "off"}, lower)) fail_as_not("true or false");
  return false;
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
    refuse_unit();
    fail(error.what());
  }
}

std::string CaseNode::word(const std::vector<std::string>& words) const {
  if (kind != Kind::scalar) fail_as_not(fmt::format("one of {}", fmt::join(words, ", ")));
  std::string lower = lowercase(trim(text));
  if (!has(words, lower)) fail(fmt::format("unknown value '{}'; {}", text, choices(lower, words)));
  return lower;
}

}  // namespace cartwright::app
