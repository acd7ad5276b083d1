#pragma once

// Where YAML reads something else than what a person who typed a number or a formula meant.

#include <yaml-cpp/node/node.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace cartwright::driver {

/// What to do about an error that YAML has found in `text` at `mark`.
std::string advice_on_yaml(std::string_view text, const YAML::Mark& mark);

/// The number, from 0, of the first line that opens or closes a block of code in Markdown.
std::optional<int> markdown_fence_in(std::string_view text);

/// How YAML has changed what was typed in `text`, as a whole or at one node, and what would work.
/// Nothing if it has not.
std::optional<std::string> change_of_document(const YAML::Node& document, std::string_view text);
std::optional<std::string> change_of_value(const YAML::Node& node, const std::set<int>& unquoted);

/// As in [0,5, 1,0]: a comma stands between digits, and a space follows another.
bool has_decimal_commas(const YAML::Node& list);

}  // namespace cartwright::driver
