#pragma once

// Bodies of known form, and STL files of them.

#include <cartwright/grid/box.hpp>

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::testing {

using Mesh = std::vector<std::array<Point, 3>>;

/// All these face outward.
inline Mesh cuboid(Point min, Point max) {
  Mesh mesh;
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool upper : {false, true}) {
      const int u = (axis + (upper ? 1 : 2)) % 3;
      const int v = 3 - axis - u;
      Point a = min;
      if (upper) a[axis] = max[axis];
      Point b = a;
      Point d = a;
      b[u] = max[u];
      d[v] = max[v];
      Point c = b;
      c[v] = max[v];
      mesh.push_back({a, b, c});
      mesh.push_back({a, c, d});
    }
  }
  return mesh;
}

/// |x| + |y| + |z| <= radius, around `center`.
inline Mesh octahedron(Point center, double radius) {
  Mesh mesh;
  for (int octant = 0; octant < 8; ++octant) {
    std::array corners{center, center, center};
    for (int axis = 0; axis < 3; ++axis)
      corners[axis][axis] += (octant >> axis) % 2 == 0 ? radius : -radius;
    if (std::popcount(static_cast<unsigned>(octant)) % 2 == 1) std::swap(corners[0], corners[1]);
    mesh.push_back(corners);
  }
  return mesh;
}

/// Each triangle cut into four, `times` over.
inline Mesh refined(Mesh mesh, int times) {
  const auto middle = [](Point a, Point b) {
    return Point{(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
  };
  for (; times > 0; --times) {
    Mesh finer;
    for (const auto& [a, b, c] : mesh) {
      const Point ab = middle(a, b);
      const Point bc = middle(b, c);
      const Point ca = middle(c, a);
      finer.insert(finer.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
    mesh = std::move(finer);
  }
  return mesh;
}

inline Mesh joined(Mesh mesh, const Mesh& other) {
  mesh.insert(mesh.end(), other.begin(), other.end());
  return mesh;
}

/// With every `stride`th triangle turned over.
inline Mesh flipped(Mesh mesh, std::size_t stride = 1) {
  for (std::size_t i = 0; i < mesh.size(); i += stride) std::swap(mesh[i][0], mesh[i][1]);
  return mesh;
}

/// In double precision.
inline std::string ascii_stl(const Mesh& mesh) {
  std::string text = "solid a body\n";
  for (const auto& triangle : mesh) {
    text += "facet normal 0 0 0\n outer loop\n";
    for (const Point p : triangle) text += fmt::format("  vertex {} {} {}\n", p.x, p.y, p.z);
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid a body\n";
}

inline std::string binary_stl(const Mesh& mesh, std::string header = "a body") {
  std::string bytes = std::move(header);
  bytes.resize(80, ' ');
  const auto append = [&](std::uint32_t word) {
    for (int i = 0; i < 4; ++i) bytes += static_cast<char>(word >> (8 * i));
  };
  append(static_cast<std::uint32_t>(mesh.size()));
  for (const auto& triangle : mesh) {
    bytes.append(12, '\0');
    for (int i = 0; i < 9; ++i)
      append(std::bit_cast<std::uint32_t>(static_cast<float>(triangle[i / 3][i % 3])));
    bytes.append(2, '\0');
  }
  return bytes;
}

}  // namespace cartwright::testing
