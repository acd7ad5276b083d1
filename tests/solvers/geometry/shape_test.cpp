#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/grid_shape.hpp>
#include <cartwright/solvers/space.hpp>
#include <cartwright/solvers/voxels.hpp>

#include "solvers/geometry/meshes.hpp"
#include "support/mpi_test.hpp"

#include <cmath>
#include <fstream>
#include <numbers>
#include <random>

namespace cartwright::testing {
namespace {

using Truth = std::function<bool(Point)>;

/// Cells 1 long, with their centers at the whole numbers from 0.
Grid lattice(const std::vector<int>& cells, const std::vector<bool>& periodic = {}) {
  return {world(),
          {.cells = cells,
           .stencil = von_neumann(static_cast<int>(cells.size())),
           .periodic = periodic,
           .origin = std::vector(cells.size(), -0.5)}};
}

Point uniform_point(Random& random, double low, double high) {
  return {random.uniform(low, high), random.uniform(low, high), random.uniform(low, high)};
}

Point step(Point from, double share, Point way) {
  return {from.x + share * way.x, from.y + share * way.y, from.z + share * way.z};
}

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z); }

Truth half_open(Point min, Point max) {
  return [=](Point p) {
    return p.x >= min.x && p.x < max.x && p.y >= min.y && p.y < max.y && p.z >= min.z &&
           p.z < max.z;
  };
}

/// Compares every cell, visited in eight blocks, with `truth`. Returns how many are covered.
int expect_covers(const Shape& shape, const Grid& grid, const Truth& truth) {
  const GridShape placed(shape, grid);
  const Box domain = grid.domain();
  std::vector<int> visits(domain.size());
  for (int octant = 0; octant < 8; ++octant) {
    Box block = domain;
    for (int axis = 0; axis < 3; ++axis)
      ((octant >> axis) % 2 == 0 ? block.begin : block.end)[axis] = domain.end[axis] * 2 / 5;
    placed.for_each_covered(block, [&](Cell c, bool /*wrapped*/) {
      ++visits.at((c.z * domain.end.y + c.y) * domain.end.x + c.x);
    });
  }
  int covered = 0;
  for (int index = 0; index < domain.size(); ++index) {
    const Cell cell = domain.cell(index);
    const Point p = grid.geometry().center(cell);
    const bool inside = truth(p);
    covered += inside ? 1 : 0;
    if (visits[index] == (inside ? 1 : 0) && placed.contains(p) == inside &&
        (!inside || placed.extent().contains(cell)))
      continue;
    ADD_FAILURE() << fmt::format("({}, {}, {}): inside is {}, but contains is {}, with {} visits",
                                 p.x, p.y, p.z, inside, placed.contains(p), visits[index]);
    break;
  }
  return covered;
}

class Shapes : public ::testing::Test {
 protected:
  std::filesystem::path file(const std::string& bytes) {
    std::filesystem::path path = folder / fmt::format("body{}", ++files);
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }
  Shape stl(const Mesh& mesh) { return Shape::stl(file(ascii_stl(mesh))); }

  ScratchFolder folder;
  int files = 0;
  Random random{11};
  Grid grid = lattice({12, 11, 10});
  Mesh cube = cuboid({2, 3, 1}, {7, 6, 5});
  Truth in_cube = half_open({2, 3, 1}, {7, 6, 5});
};

/// A shape, and what it should hold on a grid that repeats every `period` along x.
struct KnownShape {
  Shape shape;
  Truth truth;
};

KnownShape random_combination(Random& random, int depth, double period) {
  if (depth == 0) {
    const Point center = uniform_point(random, 0, 9);
    const double size = random.uniform(1, 5);
    const bool is_round = random.coin();
    const Point half{size, size, size};
    return {is_round ? Shape::sphere(center, size) : Shape::box(center - half, center + half),
            [=](Point p) {
              const Point way = magnitudes(
                  {std::remainder(p.x - center.x, period), p.y - center.y, p.z - center.z});
              return (is_round ? length(way) : std::max({way.x, way.y, way.z})) < size;
            }};
  }
  const int kind = random.between(0, 2);
  std::vector<Shape> shapes;
  std::vector<Truth> truths;
  for (int left = kind == 0 ? 1 : random.between(1, kind == 1 ? 9 : 2); left > 0; --left) {
    const KnownShape part = random_combination(random, random.between(0, depth - 1), period);
    shapes.push_back(part.shape);
    truths.push_back(part.truth);
  }
  return {kind == 0   ? Shape::outside(shapes[0])
          : kind == 1 ? Shape::union_of(shapes)
                      : Shape::intersection_of(shapes),
          [=](Point p) {
            const auto count =
                std::ranges::count_if(truths, [&](const Truth& truth) { return truth(p); });
            return kind == 0 ? count == 0 : kind == 1 ? count > 0 : count == std::ssize(truths);
          }};
}

/// Compares what `placed` says of a segment, and of the box around it, with points along it.
/// Returns whether these enter the shape.
bool expect_surface_along(const GridShape& placed, const Truth& truth, Point from, Point to) {
  constexpr int points = 100;
  std::vector<double> crossings;
  placed.add_crossings(from, to, crossings);
  const auto holds = [&](double share) { return truth(step(from, share, to - from)); };
  std::optional<double> first;
  for (int i = 1; i <= points; ++i) {
    const double share = 1.0 * i / points;
    if (holds(share) == holds(share - 1.0 / points)) continue;
    if (!first) first = share;
    EXPECT_THAT(crossings, Contains(::testing::DoubleNear(share - 0.5 / points, 0.5 / points)));
    EXPECT_TRUE(placed.may_cut(bounds_of(from, to).min, bounds_of(from, to).max));
  }
  if (holds(0)) return false;
  const std::optional<double> entry = placed.entry(from, to);
  EXPECT_LE(entry.value_or(2), first.value_or(2));
  EXPECT_TRUE(!entry || (!holds(*entry - 1e-9) && holds(*entry + 1e-9)));
  return first.has_value();
}

TEST_F(Shapes, RandomCombinationsFollowTheLogicOfTheirParts) {
  int entries = 0;
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const bool is_periodic = random.coin();
    const Grid own = lattice({12, 11, 10}, {is_periodic, false, false});
    const auto [shape, truth] = random_combination(random, 3, is_periodic ? 12 : 1e3);
    expect_covers(shape, own, truth);
    const GridShape placed(shape, own);
    for (int segment = 0; segment < 30; ++segment) {
      Point from = uniform_point(random, 1, 8);
      from.x = random.uniform(0.5, 10.5);
      entries +=
          expect_surface_along(placed, truth, from, from + uniform_point(random, -1, 1)) ? 1 : 0;
    }
  }
  EXPECT_GT(entries, 30);
}

TEST_F(Shapes, PartsThatTouchLeaveNoWallBetweenThem) {
  const Shape left = Shape::box({1, 1, 1}, {0.1 * 43, 6, 6});
  const Shape right = Shape::box({4.3 + 1e-15, 1, 1}, {8, 6, 6});
  for (const Shape& around : {Shape::outside(Shape::union_of({left, right})),
                              Shape::intersection_of({Shape::outside(left), Shape::outside(right)}),
                              Shape::union_of({Shape::outside(Shape::union_of({left, right}))})}) {
    const GridShape wall(around, grid);
    EXPECT_FALSE(wall.entry({4, 3, 3}, {5, 3, 3}));
    EXPECT_NEAR(wall.entry({4, 5.5, 3}, {5, 6.5, 3}).value(), 0.5, 1e-12);
  }
  const GridShape seam(Shape::intersection_of({left, Shape::box({0.1 * 43, 1, 1}, {8, 6, 6})}),
                       grid);
  EXPECT_FALSE(seam.entry({4, 3, 3}, {5, 3, 3}));
  const GridShape pipe(Shape::outside(Shape::cylinder({5.5, 5, 5}, {1, 0, 0}, 3, 12)), grid);
  EXPECT_FALSE(pipe.entry({0, 5, 5}, {-0.5, 5.5, 5}));
}

// Parts with a face in common may hold a center on it or not, but the whole has no seam.
TEST_F(Shapes, CentersOnASharedFaceAreInTheUnion) {
  const Shape both = Shape::union_of(
      {Shape::box({0.5, 0.5, 0.5}, {4, 6.5, 6.5}), Shape::box({4, 0.5, 0.5}, {8.5, 6.5, 6.5})});
  const Truth inside = half_open({0.5, 0.5, 0.5}, {8.5, 6.5, 6.5});
  expect_covers(both, grid, inside);
  expect_covers(Shape::outside(both), grid, std::not_fn(inside));
}

TEST_F(Shapes, CylindersLoseNoCellToTheirBounds) {
  for (int trial = 0; trial < 40; ++trial) {
    const Point center = uniform_point(random, 2, 8);
    Point axis = uniform_point(random, -1, 1);
    if (random.coin()) axis[random.between(0, 2)] = 0;
    const auto length = random.coin() ? std::optional(random.uniform(2, 9)) : std::nullopt;
    const Shape rod = Shape::cylinder(center, axis, random.uniform(1, 3), length);
    EXPECT_GT(expect_covers(rod, grid, [&](Point p) { return rod.contains(p); }), 0);
  }
  EXPECT_EQ(GridShape(Shape::cylinder({5, 4, 0}, {0, 0, 1}, 1.2), grid).extent(),
            (Box{{4, 3, 0}, {7, 6, 10}}));
}

TEST_F(Shapes, SegmentsEnterASphereAtTheRootOfTheQuadratic) {
  const Point center{5, 5, 5};
  const GridShape ball(Shape::sphere(center, 3), grid);
  const GridShape formula(Shape::where(Expression::parse("(x-5)^2 + (y-5)^2 + (z-5)^2 < 9")), grid);
  for (int hits = 0; hits < 50;) {
    const Point from = uniform_point(random, 1, 8);
    const Point way = uniform_point(random, -1, 1);
    const Point to = step(from, 1, way);
    if (distance(from, center) <= 3 || distance(to, center) >= 3) continue;
    ++hits;
    const double a = std::pow(distance(way, {}), 2);
    const double b = way.x * (from.x - 5) + way.y * (from.y - 5) + way.z * (from.z - 5);
    const double root = (-b - std::sqrt(b * b - a * (std::pow(distance(from, center), 2) - 9))) / a;
    EXPECT_NEAR(ball.entry(from, to).value_or(-1), root, 1e-11);
    EXPECT_NEAR(formula.entry(from, to).value_or(-1), root, 1e-11);
    EXPECT_EQ(ball.entry(to, from), 0.0);
    EXPECT_EQ(ball.entry(from, step(from, 0.99 * root, way)), std::nullopt);
  }
  EXPECT_EQ(ball.entry({1, 5, 5}, {2, 5, 5}), 1.0);
  const GridShape plate(Shape::box({3.2, 0, 0}, {3.48, 9, 9}), grid);
  EXPECT_NEAR(plate.entry({3, 5, 5}, {4, 5, 5}).value_or(-1), 0.2, 1e-11);
}

TEST_F(Shapes, NoKindLosesAThinPartOrACrossing) {
  const std::vector<Shape> plates{
      Shape::box({3.3, 0, 0}, {3.3001, 9, 9}), Shape::cylinder({3.30005, 5, 5}, {1, 0, 0}, 4, 1e-4),
      Shape::where(Expression::parse("abs(x - 3.30005) < 5e-5 and (y - 5)^2 + (z - 5)^2 < 16")),
      stl(cuboid({3.3, 1, 1}, {3.3001, 8, 8}))};
  for (const Shape& shape : plates) {
    const GridShape plate(shape, grid);
    EXPECT_NEAR(plate.entry({4, 5, 5}, {3, 6, 4}).value_or(-1), 0.6999, 1e-12);
    EXPECT_TRUE(plate.may_cut({3, 5, 5}, {4, 6, 6}));
    EXPECT_FALSE(plate.may_cut({3.31, 5, 5}, {4, 6, 6}));
    SurfaceParts parts;
    plate.add_surface({3, 5, 5}, {4, 6, 6}, parts);
    EXPECT_EQ(parts.slant, Point{});
    EXPECT_THAT(parts.cuts[0], Contains(::testing::DoubleNear(3.3001, 1e-12)));
  }
  const std::vector<Shape> bodies{
      Shape::sphere({5, 4, 5}, 3), Shape::cylinder({5, 5, 4}, {1, 2, -1}, 2, 5),
      Shape::where(Expression::parse("sin(2*x)*cos(y) + sin(3*z - y) > 0.5")),
      stl(refined(octahedron({5.3, 4.9, 4.4}, 3.7), 1))};
  for (const Shape& shape : bodies) {
    const GridShape body(shape, grid);
    for (int trial = 0; trial < 300; ++trial) {
      const Point from = uniform_point(random, 1, 7);
      const Point way = uniform_point(random, 0, 1.5);
      std::vector<double> shares;
      body.add_crossings(from, step(from, 1, way), shares);
      for (int i = 0; i < 20; ++i) {
        if (body.contains(step(from, i / 20.0, way)) ==
            body.contains(step(from, (i + 1) / 20.0, way)))
          continue;
        ASSERT_THAT(shares, Contains(::testing::DoubleNear((i + 0.5) / 20, 0.025)));
        ASSERT_TRUE(body.may_cut(from, step(from, 1, way)));
      }
    }
  }
}

TEST_F(Shapes, AFormulaNamesTheFirstCellWhereItIsNotANumber) {
  const GridShape root(Shape::where(Expression::parse("sqrt(7.5 - y)", "key")), grid);
  const InputError error =
      refusal_of([&] { root.for_each_covered({{5, 9, 4}, {12, 11, 10}}, [](Cell, bool) {}); });
  EXPECT_THAT(error.what(), HasSubstr("is NaN at x = 0, y = 8, z = 0"));
  EXPECT_EQ(error.setting(), "key");
}

TEST_F(Shapes, MeshesOnTheCentersHoldTheirLowerSides) {
  for (const Mesh& mesh : {cube, refined(cube, 2), flipped(cube), flipped(refined(cube, 1), 3)})
    EXPECT_EQ(expect_covers(stl(mesh), grid, in_cube), 5 * 3 * 4);
  // A center on the surface goes with the points just above it in x, then in y and in z.
  const Truth in_octahedron = [](Point p) {
    return std::abs(p.x - 5 + 1e-3) + std::abs(p.y - 5 + 1e-6) + std::abs(p.z - 4 + 1e-9) < 4;
  };
  for (int times = 0; times < 4; ++times) {
    const Mesh mesh = refined(octahedron({5, 5, 4}, 4), times);
    expect_covers(stl(mesh), grid, in_octahedron);
    expect_covers(stl(flipped(mesh, 2)), grid, in_octahedron);
  }
}

TEST_F(Shapes, NoRowLeaksWhereItMissesAVertexByRounding) {
  const Grid tenths(world(), {.cells = {12, 11, 10},
                              .stencil = von_neumann(3),
                              .size = {1.2, 1.1, 1.0},
                              .origin = {-0.05, -0.05, -0.05}});
  const auto path = file(ascii_stl(refined(octahedron({0, 0, 0}, 4), 2)));
  for (int trial = 0; trial < 20; ++trial) {
    const Point center = step({0.55, 0.5, 0.4}, 3e-16, uniform_point(random, -1, 1));
    expect_covers(Shape::stl(path, 0.1, center), tenths, [](Point p) {
      return std::abs(p.x - 0.55) + std::abs(p.y - 0.5) + std::abs(p.z - 0.4) < 0.4;
    });
  }
}

TEST_F(Shapes, ShellsUniteAndCavitiesStayEmpty) {
  for (const Point min : {Point{4, 4, 2}, Point{7, 3, 1}, Point{7, 6, 1}}) {
    const Point max = step(min, 1, {3, 3, 4});
    expect_covers(stl(joined(cube, cuboid(min, max))), grid,
                  [&](Point p) { return in_cube(p) || half_open(min, max)(p); });
  }
  const Truth in_cavity = half_open({3, 4, 2}, {6, 5, 4});
  expect_covers(stl(joined(cube, flipped(cuboid({3, 4, 2}, {6, 5, 4})))), grid,
                [&](Point p) { return in_cube(p) && !in_cavity(p); });
}

TEST_F(Shapes, AMeshedSphereHasItsVolume) {
  Mesh mesh = refined(octahedron({}, 1), 5);
  for (auto& triangle : mesh) {
    for (Point& p : triangle) p = step({}, 1 / distance(p, {}), p);
  }
  const GridShape ball(Shape::stl(file(binary_stl(mesh)), 20, {23.3, 22.1, 24.7}),
                       lattice({48, 48, 48}));
  int cells = 0;
  ball.for_each_covered(ball.extent(), [&](Cell, bool) { ++cells; });
  EXPECT_NEAR(cells / (4 * std::numbers::pi / 3 * 8000), 1, 3e-3);
}

TEST_F(Shapes, SegmentsEnterAMeshWhereTheyHavePassedAllItsPlanes) {
  const Point center{5.3, 4.9, 4.4};
  const GridShape body(stl(refined(octahedron(center, 3.7), 3)), grid);
  int hits = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Point from = uniform_point(random, 1, 8);
    const Point way = uniform_point(random, -1, 1);
    if (body.contains(from)) continue;
    double enters = 0;
    double leaves = 1;
    for (int octant = 0; octant < 8; ++octant) {
      double height = -3.7;
      double rate = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const int sign = (octant >> axis) % 2 == 0 ? 1 : -1;
        height += sign * (from[axis] - center[axis]);
        rate += sign * way[axis];
      }
      if (rate < 0) enters = std::max(enters, -height / rate);
      if (rate > 0) leaves = std::min(leaves, -height / rate);
    }
    const bool meets = enters <= leaves;
    hits += meets ? 1 : 0;
    EXPECT_NEAR(body.entry(from, step(from, 1, way)).value_or(-1), meets ? enters : -1, 1e-10);
    if (meets) {
      EXPECT_TRUE(body.may_cut(step(from, -enters - 1e-9, {1, 1, 1}),
                               step(from, enters + 1e-9, {1, 1, 1})));
    }
  }
  EXPECT_GT(hits, 100);
  EXPECT_FALSE(body.may_cut(step(center, -1, {1, 1, 1}), step(center, 1, {1, 1, 1})));
}

TEST_F(Shapes, HitsOnEdgesAtEndsAndOnThinPlatesAreNotLost) {
  const GridShape body(Shape::stl(file(ascii_stl(cuboid({20, 30, 10}, {70, 60, 50}))), 0.1), grid);
  const auto entry = [&](Point from, Point to) { return body.entry(from, to).value_or(-1); };
  EXPECT_NEAR(entry({1.5, 2.5, 0.5}, {2.5, 3.5, 1.5}), 0.5, 1e-12);  // a vertex
  EXPECT_NEAR(entry({1.7, 3.3, 2}, {2.7, 2.3, 2}), 0.3, 1e-12);      // grazes an edge
  EXPECT_NEAR(entry({1.5, 4.5, 3}, {2.5, 4.5, 3}), 0.5, 1e-12);      // a face's diagonal
  EXPECT_NEAR(entry({1, 4, 2}, {2 - 1e-13, 4, 2}), 1, 1e-12);
  EXPECT_NEAR(entry({2 + 1e-13, 4, 2}, {3, 4, 2}), 0, 1e-12);
  EXPECT_EQ(entry({1, 4, 2}, {2 - 1e-6, 4, 2}), -1);

  const GridShape plate(stl(cuboid({3.3, 1, 1}, {3.3001, 8, 8})), grid);
  EXPECT_NEAR(plate.entry({4, 5, 5}, {3, 6, 5}).value_or(-1), 0.6999, 1e-12);
}

TEST_F(Shapes, TwoDimensionalGridsCutAtZero) {
  const Grid plane = lattice({12, 11});
  // In single precision 0.1 is a little more.
  const auto path = file(binary_stl(cuboid({2, 3, 0.1}, {7, 6, 5})));
  const Shape prism = Shape::stl(path, 1, {0, 0, -0.1});
  EXPECT_EQ(expect_covers(prism, plane, half_open({2, 3, 0}, {7, 6, 1})), 15);
  EXPECT_NEAR(GridShape(prism, plane).entry({1.75, 4}, {2.75, 5}).value_or(-1), 0.25, 1e-12);
  EXPECT_TRUE(GridShape(Shape::stl(path), plane).extent().empty());
  expect_covers(stl(octahedron({5, 5, 1}, 4.5)), plane,
                [](Point p) { return std::abs(p.x - 5) + std::abs(p.y - 5) < 3.5; });
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
  return text;
}

TEST_F(Shapes, StlFilesComeInManyDialects) {
  const std::string plain = ascii_stl(cube);
  std::string upper = plain;
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  const Mesh first(cube.begin(), cube.begin() + 5);
  const Mesh second(cube.begin() + 5, cube.end());
  for (const std::string& bytes :
       {binary_stl(cube), binary_stl(cube, "solid from CAD\n"), binary_stl(cube) + "\n", upper,
        "\xEF\xBB\xBF" + replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"),
        replaced(replaced(plain, " 2", "\t+2."), " 7", " 7000E-3"),
        ascii_stl(first) + ascii_stl(second),
        replaced(plain, "normal 0 0 0", "normal nan -1.#IND 0"), replaced(plain, " a body\n", "\n"),
        plain.substr(0, plain.size() - 1), replaced(plain, "a body", "K\xF6rper")}) {
    SCOPED_TRACE(files);
    expect_covers(Shape::stl(file(bytes)), grid, in_cube);
  }
}

TEST_F(Shapes, FillTheCellsWhoseCentersTheyHold) {
  const Field<float> field("speed", grid, {.components = 2});
  fill(field, Shape::box({1.2, 2.7, 0.1}, {4.4, 4.6, 1.4}), 3);
  for (const int component : {0, 1}) {
    EXPECT_EQ(std::ranges::count(gather(field, grid.domain(), component), 3), 6);
    EXPECT_THAT(gather(field, Box{{2, 3, 1}, {5, 5, 2}}, component), Each(3));
  }
  EXPECT_THAT([&] { fill(field, Shape::sphere({900, 0, 0}, 2), 1); },
              is_refused("no cell's center"));
}

TEST_F(Shapes, CornersThatDifferByRoundingAreWelded) {
  Mesh mesh = refined(cuboid({1.5, 2.5, 0.5}, {6.5, 5.5, 4.5}), 2);
  mesh.push_back({mesh[0][0], mesh[0][0], mesh[9][1]});
  for (auto& triangle : mesh) {
    for (Point& p : triangle) p = step(p, 2e-6, uniform_point(random, -1, 1));
  }
  expect_covers(stl(mesh), grid, in_cube);
  mesh[3][1].y += 1e-3;
  EXPECT_THAT([&] { stl(mesh); }, is_refused("4 edges are open"));
}

TEST_F(Shapes, BadStlFilesAreRefused) {
  const std::string text = ascii_stl(cube);
  std::string wide = "\xFF\xFE";  // UTF-16
  for (const char c : text) wide += {c, '\0'};
  Mesh infinite = cube;
  infinite[4][1].y = HUGE_VAL;
  const Mesh open(cube.begin() + 1, cube.end());
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {wide, "save it as UTF-8"},
      {binary_stl({}), "no triangles"},
      {ascii_stl({}), "no triangles"},
      {ascii_stl({{Point{1}, Point{1}, Point{2}}}), "none of its triangles has an area"},
      {binary_stl(cube, "solid").substr(0, 84 + 7 * 50 + 9), "cut short in triangle 8"},
      {std::string(30, '\0'), "within the header"},
      {binary_stl(cube).substr(0, 84 + 11 * 50), "cut short in triangle 12"},
      {text + "facet normal 0 0 0\n", ":87: expected 'solid'"},
      {text.substr(0, text.find("endloop")), ":7: it is cut short: expected 'endloop'"},
      {text.substr(0, text.find("endsolid")), ":86: it is cut short"},
      {binary_stl(infinite), "triangle 5 has the vertex (7, inf, 1)"},
      {replaced(ascii_stl(infinite), "\n", "\r\n"), ":33: expected a finite number"},
      {replaced(text, "vertex 2", "vertex 2,5"),
       ":4: expected a number with a decimal point and no comma, not '2,5'"},
      {replaced(text, " endloop", "vertex 0 0 0 endloop"), "a facet has three vertices"},
      {"v 0 0 0\nv 1 0 0\n", ":1: expected 'solid'"},
      {binary_stl(open), "3 edges are open, such as the one from (2, 3, 1) to (2, 6, 5)"}};
  for (const auto& [bytes, message] : cases) {
    const std::filesystem::path path = file(bytes);
    EXPECT_THAT([&] { Shape::stl(path, 0.5, {1, 1, 1}); }, is_refused(path.string(), message));
  }
  EXPECT_THAT([&] { Shape::stl(folder / "absent"); }, is_refused("absent': No such file"));
  EXPECT_THAT([&] { Shape::stl(folder.path()); }, is_refused("Is a directory"));
  EXPECT_THAT([&] { Shape::stl(file(text), 0); }, is_refused("scale must be positive"));
  EXPECT_THAT([&] { Shape::stl(file(text), 1e308); }, is_refused("out of range"));
}

TEST_F(Shapes, VoxelsFillTheirCellsUpToTheFaces) {
  const Grid uneven(world(), {.cells = {7, 6, 5},
                              .stencil = von_neumann(3),
                              .periodic = {true, true, true},
                              .size = {0.7, 1.1, 0.3},
                              .origin = {100.1, -0.3, 0}});
  const Geometry& geometry = uneven.geometry();
  std::string bytes;
  for (int i = 0; i < 7 * 6 * 5; ++i) bytes += random.one_of({'\0', '\0', '\1', '\xC8'});
  const auto byte_at = [&](Point p) {
    const auto index = [&](int axis) {
      return static_cast<int>((p[axis] - geometry.origin[axis]) / geometry.spacing[axis]);
    };
    return bytes.at((index(2) * 6 + index(1)) * 7 + index(0));
  };
  const auto path = file(bytes);
  expect_covers(Shape::voxels(path, geometry), uneven, [&](Point p) { return byte_at(p) != 0; });
  expect_covers(Shape::voxels(path, geometry, 0), uneven, [&](Point p) { return byte_at(p) == 0; });
  expect_covers(Shape::voxels(path, geometry, 200), uneven,
                [&](Point p) { return byte_at(p) == '\xC8'; });

  const GridShape rock(Shape::voxels(path, geometry), uneven);
  const GridShape not_pores(Shape::outside(Shape::voxels(path, geometry, 0)), uneven);
  const Box links{{-1, -1, -1}, {2, 2, 2}};
  for (int index = 0; index < 7 * 6 * 5 * 27; ++index) {
    const Cell cell = uneven.domain().cell(index / 27);
    const Cell link = links.cell(index % 27);
    const Point center = geometry.center(cell);
    const Point way{link.x * geometry.spacing.x, link.y * geometry.spacing.y,
                    link.z * geometry.spacing.z};
    const Point middle = step(center, 0.5, way);
    if (byte_at(center) != 0) {
      ASSERT_EQ(rock.entry(middle, center), 0.0);
      continue;
    }
    ASSERT_EQ(rock.entry(middle, center), std::nullopt);
    ASSERT_EQ(rock.entry(center, middle).value_or(1), 1);
    if (!uneven.domain().contains({cell.x + link.x, cell.y + link.y, cell.z + link.z})) continue;
    const Point next = step(center, 1, way);
    ASSERT_EQ(rock.entry(center, next).value_or(-1), byte_at(next) != 0 ? 0.5 : -1);
    ASSERT_EQ(not_pores.entry(center, next), rock.entry(center, next));
  }
}

TEST_F(Shapes, RefinedVoxelsOfSeveralValues) {
  constexpr int width = 270;  // more than the bits that are made at a time
  constexpr int height = 67;
  const Grid fine = lattice({2 * width, 2 * height});
  std::string bytes;
  while (std::ssize(bytes) < std::int64_t{width} * height)
    bytes.append(random.between(1, 90), static_cast<char>(random.between(0, 9)));
  bytes.resize(std::size_t{width} * height);
  const auto is_inside = [&](Cell cell) {
    const char value = bytes.at(cell.y / 2 * width + cell.x / 2);
    return value == 1 || (value >= 4 && value <= 8);
  };
  const std::filesystem::path path = file(bytes);
  const Image image = open_voxels(path, fine.geometry(), 2);
  const Shape shape = Shape::voxels(image, fine.geometry(), {.values = {{4, 8}, {1}}, .refine = 2});
  const auto truth = [&](Point p) {
    return is_inside({static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y)), 0});
  };
  expect_covers(shape, fine, truth);
  const Grid other(world(), {.cells = {30, 20}, .stencil = von_neumann(2), .size = {180, 120}});
  expect_covers(Shape::voxels(image, fine.geometry(), {{{1}, {5}, {4, 8}, {6}}, 2}), other, truth);

  const GridShape placed(shape, fine);
  for (int trial = 0; trial < 2000; ++trial) {
    const Cell first{random.between(0, 2 * width - 1), random.between(0, 2 * height - 1), 0};
    const Box cells{first, {first.x + random.between(1, 150), first.y + random.between(1, 3), 1}};
    std::int64_t inside = 0;
    for (std::int64_t i = 0; i < cells.size(); ++i)
      inside += fine.domain().contains(cells.cell(i)) && is_inside(cells.cell(i)) ? 1 : 0;
    ASSERT_EQ(
        placed.may_cut({first.x - 0.5, first.y - 0.5}, {cells.end.x - 0.5, cells.end.y - 0.5}),
        inside > 0 && inside < cells.size());
  }
  EXPECT_THAT([&] { Shape::voxels(image, fine.geometry(), {}); }, is_refused("a refine of 2 or"));
  EXPECT_THAT([&] { open_voxels(path, fine.geometry(), 4); }, is_refused("not divide"));
}

TEST_F(Shapes, VoxelFilesOfTheWrongSizeSayWhatWouldFit) {
  const auto reading = [&](std::size_t size) {
    return [this, size] { Shape::voxels(file(std::string(size, 'x')), grid.geometry()); };
  };
  EXPECT_THAT(reading(1321),
              is_refused("1321 bytes, but 12x11x10 cells need 1320, one each; give raw"));
  EXPECT_THAT(reading(35640), is_refused("GridSpec::cells of [36, 33, 30] would fit"));
  EXPECT_THAT(reading(4096), is_refused("GridSpec::cells of [16, 16, 16] would fit"));
  EXPECT_THAT(reading(3960), is_refused("[12, 11, 30] would fit"));
  for (const int bytes : {2, 4, 8}) {
    const std::string message = refusal_of(reading(std::size_t{1320} * bytes)).what();
    EXPECT_THAT(message, HasSubstr(fmt::format("most likely have {} bytes", bytes)));
    EXPECT_THAT(message, ::testing::Not(HasSubstr("would fit")));
  }
}

TEST_F(Shapes, WhatSticksOutOfPeriodicFacesComesBackIn) {
  for (int trial = 0; trial < 30; ++trial) {
    const std::vector<bool> periodic = random.coins(3);
    const Grid torus = lattice({12, 11, 10}, periodic);
    const Point center = uniform_point(random, -0.5, 9.5);
    const double radius = random.uniform(1, 7);
    const auto offset = [&](Point p) {
      for (int axis = 0; axis < 3; ++axis) {
        p[axis] -= center[axis];
        if (periodic[axis]) p[axis] = std::remainder(p[axis], torus.geometry().size[axis]);
      }
      return Point{std::abs(p.x), std::abs(p.y), std::abs(p.z)};
    };
    const Shape ball = Shape::sphere(center, radius);
    expect_covers(ball, torus, [&](Point p) { return distance(offset(p), {}) < radius; });
    expect_covers(stl(octahedron(center, radius)), torus,
                  [&](Point p) { return offset(p).x + offset(p).y + offset(p).z < radius; });
    GridShape(ball, torus).for_each_covered(torus.domain(), [&](Cell cell, bool wrapped) {
      EXPECT_EQ(wrapped, distance(torus.geometry().center(cell), center) > radius);
    });
  }
}

TEST_F(Shapes, OnlyBodiesThatMeetTheDomainHaveImages) {
  const Grid torus = lattice({12, 11, 10}, {true, true, true});
  const GridShape block(stl(cuboid({10, 2, 2}, {13.25, 5, 5})), torus);
  EXPECT_NEAR(block.entry({2, 3, 3}, {1, 3, 3}).value_or(-1), 0.75, 1e-12);
  EXPECT_TRUE(block.may_cut({1, 2, 2}, {3, 4, 4}));
  EXPECT_TRUE(GridShape(Shape::sphere({15, 5, 5}, 2), torus).extent().empty());
  const Shape beyond = Shape::where(Expression::parse("x > 9.5"));
  expect_covers(beyond, torus, [](Point p) { return p.x > 9.5; });
  EXPECT_FALSE(GridShape(beyond, torus).contains({12, 3, 3}));
}

TEST(Shape, MatchesDistancesAtRandomPoints) {
  const Shape box = Shape::box({-0.5, 0, -1}, {0.25, 2, 0.5});
  const Shape sphere = Shape::sphere({0.1, -0.2, 0.3}, 0.8);
  const Shape rod = Shape::cylinder({0.1, 0, -0.2}, {3, 0, 4}, 0.5, 1.2);
  std::mt19937 random(7);
  std::uniform_real_distribution<double> coordinate(-1, 1);
  int in_rod = 0;
  for (int i = 0; i < 2000; ++i) {
    const Point p{coordinate(random), coordinate(random), coordinate(random)};
    EXPECT_EQ(box.contains(p), p.x > -0.5 && p.x < 0.25 && p.y > 0 && p.z < 0.5);
    EXPECT_EQ(sphere.contains(p), std::hypot(p.x - 0.1, p.y + 0.2, p.z - 0.3) < 0.8);
    const double along = 0.6 * (p.x - 0.1) + 0.8 * (p.z + 0.2);
    const double across = std::hypot(p.x - 0.1 - 0.6 * along, p.y, p.z + 0.2 - 0.8 * along);
    EXPECT_EQ(rod.contains(p), across < 0.5 && std::abs(along) < 0.6);
    in_rod += rod.contains(p) ? 1 : 0;
  }
  EXPECT_GT(in_rod, 100);
}

}  // namespace
}  // namespace cartwright::testing
