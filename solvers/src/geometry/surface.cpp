#include "surface.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>

namespace cartwright::detail {
namespace {

using Corners = Surface::Corners;
using Edge = std::array<std::uint32_t, 2>;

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

Surface join_equal_corners(const std::vector<Triangle>& triangles) {
  Surface surface;
  surface.triangles.reserve(triangles.size());
  std::unordered_map<Point, std::uint32_t, HashPoint> numbers(triangles.size());
  for (const Triangle& triangle : triangles) {
    Corners& corners = surface.triangles.emplace_back();
    for (int i = 0; i < 3; ++i) {
      const auto [entry, is_new] = numbers.try_emplace(triangle[i], surface.vertices.size());
      if (is_new) surface.vertices.push_back(triangle[i]);
      corners[i] = entry->second;
    }
  }
  return surface;
}

/// Flat triangles with three distinct corners stay: they close the seam where a vertex lies on a
/// neighbor's edge.
void drop_collapsed(Surface& surface) {
  std::erase_if(surface.triangles,
                [](const Corners& c) { return c[0] == c[1] || c[1] == c[2] || c[2] == c[0]; });
}

struct EdgeCensus {
  std::vector<Edge> open;
  bool is_oriented = true;
};

EdgeCensus count_edges(const Surface& surface) {
  std::vector<std::uint64_t> uses;  // the lower vertex, the higher, and a bit for the direction
  uses.reserve(3 * surface.triangles.size());
  for (const Corners& corners : surface.triangles) {
    for (int i = 0; i < 3; ++i) {
      const std::uint64_t a = corners[i];
      const std::uint64_t b = corners[(i + 1) % 3];
      uses.push_back(std::min(a, b) << 33 | std::max(a, b) << 1 | (a < b ? 1 : 0));
    }
  }
  std::ranges::sort(uses);
  EdgeCensus census;
  for (auto use = uses.begin(); use != uses.end();) {
    const std::uint64_t edge = *use >> 1;
    int balance = 0;
    for (; use != uses.end() && *use >> 1 == edge; ++use) balance += *use % 2 == 1 ? 1 : -1;
    if (balance != 0) census.is_oriented = false;
    if (balance % 2 != 0)
      census.open.push_back(
          {static_cast<std::uint32_t>(edge >> 32), static_cast<std::uint32_t>(edge)});
  }
  return census;
}

/// Merges ends of open edges whose coordinates fall into the same cluster along every axis. Unlike
/// rounding to a lattice, clusters never part close values. Sound parts keep their finest detail.
void join_close_ends(Surface& surface, const std::vector<Edge>& open) {
  std::vector<std::uint32_t> ends;
  for (const Edge& edge : open) ends.insert(ends.end(), edge.begin(), edge.end());
  const double tolerance = surface.rounding();
  std::vector<std::array<std::uint32_t, 3>> clusters(surface.vertices.size());
  for (int axis = 0; axis < 3; ++axis) {
    const auto at = [&](std::uint32_t vertex) { return surface.vertices[vertex][axis]; };
    std::ranges::sort(ends, {},
                      [&](std::uint32_t vertex) { return std::pair(at(vertex), vertex); });
    std::uint32_t cluster = 0;
    for (std::size_t i = 1; i < ends.size(); ++i) {
      if (at(ends[i]) - at(ends[i - 1]) > tolerance) ++cluster;
      clusters[ends[i]][axis] = cluster;
    }
  }
  std::vector<std::uint32_t> merged(surface.vertices.size());
  std::iota(merged.begin(), merged.end(), 0);
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> first;
  for (const std::uint32_t end : ends)
    merged[end] = first.try_emplace(clusters[end], end).first->second;
  for (Corners& corners : surface.triangles) {
    for (std::uint32_t& corner : corners) corner = merged[corner];
  }
}

std::string format_point(Point point) {
  return fmt::format("({:g}, {:g}, {:g})", point.x, point.y, point.z);
}

}  // namespace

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

Surface weld(const std::vector<Triangle>& triangles, const std::string& name) {
  Surface surface = join_equal_corners(triangles);
  drop_collapsed(surface);
  EdgeCensus census = count_edges(surface);
  if (!census.open.empty()) {
    join_close_ends(surface, census.open);
    drop_collapsed(surface);
    census = count_edges(surface);
  }
  if (surface.triangles.empty())
    throw InputError(fmt::format("{}: none of its triangles has an area; export it again", name));
  if (!census.open.empty()) {
    const auto [from, to] = census.open.front();
    throw InputError(fmt::format(
        "{}: the surface is not closed: {} edges are open, such as the one from {} to {}; fill the "
        "holes and remove doubled triangles in a mesh editor, or export the body as a solid",
        name, census.open.size(), format_point(surface.vertices[from]),
        format_point(surface.vertices[to])));
  }
  surface.is_oriented = census.is_oriented;
  return surface;
}

}  // namespace cartwright::detail
