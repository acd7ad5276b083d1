#include <cartwright/solvers/formula_names.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {

void FormulaNames::check(std::string_view name) {
  using namespace detail::vocabulary;
  const std::string lower = lowercase(name);
  if (lower.empty() || !is_letter(lower.front()) || !std::ranges::all_of(lower, is_in_name)) {
    throw InputError(
        fmt::format("a formula cannot have the name '{}'; use the letters a to z, "
                    "digits and _, and begin with a letter",
                    name));
  }
  const bool is_operator = lower == "and" || lower == "or" || lower == "not";
  const char* meaning = name == "T"                                              ? "the temperature"
                        : lower == "t"                                           ? "the time"
                        : is_variable(lower)                                     ? "a coordinate"
                        : lower == "pi"                                          ? "a constant"
                        : is_operator                                            ? "an operator"
                        : std::ranges::count(functions, lower, &Named::name) > 0 ? "a function"
                                                                                 : nullptr;
  if (meaning == nullptr) return;
  throw InputError(
      fmt::format("in a formula, '{0}' is {1}; choose another name, such as {0}_1", name, meaning));
}

std::vector<std::string> FormulaNames::words_in(std::string_view formula) {
  using namespace detail::vocabulary;
  const std::string plain = with_plain_signs(formula);
  const std::string lower = lowercase(plain);
  std::vector<std::string> words;
  for (auto next = lower.begin(); next != lower.end();) {
    const bool is_number = is_digit(*next) || *next == '.';  // whose e is no name
    const auto end = std::find_if_not(next, lower.end(), [&](char letter) {
      return is_in_name(letter) || (is_number && letter == '.');
    });
    if (is_letter(*next)) words.push_back(plain.substr(next - lower.begin(), end - next));
    next = std::max(end, next + 1);
  }
  return words;
}

void FormulaNames::add(const std::string& name, Meaning meaning) {
  check(name);
  if (!by_lower_case_.emplace(lowercase(name), std::move(meaning)).second) {
    throw InputError(fmt::format(
        "the name '{}' is taken, as formulas ignore the letter case; choose another", name));
  }
  all_.push_back(name);
}

const FormulaNames::Meaning* FormulaNames::find(std::string_view name) const {
  const auto found = by_lower_case_.find(lowercase(name));
  return found == by_lower_case_.end() ? nullptr : &found->second;
}

}  // namespace cartwright
