#pragma once

#include <string>
#include <string_view>

namespace cartwright::detail {

/// Whether `bytes` begin like text in UTF-16 or UTF-32: with a byte-order mark, or else with two
/// ASCII letters.
bool is_wide_text(std::string_view bytes);

/// Text in UTF-8 without a byte-order mark, from that, UTF-16, UTF-32 or else Windows-1252, of
/// which Latin-1 is a part.
std::string to_utf8(std::string_view bytes);

}  // namespace cartwright::detail
