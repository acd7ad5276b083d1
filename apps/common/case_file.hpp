#pragma once

#include "common/case_node.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace cartwright::app {

/// The file as UTF-8.
std::string read_case_text(const std::filesystem::path& path);

/// Parses a YAML case, whose messages begin with `origin`, and applies `overrides` of the form
/// KEY=VALUE.
CaseNode parse_case(const std::string& text, const std::string& origin,
                    const std::vector<std::string>& overrides);

}  // namespace cartwright::app
