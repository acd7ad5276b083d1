#pragma once

namespace cartwright::detail {

inline constexpr int glyph_width = 5;
inline constexpr int glyph_height = 9;  // the last two rows hang below the line

/// Whether a pixel of a letter is set. The font has digits, lower-case letters and ".,+-=/".
bool glyph_pixel(char letter, int column, int row);

}  // namespace cartwright::detail
