#pragma once

#include <cartwright/solvers/expression.hpp>

#include <fmt/format.h>

namespace cartwright::testing {

/// With `values` in place of the braces in `pattern`.
template <class... Values>
Expression formula(const std::string& pattern, const Values&... values) {
  return Expression::parse(fmt::format(fmt::runtime(pattern), values...));
}

}  // namespace cartwright::testing
