#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cartwright::driver {

/// If a number in `text` has a unit, as in "10 mm": which, and what to write in its place.
std::optional<std::string> advice_on_unit(std::string_view text);

}  // namespace cartwright::driver
