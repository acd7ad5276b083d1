#pragma once

// The words of formulas. They are all in lower case here.

#include <cartwright/solvers/detail/operations.hpp>

#include <array>
#include <string>
#include <string_view>

namespace cartwright::detail::vocabulary {

inline constexpr std::string_view variable_names = "xyzt";

struct Named {
  std::string_view name;
  ExpressionOp operation;
};

// Within a table, a symbol comes before those that are its beginning.
inline constexpr auto disjunctions =
    std::to_array<Named>({{"||", ExpressionOp::logical_or}, {"or", ExpressionOp::logical_or}});
inline constexpr auto conjunctions =
    std::to_array<Named>({{"&&", ExpressionOp::logical_and}, {"and", ExpressionOp::logical_and}});
inline constexpr auto comparisons = std::to_array<Named>({{"<=", ExpressionOp::less_equal},
                                                          {">=", ExpressionOp::greater_equal},
                                                          {"==", ExpressionOp::equal},
                                                          {"!=", ExpressionOp::not_equal},
                                                          {"<", ExpressionOp::less},
                                                          {">", ExpressionOp::greater}});
inline constexpr auto sums =
    std::to_array<Named>({{"+", ExpressionOp::add}, {"-", ExpressionOp::subtract}});
inline constexpr auto products =
    std::to_array<Named>({{"*", ExpressionOp::multiply}, {"/", ExpressionOp::divide}});

inline constexpr auto other_operators = std::to_array<Named>(
    {{"^", ExpressionOp::power}, {"-", ExpressionOp::negate}, {"not", ExpressionOp::logical_not}});

inline constexpr auto functions = std::to_array<Named>(
    {{"sin", ExpressionOp::sin},     {"cos", ExpressionOp::cos},     {"tan", ExpressionOp::tan},
     {"asin", ExpressionOp::asin},   {"acos", ExpressionOp::acos},   {"atan", ExpressionOp::atan},
     {"atan2", ExpressionOp::atan2}, {"sinh", ExpressionOp::sinh},   {"cosh", ExpressionOp::cosh},
     {"tanh", ExpressionOp::tanh},   {"exp", ExpressionOp::exp},     {"log", ExpressionOp::log},
     {"ln", ExpressionOp::log},      {"log10", ExpressionOp::log10}, {"sqrt", ExpressionOp::sqrt},
     {"pow", ExpressionOp::power},   {"abs", ExpressionOp::abs},     {"sign", ExpressionOp::sign},
     {"floor", ExpressionOp::floor}, {"ceil", ExpressionOp::ceil},   {"mod", ExpressionOp::mod},
     {"min", ExpressionOp::min},     {"max", ExpressionOp::max},     {"erf", ExpressionOp::erf},
     {"erfc", ExpressionOp::erfc},   {"if", ExpressionOp::select}});

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || letter == '_'; }
inline bool is_in_name(char letter) { return is_letter(letter) || is_digit(letter); }
inline bool is_variable(std::string_view word) {
  return word.size() == 1 && variable_names.find(word) != std::string_view::npos;
}

/// `text` with the signs of a keyboard in place of typeset ones.
std::string with_plain_signs(std::string_view text);

}  // namespace cartwright::detail::vocabulary
