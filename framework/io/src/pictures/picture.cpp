#include <cartwright/io/picture.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/grid/sample.hpp>

#include "rulers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cartwright {
namespace {

using detail::Canvas;
using detail::Rgb;
using detail::Rulers;

constexpr Rgb stone{150, 150, 156};

constexpr int longest_side = 720;
constexpr int shortest_side = 60;
constexpr int margin = 20;
constexpr int header_height = margin + 2 * Canvas::line_height + 5;  // the title, and the units
constexpr int bar_width = 20;
constexpr int least_bar_height = 200;

using Palette = std::array<Rgb, 7>;

/// From dark to light, so that the order survives in gray and for color-blind readers.
constexpr Palette rising{{{12, 10, 50},
                          {62, 22, 115},
                          {131, 36, 124},
                          {194, 65, 94},
                          {235, 115, 58},
                          {250, 181, 64},
                          {252, 246, 176}}};
constexpr Palette diverging{{{20, 52, 120},
                             {56, 118, 190},
                             {156, 196, 226},
                             {247, 247, 244},
                             {244, 178, 142},
                             {208, 84, 62},
                             {124, 16, 32}}};

Rgb color_at(double share, const Palette& stops) {
  const double at = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  Rgb color{};
  for (std::size_t i = 0; i < 3; ++i) {
    color[i] = static_cast<std::uint8_t>(std::lround(
        std::lerp(stops[below][i], stops[below + 1][i], at - static_cast<double>(below))));
  }
  return color;
}

/// The cells that a picture shows: all of the plane's, or one a pixel if there are more. Only rank
/// 0, which draws, lists them.
struct Slice {
  Slice(const Grid& grid, const PictureSpec& plane)
      : across(plane.normal == 0 ? 1 : 0), up(plane.normal == 2 ? 1 : 2) {
    const Geometry& geometry = grid.geometry();
    const Cell counts = grid.domain().end;
    const double longest = std::max(geometry.size[across], geometry.size[up]);
    const auto pixels = [&](int axis) {
      return std::max(shortest_side,
                      static_cast<int>(std::lround(longest_side * geometry.size[axis] / longest)));
    };
    width = pixels(across);
    height = pixels(up);
    columns = std::min(width, counts[across]);
    rows = std::min(height, counts[up]);

    const int normal = plane.normal;
    Cell cell;
    cell[normal] = counts[normal] / 2;
    if (plane.at && grid.dimension() == 3) {
      Point point = geometry.origin;
      point[normal] = *plane.at;
      cell[normal] = grid.cell_at(point)[normal];
    }
    if (grid.dimension() == 3) {
      const detail::LengthUnit unit = detail::unit_for_length(longest);
      caption = fmt::format(", {} = {:.4g} {}", "xyz"[normal],
                            geometry.center(normal, cell[normal]) / unit.meters, unit.name);
    }
    if (grid.comm().rank() != 0) return;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        cell[across] = nearest(column, columns, counts[across]);
        cell[up] = nearest(row, rows, counts[up]);
        cells.push_back(cell);
      }
    }
  }

  /// The index into `cells` for a pixel, counted from the top left.
  [[nodiscard]] std::size_t sample(int x, int y) const {
    return static_cast<std::size_t>(nearest(height - 1 - y, height, rows)) * columns +
           nearest(x, width, columns);
  }

  static int nearest(int index, int of, int in) {
    return static_cast<int>((index + 0.5) * in / of);
  }

  int across;
  int up;
  int width = 0;
  int height = 0;
  int columns = 0;
  int rows = 0;
  std::vector<Cell> cells;
  std::string caption;
};

/// Five ticks from `low` to `high`, with as many digits as tell them apart.
std::vector<std::string> tick_labels(double low, double high) {
  const double magnitude = std::max(std::abs(low), std::abs(high));
  const int digits =
      high > low ? std::clamp(static_cast<int>(std::log10(magnitude / (high - low))) + 3, 4, 15)
                 : 4;
  std::vector<std::string> labels;
  for (const double share : {1.0, 0.75, 0.5, 0.25, 0.0}) {
    labels.push_back(fmt::format("{:.{}g}", std::lerp(low, high, share), digits));
  }
  return labels;
}

/// The values at a slice's cells. Lists that the picture lacks are empty.
struct Samples {
  std::vector<double> values;
  std::vector<std::uint8_t> regions;
  std::vector<std::uint8_t> solid;

  [[nodiscard]] bool is_solid(std::size_t i) const {
    return (!solid.empty() && solid[i] != 0) || !std::isfinite(values[i]);
  }
};

std::pair<double, double> range_of(const Samples& samples, bool is_signed, bool clips) {
  std::vector<double> shown;
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    if (!samples.is_solid(i))
      shown.push_back(is_signed ? std::abs(samples.values[i]) : samples.values[i]);
  }
  if (shown.empty()) return {0, 0};
  std::ranges::sort(shown);
  if (!is_signed) return {shown.front(), shown.back()};
  const double most = shown[shown.size() * 49 / 50];
  const double limit = clips && most > 1e-3 * shown.back() ? most : shown.back();
  return {-limit, limit};
}

/// How values become colors.
struct ColorScale {
  double low;
  double high;
  bool is_signed;
  std::string unit;

  [[nodiscard]] const Palette& palette() const { return is_signed ? diverging : rising; }
};

void draw_values(Canvas& canvas, int left, const Slice& slice, const Samples& samples,
                 const ColorScale& scale) {
  const auto& [values, regions, solid] = samples;
  const double low = scale.low;
  const double high = scale.high;
  for (int y = 0; y < slice.height; ++y) {
    for (int x = 0; x < slice.width; ++x) {
      const std::size_t here = slice.sample(x, y);
      Rgb color =
          samples.is_solid(here)
              ? stone
              : color_at(high > low ? (values[here] / 2 - low / 2) / (high / 2 - low / 2) : 0.5,
                         scale.palette());
      if (!regions.empty() && (regions[here] != regions[slice.sample(std::max(x - 1, 0), y)] ||
                               regions[here] != regions[slice.sample(x, std::max(y - 1, 0))])) {
        for (std::uint8_t& channel : color)
          channel = static_cast<std::uint8_t>((channel + 255) / 2);
      }
      canvas.at(left + x, header_height + y) = color;
    }
  }
}

Canvas draw(const Geometry& geometry, const Slice& slice, const Samples& samples,
            const std::string& title, const ColorScale& scale) {
  const Rulers rulers(geometry, {slice.across, slice.width}, {slice.up, slice.height});
  const std::vector<std::string> labels = tick_labels(scale.low, scale.high);
  const int left = margin + rulers.room_on_the_left();
  const int bar_left = left + slice.width + 2 * margin;
  const int bar_height = std::max(slice.height, least_bar_height);
  const int labels_left = bar_left + bar_width + margin / 2;
  const int right =
      std::max({labels_left + Canvas::width_of(std::ranges::max(labels, {}, &std::string::size)),
                bar_left + Canvas::width_of(scale.unit), margin + Canvas::width_of(title)});
  Canvas canvas(right + margin,
                header_height + std::max(bar_height, slice.height + Rulers::room_below) + margin);

  canvas.write(margin, margin - Canvas::text_scale, title);
  draw_values(canvas, left, slice, samples, scale);
  rulers.draw(canvas, left, header_height);
  canvas.write(bar_left, margin + Canvas::line_height, scale.unit);
  for (int y = 0; y < bar_height; ++y) {
    for (int x = 0; x < bar_width; ++x)
      canvas.at(bar_left + x, header_height + y) =
          color_at(1 - y / (bar_height - 1.0), scale.palette());
  }
  for (int tick = 0; tick < std::ssize(labels); ++tick) {
    const int y = header_height + tick * (bar_height - 1) / static_cast<int>(labels.size() - 1);
    canvas.fill(bar_left + bar_width, y, margin / 4, 1);
    canvas.write(labels_left, y - Canvas::digit_height / 2, labels[tick]);
  }
  return canvas;
}

void check_spec(const PictureSpec& spec, const Grid& grid) {
  if (spec.normal != 2 && (spec.normal < 0 || spec.normal > 2 || grid.dimension() < 3)) {
    throw InputError(fmt::format(
        "a picture's normal is the axis 0, 1 or 2 of a 3-D grid, not {} of one with {} axes",
        spec.normal, grid.dimension()));
  }
  if (spec.range && !(spec.range->first < spec.range->second &&
                      std::isfinite(spec.range->second - spec.range->first))) {
    throw InputError(
        fmt::format("a picture's range runs from a lower number to a higher one, not from {} to {}",
                    spec.range->first, spec.range->second));
  }
}

}  // namespace

void write_png(const std::filesystem::path& path, const FieldSource& field,
               const PictureSpec& spec) {
  write_png(path, field.grid(), picture_of(field, spec.component), spec);
}

void write_png(const std::filesystem::path& path, const Grid& grid, const PictureContent& content,
               const PictureSpec& spec) {
  check_spec(spec, grid);
  const Slice slice(grid, spec);
  const auto flags = [&](const std::optional<Field<std::uint8_t>>& field) {
    return field ? sample_cells(*field, slice.cells) : std::vector<std::uint8_t>{};
  };
  const Samples samples{content.values_at(slice.cells), flags(content.regions),
                        flags(content.solid)};
  grid.comm().fail_together([&] {
    if (grid.comm().rank() != 0) return;
    const bool is_signed = spec.is_signed || content.is_signed;
    const std::string title = spec.title.empty() ? content.title : spec.title;
    const auto [low, high] = spec.range.value_or(range_of(samples, is_signed, content.is_signed));
    replace_file(path, draw(grid.geometry(), slice, samples, title + slice.caption,
                            {low, high, is_signed, content.unit})
                           .png());
  });
}

bool begins_a_picture(std::string_view bytes) {
  constexpr std::size_t height_at = 20;
  constexpr std::size_t data_at = 50;
  const std::string own = Canvas(1, 1).png();
  const auto is_alike = [&](std::size_t at, std::size_t count) {
    return bytes.substr(at, count) == own.substr(at, count);
  };
  // The format and the chunks up to the pixels, without sizes and checksums.
  if (bytes.size() < data_at + 4 || !is_alike(0, 16) || !is_alike(24, 5) || !is_alike(33, 13) ||
      !is_alike(data_at, 4))
    return false;
  std::int64_t height = 0;
  for (const unsigned char byte : bytes.substr(height_at, 4)) height = 256 * height + byte;
  // Earlier versions drew no axes, and had only the title's line above the picture.
  return height >= 2 * margin + Canvas::line_height + least_bar_height &&
         height <= header_height + longest_side + Rulers::room_below + margin;
}

}  // namespace cartwright
