#include "region.hpp"

#include <cartwright/solvers/shape.hpp>

namespace cartwright {
namespace detail {

void Region::cover(const Row& row, std::span<std::uint8_t> inside) const {
  for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = contains(row.center(i)) ? 1 : 0;
}

std::optional<double> Region::entry(Point from, Point to) const {
  if (contains(from)) return 0;
  std::vector<double> shares{0, 1};
  add_crossings(from, to, shares);
  std::ranges::sort(shares);
  for (std::size_t i = 0; i + 1 < shares.size(); ++i) {
    if (contains(from + (shares[i] + shares[i + 1]) / 2 * (to - from))) return shares[i];
  }
  if (contains(to)) return 1;
  return std::nullopt;
}

}  // namespace detail

bool Shape::contains(Point point) const { return region_->contains(point); }

}  // namespace cartwright
