#pragma once

#include "font.hpp"

#include <cstdint>
#include <string>

namespace cartwright::detail {

using Rgb = std::array<std::uint8_t, 3>;

/// Pixels to draw on, counted from the top left.
class Canvas {
 public:
  static constexpr int text_scale = 2;
  static constexpr int letter_advance = (glyph_width + 1) * text_scale;
  static constexpr int line_height = (glyph_height + 5) * text_scale;
  static constexpr int digit_height = (glyph_height - 2) * text_scale;

  static int width_of(std::string_view text);

  Canvas(int width, int height);

  Rgb& at(int x, int y) { return pixels_.at(static_cast<std::size_t>(y) * width_ + x); }

  /// Both use ink, and leave out what lies beyond the edges.
  void fill(int left, int top, int width, int height);
  void write(int left, int top, std::string_view text);

  [[nodiscard]] std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<Rgb> pixels_;
};

}  // namespace cartwright::detail
