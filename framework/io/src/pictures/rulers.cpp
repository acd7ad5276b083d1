#include "rulers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

constexpr int tick_length = 5;
constexpr int label_distance = 2 * tick_length;

int widest_label(const std::vector<Tick>& ticks) {
  int widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, Canvas::width_of(tick.label));
  return widest;
}

}  // namespace

Rulers::Rulers(const Geometry& geometry, Side across, Side up) : up_{.pixels = up.pixels} {
  const bool has_height = up.axis < geometry.dimension;
  const LengthUnit unit = unit_for_length(
      std::max(geometry.size[across.axis], has_height ? geometry.size[up.axis] : 0));
  across_ = ruler_of(geometry, across, unit, /*is_upright=*/false);
  if (has_height) up_ = ruler_of(geometry, up, unit, /*is_upright=*/true);
}

Rulers::Ruler Rulers::ruler_of(const Geometry& geometry, Side side, LengthUnit unit,
                               bool is_upright) {
  const double low = geometry.origin[side.axis] / unit.meters;
  const double size = geometry.size[side.axis] / unit.meters;
  Ruler ruler{fmt::format("{} ({})", "xyz"[side.axis], unit.name), side.pixels};
  for (int gaps = std::max(3, side.pixels / 60); gaps > 0; --gaps) {
    ruler.ticks = round_ticks(low, low + size, gaps);
    for (Tick& tick : ruler.ticks)
      tick.value = std::round((tick.value - low) / size * (side.pixels - 1));
    const int needed = is_upright ? Canvas::digit_height + tick_length
                                  : widest_label(ruler.ticks) + Canvas::letter_advance;
    if (ruler.ticks.size() < 2 || ruler.ticks[1].value - ruler.ticks[0].value >= needed) break;
  }
  return ruler;
}

int Rulers::room_on_the_left() const {
  return std::max(widest_label(up_.ticks) + label_distance, widest_label(across_.ticks) / 2);
}

void Rulers::draw(Canvas& canvas, int left, int top) const {
  const int bottom = top + up_.pixels;
  canvas.fill(left, bottom, across_.pixels, 1);
  for (const auto& [pixel, label] : across_.ticks) {
    const int x = left + static_cast<int>(pixel);
    canvas.fill(x, bottom, 1, tick_length);
    canvas.write(x - Canvas::width_of(label) / 2 + 1, bottom + label_distance, label);
  }
  canvas.write(left + (across_.pixels - Canvas::width_of(across_.name)) / 2,
               bottom + label_distance + Canvas::line_height, across_.name);
  if (up_.ticks.empty()) return;
  canvas.fill(left - 1, top, 1, up_.pixels + 1);
  for (const auto& [pixel, label] : up_.ticks) {
    const int y = bottom - 1 - static_cast<int>(pixel);
    canvas.fill(left - tick_length, y, tick_length, 1);
    canvas.write(left - label_distance - Canvas::width_of(label), y - Canvas::digit_height / 2,
                 label);
  }
  canvas.write(left - room_on_the_left(), top - Canvas::line_height - tick_length, up_.name);
}

}  // namespace cartwright::detail
