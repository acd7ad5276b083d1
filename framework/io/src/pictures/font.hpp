#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace cartwright::detail {

inline constexpr int glyph_width = 5;
inline constexpr int glyph_height = 9;  // the last two rows hang below the line

/// The rows of a letter, with a '#' for each pixel that is set.
using Glyph = std::array<std::string_view, glyph_height>;

/// One for each letter. The font has digits, the letters a to z in both cases, and the signs of
/// numbers and units. Any other has empty rows.
std::vector<Glyph> glyphs_of(std::string_view text);

}  // namespace cartwright::detail
