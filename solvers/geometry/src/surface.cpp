#include "surface.hpp"

#include <bit>
#include <unordered_map>

namespace cartwright::detail {
namespace {

struct HashPoint {
  std::size_t operator()(Point point) const noexcept {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Adding zero turns -0 into 0, which it equals.
      hash = (hash ^ std::bit_cast<std::uint64_t>(point[axis] + 0.0)) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 32;
    }
    return hash;
  }
};

}  // namespace

Surface join_equal_corners(const std::vector<Triangle>& triangles) {
  Surface surface;
  surface.triangles.reserve(triangles.size());
  std::unordered_map<Point, std::uint32_t, HashPoint> numbers(triangles.size());
  for (const Triangle& triangle : triangles) {
    Surface::Corners& corners = surface.triangles.emplace_back();
    for (int i = 0; i < 3; ++i) {
      const auto [entry, is_new] = numbers.try_emplace(triangle[i], surface.vertices.size());
      if (is_new) surface.vertices.push_back(triangle[i]);
      corners[i] = entry->second;
    }
  }
  return surface;
}

void drop_collapsed(std::vector<Surface::Corners>& triangles) {
  std::erase_if(triangles, [](const Surface::Corners& c) {
    return c[0] == c[1] || c[1] == c[2] || c[2] == c[0];
  });
}

Bounds Surface::bounds() const {
  Bounds result;
  for (const Corners& corners : triangles) {
    for (const std::uint32_t corner : corners) result.include(vertices[corner]);
  }
  return result;
}

double Surface::rounding() const {
  Bounds box = bounds();
  const double extent = box.longest_side();
  // Single precision is coarser far from the origin.
  box.include({});
  return std::min(1e-6 * box.longest_side(), 1e-4 * extent);
}

}  // namespace cartwright::detail
