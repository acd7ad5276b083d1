#include "canvas.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <png.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr Rgb paper{255, 255, 255};
constexpr Rgb ink{40, 40, 48};

}  // namespace

int Canvas::width_of(std::string_view text) {
  return static_cast<int>(glyphs_of(text).size()) * letter_advance;
}

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, paper) {}

void Canvas::fill(int left, int top, int width, int height) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) at(x, y) = ink;
  }
}

void Canvas::write(int left, int top, std::string_view text) {
  for (const Glyph& glyph : glyphs_of(text)) {
    for (int y = 0; y < glyph_height; ++y) {
      for (int x = 0; x < std::ssize(glyph.at(y)); ++x) {
        if (glyph.at(y)[x] == '#')
          fill(left + x * text_scale, top + y * text_scale, text_scale, text_scale);
      }
    }
    left += letter_advance;
  }
}

std::string Canvas::png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw Error(fmt::format("cannot encode a picture: {}", std::data(image.message)));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace cartwright::detail
