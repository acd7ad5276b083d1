#pragma once

#include <string>
#include <vector>

namespace cartwright::detail {

/// What each index of a user's array counts: 0 to 2 for x to z, and 3 for the components. Throws an
/// InputError unless `names` has each of the grid's axes once, and at most one "c" beside them.
std::vector<int> axes_named(const std::string& names, int dimension);

}  // namespace cartwright::detail
