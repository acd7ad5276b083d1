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

Bounds hull_of(const Bounds& a, const Bounds& b) {
  return {bounds_of(a.min, b.min).min, bounds_of(a.max, b.max).max};
}

Box cells_in(const Bounds& bounds, const Geometry& geometry, Box cells) {
  if (!bounds.meets(domain_of(geometry))) return {};
  for (int axis = 0; axis < geometry.dimension && !cells.empty(); ++axis) {
    const auto index = [&](double at) {
      return std::floor((at - geometry.origin[axis]) / geometry.spacing[axis]);
    };
    const auto clamped = [&](double at) {
      return static_cast<int>(std::clamp<double>(at, cells.begin[axis], cells.end[axis]));
    };
    cells = cells.with_range(axis, clamped(index(bounds.min[axis])),
                             clamped(index(bounds.max[axis]) + 1));
  }
  return cells;
}

void Region::cover(const Row& row, std::span<Coverage> inside) const {
  for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = coverage_if(contains(row.center(i)));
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
