#pragma once

#include <string>
#include <vector>

namespace cartwright::app {

/// Reads the value of --periodic: all, none, or a list of axes.
std::vector<bool> parse_periodic(const std::string& text, int dimension);

}  // namespace cartwright::app
