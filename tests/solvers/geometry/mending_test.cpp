// STL files as people have them give the solid of the clean one.

#include <cartwright/solvers/shape.hpp>

#include "solvers/geometry/meshes.hpp"
#include "support/mpi_test.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <numbers>

namespace cartwright::testing {
namespace {

/// Negative inside a body; it changes no faster than the distance from the surface.
using Level = std::function<double(Point)>;

Level box_level(Point min, Point max) {
  return [=](Point p) {
    return std::max({min.x - p.x, p.x - max.x, min.y - p.y, p.y - max.y, min.z - p.z, p.z - max.z});
  };
}

Level either(const Level& a, const Level& b) {
  return [=](Point p) { return std::min(a(p), b(p)); };
}

Level without(const Level& a, const Level& b) {
  return [=](Point p) { return std::max(a(p), -b(p)); };
}

/// A cylinder along z around (5, 5) whose caps share no corner with its side.
Mesh loose_can(int side_corners, int cap_corners) {
  const auto rim = [](int corner, int corners, double z, double phase) {
    const double angle = 2 * std::numbers::pi * (corner % corners) / corners + phase;
    return Point{5 + 3 * std::cos(angle), 5 + 3 * std::sin(angle), z};
  };
  Mesh mesh;
  for (int i = 0; i < side_corners; ++i) {
    const auto at = [&](int corner, double z) { return rim(corner, side_corners, z, 0); };
    mesh.insert(mesh.end(),
                {{at(i, 2), at(i + 1, 2), at(i + 1, 8)}, {at(i, 2), at(i + 1, 8), at(i, 8)}});
  }
  for (int i = 0; i < cap_corners; ++i) {
    const auto at = [&](int corner, double z) { return rim(corner, cap_corners, z, 0.01); };
    mesh.insert(mesh.end(), {{Point{5, 5, 8}, at(i, 8), at(i + 1, 8)},
                             {Point{5, 5, 2}, at(i + 1, 2), at(i, 2)}});
  }
  return mesh;
}

class Mending : public ::testing::Test {
 protected:
  /// For cells 1 long.
  Shape read(const std::string& bytes, double scale = 1) {
    std::ofstream(folder / "body.stl", std::ios::binary) << bytes;
    return Shape::stl(folder / "body.stl", scale, {}, 1);
  }

  /// At random points that are more than `margin` from the surface.
  void expect_solid(const std::string& bytes, const Level& level, double margin = 1e-5) {
    const Shape shape = read(bytes);
    int inside = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Point p{draw(0, 10), draw(0, 10), draw(0, 10)};
      if (std::abs(level(p)) <= margin) continue;
      ASSERT_EQ(shape.contains(p), level(p) < 0) << fmt::format("({}, {}, {})", p.x, p.y, p.z);
      inside += level(p) < 0 ? 1 : 0;
    }
    EXPECT_GT(inside, 100);
  }
  void expect_solid(const Mesh& mesh, const Level& level, double margin = 1e-5) {
    expect_solid(binary_stl(mesh), level, margin);
  }

  double draw(double low, double high) {
    return low + (high - low) * random.between(0, 1 << 30) / 0x1p30;
  }
  std::size_t any_of(const Mesh& mesh) { return random.bits() % mesh.size(); }

  Mesh with_some_flipped(Mesh mesh, std::size_t count) {
    for (; count > 0; --count) std::ranges::reverse(mesh[any_of(mesh)]);
    return mesh;
  }

  /// Refines each triangle without its neighbors, fewer than `finest` times.
  Mesh with_t_junctions(const Mesh& mesh, int finest) {
    Mesh result;
    for (const auto& triangle : mesh)
      result = joined(std::move(result), refined({triangle}, random.between(0, finest - 1)));
    return result;
  }

  ScratchFolder folder;
  Random random{5};
  Mesh body = cuboid({1, 1, 1}, {7, 8, 6});
  Level in_body = box_level({1, 1, 1}, {7, 8, 6});
  Mesh other = cuboid({4, 3, 2}, {9.5, 7, 9});  // overlaps the body
  Level in_other = box_level({4, 3, 2}, {9.5, 7, 9});
  Mesh core = cuboid({2, 2, 2}, {6, 7, 5});  // lies within it
  Level in_core = box_level({2, 2, 2}, {6, 7, 5});
};

TEST_F(Mending, ColorsAndBytesAfterTheEnd) {
  const std::string text = ascii_stl(body);
  for (const char* next : {"facet normal", " outer", "endfacet", "endsolid"})
    expect_solid(std::string(text).insert(text.find(next), "COLOR 0.8 0.8 1 1\n"), in_body);
  for (int length : {1, 49, 50, 100, 4096}) {
    std::string noise;
    std::string words;
    while (std::ssize(noise) < length) noise += static_cast<char>(random.bits());
    while (std::ssize(words) < length) words += "made by a scanner ";
    for (const std::string& tail :
         {noise, words, std::string(length, '\0'), std::string(length, '\xFF')}) {
      expect_solid(binary_stl(body) + tail, in_body);
      expect_solid(text + tail, in_body);
    }
  }
}

TEST_F(Mending, AWrongCountButNoLostEnd) {
  const std::string whole = binary_stl(joined(body, other), "solid");
  for (const char* count : {"\0\0\0\0", "\5\0\0\0", "\14\0\0\0", "\31\0\0\0", "\xFF\xFF\xFF\xFF"})
    expect_solid(std::string(whole).replace(80, 4, count, 4), either(in_body, in_other));
  const std::string fine = binary_stl(refined(body, 5));
  for (const std::size_t lost : {1, 50, 5000})
    EXPECT_THAT([&] { read(fine.substr(0, fine.size() - lost), 0.1); }, is_refused("cut short"));
}

TEST_F(Mending, FacetsThatAreThereTwice) {
  const Mesh fine = refined(body, 2);
  for (int trial = 0; trial < 20; ++trial) {
    const int first = random.between(0, 150);
    Mesh copies(fine.begin() + first, fine.begin() + first + 1 + trial);
    for (int i = 0; i < trial / 4; ++i) copies.push_back(fine[any_of(fine)]);
    expect_solid(joined(joined(fine, other), flipped(copies, 1 + trial % 3)),
                 either(in_body, in_other));
  }
  expect_solid(joined(body, flipped(body)), in_body);
  // Bodies that touch have their common face twice, and need both.
  const Mesh pair = joined(body, cuboid({7, 1, 1}, {9, 8, 6}));
  for (const auto& triangle : pair) {
    expect_solid(joined(pair, {triangle}), box_level({1, 1, 1}, {9, 8, 6}));
    expect_solid(joined(flipped({triangle}), pair), box_level({1, 1, 1}, {9, 8, 6}));
  }
}

TEST_F(Mending, TJunctions) {
  for (int trial = 0; trial < 20; ++trial) {
    const Mesh mesh = with_t_junctions(joined(joined(body, other), flipped(core)), 2 + trial % 3);
    expect_solid(with_some_flipped(mesh, trial / 4), either(without(in_body, in_core), in_other));
  }
  const Point center{5.1, 4.9, 5.3};
  expect_solid(with_t_junctions(refined(octahedron(center, 4.7), 1), 3), [&](Point p) {
    return (std::abs(p.x - center.x) + std::abs(p.y - center.y) + std::abs(p.z - center.z) - 4.7) /
           3;
  });
}

TEST_F(Mending, CracksBetweenFacesThatWereMeshedApart) {
  const Level in_can = [](Point p) {
    return std::max(std::hypot(p.x - 5, p.y - 5) - 3, std::abs(p.z - 5) - 3);
  };
  for (const auto& [side, cap] : {std::pair(24, 24), {32, 19}, {20, 150}, {700, 450}})
    expect_solid(joined(loose_can(side, cap), other), either(in_can, in_other), 0.1);
  for (const double width : {1e-5, 1e-3, 0.03}) {
    Mesh loose = refined(joined(body, other), 2);
    for (auto& triangle : loose) {
      for (Point& p : triangle)
        p = {p.x + draw(0, width), p.y + draw(0, width), p.z + draw(0, width)};
    }
    expect_solid(loose, either(in_body, in_other), 2 * width);
  }
}

TEST_F(Mending, HolesFarSmallerThanACell) {
  const Mesh fine = refined(body, 5);  // of triangles about 0.14 high
  for (const int holes : {1, 30, 600}) {
    Mesh mesh = fine;
    for (int i = 0; i < holes; ++i)
      mesh.erase(mesh.begin() + static_cast<std::ptrdiff_t>(any_of(mesh)));
    expect_solid(joined(mesh, other), either(in_body, in_other), holes < 600 ? 1e-5 : 0.2);
  }
  const std::string holed = binary_stl({fine.begin() + 1, fine.end()});
  EXPECT_TRUE(read(holed).contains({3, 1.01, 1.1}));
  EXPECT_THAT([&] { read(holed, 8); }, is_refused("3 edges are open", "the one from (1, 1"));
}

TEST_F(Mending, WideHolesAndSheetsAreRefusedHoweverFine) {
  Mesh lidless = refined(body, 5);
  std::erase_if(lidless, [](const auto& t) { return t[0].z == 6 && t[1].z == 6 && t[2].z == 6; });
  EXPECT_THAT([&] { read(binary_stl(lidless), 0.2); }, is_refused("not closed", ", 6) to ("));
  const Mesh sheet = refined({body[0]}, 5);
  for (const double scale : {0.01, 1.0})
    EXPECT_THAT([&] { read(binary_stl(sheet), scale); }, is_refused("not closed"));
}

TEST_F(Mending, OverlappingShellsUniteWhicheverWayTheirTrianglesFace) {
  const Mesh both = joined(body, other);
  for (std::size_t i = 0; i < both.size(); ++i) {
    Mesh mesh = both;
    std::ranges::reverse(mesh[i]);
    expect_solid(mesh, either(in_body, in_other));
  }
  for (const Mesh& mesh :
       {joined(body, flipped(other)), joined(flipped(body), other), flipped(both, 2)})
    expect_solid(mesh, either(in_body, in_other));
  expect_solid(joined(body, flipped(core, 12)), in_body);
  // One of the bodies that share a face or an edge overlaps a third.
  const Mesh touching = joined(cuboid({7, 1, 1}, {9, 8, 6}), cuboid({0, 0, 1}, {1, 1, 6}));
  const Level in_all = either(box_level({1, 1, 1}, {9, 8, 6}), box_level({0, 0, 1}, {1, 1, 6}));
  for (int trial = 0; trial < 30; ++trial)
    expect_solid(with_some_flipped(joined(both, touching), 2), either(in_all, in_other));
}

TEST_F(Mending, CavitiesStayCavities) {
  const Mesh island = cuboid({3, 3, 3}, {5, 5, 4});
  const Level hollow = either(without(in_body, in_core), box_level({3, 3, 3}, {5, 5, 4}));
  const Mesh mesh = refined(joined(joined(island, flipped(core)), body), 2);
  for (const std::size_t count : {0, 1, 20, 5000}) {
    expect_solid(with_some_flipped(mesh, count), hollow);
    expect_solid(with_some_flipped(flipped(mesh), count), hollow);
  }
  // It is flush with a face, or lies in two bodies, or a third fills it.
  expect_solid(joined(body, flipped(cuboid({2, 2, 2}, {6, 7, 6}))),
               without(in_body, box_level({2, 2, 2}, {6, 7, 7})));
  const Mesh halves = joined(cuboid({1, 1, 1}, {4, 8, 6}), cuboid({4, 0.5, 0.5}, {7, 8.5, 6.5}));
  expect_solid(joined(halves, flipped(core)),
               without(either(in_body, box_level({4, 0.5, 0.5}, {7, 8.5, 6.5})), in_core));
  expect_solid(joined(joined(body, flipped(core)), core), in_body);
}

}  // namespace
}  // namespace cartwright::testing
