#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// `text` with its ASCII letters in lower case.
std::string lowercase(std::string_view text);

/// `text` without the white space at its ends.
std::string_view trim(std::string_view text);

/// The trimmed parts between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The decimal integer that `text` is, with nothing around it.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Extents as users write them, such as "50x48".
std::string format_extents(std::span<const int> extents);

/// A size with a fitting unit, such as "1.5 GB".
std::string format_bytes(double bytes);

/// `text` as it must stand in XML to stay text.
std::string xml_escaped(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_word(std::string_view word,
                                        std::span<const std::string> candidates);

}  // namespace cartwright
