#include "common/periodic.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

namespace cartwright::app {

std::vector<bool> parse_periodic(const std::string& text, int dimension) {
  const std::string lower = lowercase(trim(text));
  std::vector<bool> periodic(dimension, lower == "all");
  if (lower == "all" || lower == "none") return periodic;
  for (const std::string_view name : split(lower, ',')) {
    const bool is_letter = name == "x" || name == "y" || name == "z";
    const std::int64_t axis = is_letter ? name.front() - 'x' : parse_integer(name).value_or(-1);
    if (axis < 0 || axis >= dimension) {
      throw InputError(
          fmt::format("--periodic {}: the grid has no axis '{}'; give all, none, or a list of x, "
                      "y, z or the numbers 0 to {}",
                      text, name, dimension - 1));
    }
    periodic[axis] = true;
  }
  return periodic;
}

}  // namespace cartwright::app
