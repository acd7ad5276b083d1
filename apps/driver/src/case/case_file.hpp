#pragma once

#include <cartwright/driver/case_node.hpp>

#include <string>
#include <vector>

namespace cartwright::driver {

inline constexpr std::size_t most_case_bytes = 1'000'000;

/// Parses the bytes of a YAML case, whose messages begin with `origin`, and applies `overrides` of
/// the form KEY=VALUE.
CaseNode parse_case(const std::string& bytes, const std::string& origin,
                    const std::vector<std::string>& overrides);

/// Refuses keys that `form` lacks or misses, and gives each node its part of the form.
void check_keys(CaseNode& node, const Form& form);

/// Refuses values that do not have their form.
void check_values(const CaseNode& node);

/// A finite number. It takes 1e5, 100_000 and a constant formula such as 2*pi/3 too.
std::optional<double> parse_number(std::string_view typed, const FormulaNames& names = {});

/// Offers `words` to someone who has `typed` none of them.
std::string choices(const std::string& typed, const std::vector<std::string>& words);

}  // namespace cartwright::driver
