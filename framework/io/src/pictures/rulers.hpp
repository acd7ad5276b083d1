#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/io/detail/ticks.hpp>

#include "canvas.hpp"

namespace cartwright::detail {

/// The axes below a picture and on its left, with lengths in one unit.
class Rulers {
 public:
  /// An axis of the grid, and the pixels that the picture gives it.
  struct Side {
    int axis;
    int pixels;
  };

  static constexpr int room_below = 2 * Canvas::line_height;

  Rulers(const Geometry& geometry, Side across, Side up);

  [[nodiscard]] int room_on_the_left() const;

  /// Around a picture with this corner. The name of the upright axis takes the line above it.
  void draw(Canvas& canvas, int left, int top) const;

 private:
  struct Ruler {
    std::string name = {};
    int pixels = 0;
    std::vector<Tick> ticks = {};  // whose values are pixels
  };

  static Ruler ruler_of(const Geometry& geometry, Side side, LengthUnit unit, bool is_upright);

  Ruler across_;
  Ruler up_;
};

}  // namespace cartwright::detail
