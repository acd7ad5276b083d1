#include "chords.hpp"

#include "rigid_motion.hpp"

#include <numeric>

namespace cartwright::detail {

std::vector<Interval> chords_of(const GridShape& shape, const Grid& grid, Point place, int axis) {
  constexpr double touching = 1e-4;  // cells
  const Geometry& geometry = grid.geometry();
  const double cells = grid.domain().end[axis];
  Point from = in_meters(place, geometry);
  Point to = from;
  from[axis] = geometry.coordinate_of(face_of(axis, false));
  to[axis] = geometry.coordinate_of(face_of(axis, true));
  std::vector<double> shares{0, 1};
  shape.add_crossings(from, to, shares);
  std::erase_if(shares, [](double share) { return !(share >= 0 && share <= 1); });
  std::ranges::sort(shares);

  std::vector<Interval> inside;
  for (std::size_t i = 1; i < shares.size(); ++i) {
    Point middle = from;
    middle[axis] = std::lerp(from[axis], to[axis], std::midpoint(shares[i - 1], shares[i]));
    if ((shares[i] - shares[i - 1]) * cells > touching && shape.contains(middle))
      inside.push_back({shares[i - 1] * cells - 0.5, shares[i] * cells - 0.5});
  }
  std::vector<Interval> chords;
  const int periods = grid.is_periodic(axis) ? 1 : 0;
  for (int period = -periods; period <= periods; ++period) {
    for (const Interval each : inside) {
      if (chords.empty() || each.low + period * cells > chords.back().high + 2 * touching)
        chords.push_back({each.low + period * cells, 0});
      chords.back().high = each.high + period * cells;
    }
  }
  if (chords.empty()) return chords;
  if (chords.front().low < -periods * cells - 0.5 + 2 * touching) chords.front().low = -HUGE_VAL;
  if (chords.back().high > (1 + periods) * cells - 0.5 - 2 * touching)
    chords.back().high = HUGE_VAL;
  return chords;
}

}  // namespace cartwright::detail
