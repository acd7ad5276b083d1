#include "region.hpp"

#include <cartwright/solvers/shape.hpp>

namespace cartwright {
namespace detail {

void Region::cover(const Row& row, std::span<std::uint8_t> inside) const {
  for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = contains(row.center(i)) ? 1 : 0;
}

std::optional<double> Region::entry(Point from, Point to) const {
  constexpr int samples = 4;
  const auto is_inside = [&](double share) {
    return contains(share == 1 ? to : from + share * (to - from));
  };
  if (contains(from)) return 0;
  for (int sample = 1; sample <= samples; ++sample) {
    double outside = (sample - 1.0) / samples;
    double inside = (sample + 0.0) / samples;
    if (!is_inside(inside)) continue;
    while (inside - outside > 1e-12) {
      const double middle = (outside + inside) / 2;
      (is_inside(middle) ? inside : outside) = middle;
    }
    return inside;
  }
  return std::nullopt;
}

}  // namespace detail

bool Shape::contains(Point point) const { return region_->contains(point); }

}  // namespace cartwright
