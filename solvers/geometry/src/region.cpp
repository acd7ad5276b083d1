#include "region.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include <fmt/format.h>

namespace cartwright {
namespace detail {

void check_positive(double value, const char* name) {
  if (value > 0 && std::isfinite(value)) return;
  throw InputError(fmt::format("a shape's {} must be positive, not {}", name, value));
}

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

void check_inside(const Geometry& geometry, Point point) {
  if (geometry.contains(point)) return;
  throw InputError(
      fmt::format("the point ({}, {}, {}) is outside the grid", point.x, point.y, point.z));
}

bool Shape::contains(Point point) const { return region_->contains(point); }

}  // namespace cartwright
