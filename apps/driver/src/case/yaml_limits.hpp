#pragma once

#include <yaml-cpp/exceptions.h>

#include <cstddef>
#include <set>
#include <string>

namespace cartwright::driver {

// Aliases can make a small file expand without bound, or contain itself.
inline constexpr std::size_t most_expanded_bytes = 20'000'000;
inline constexpr int most_values = 100'000;
inline constexpr int deepest_nesting = 32;

struct TooLarge : YAML::Exception {
  explicit TooLarge(const YAML::Mark& at) : Exception(at, "too large") {}
};

/// Reads through `text` before yaml-cpp builds its tree, which takes a kilobyte a value and, after
/// a stray comma, never ends. Throws a YAML::Exception at a fault or a limit.
void check_yaml_size(const std::string& text);

/// The positions of the values that were typed without quotes. yaml-cpp reports one that begins
/// with a lone '!' as quoted, so this reads `text` again with another sign for each '!'. Without a
/// '!' nothing is in doubt, and it gives none.
std::set<int> find_unquoted(std::string text);

}  // namespace cartwright::driver
