#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include "mending/mend.hpp"
#include "region.hpp"
#include "stl_file.hpp"
#include "triangle_tree.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace detail {
namespace {

/// How far a hit may lie beyond a triangle or a segment, as a share of its size.
constexpr double slack = 1e-9;

/// Seen along x: 1 if the edge from `a` to `b` passes the origin counterclockwise, else -1, and 0
/// if it is a point. The sign is exact, and an origin on the edge counts as moved up a little in y
/// and far less in z, so that of the triangles around an edge or a vertex just the right ones are
/// hit.
int turn(Point a, Point b) {
  const double left = a.y * b.z;
  const double right = a.z * b.y;
  double sign = left - right;
  if (sign == 0) sign = std::fma(a.y, b.z, -left) - std::fma(a.z, b.y, -right);
  if (sign == 0) sign = a.z - b.z;
  if (sign == 0) sign = b.y - a.y;
  return sign > 0 ? 1 : sign < 0 ? -1 : 0;
}

struct Crossing {
  double x;
  int sense;  // 1 or -1, by the side that is met
};

/// Where the line along x through `point` passes through a triangle.
std::optional<Crossing> crossing_of(const Triangle& triangle, Point point) {
  // This rounds a vertex alike in all its triangles, so the surface stays closed.
  const Point line{0, point.y, point.z};
  const Point a = triangle[0] - line;
  const Point b = triangle[1] - line;
  const Point c = triangle[2] - line;
  const int sense = turn(a, b);
  if (sense == 0 || turn(b, c) != sense || turn(c, a) != sense) return std::nullopt;
  const Point weights{cross(b, c).x, cross(c, a).x, cross(a, b).x};
  const double sum = weights.x + weights.y + weights.z;
  const double x = sum == 0 ? a.x : a.x + (weights.y * (b.x - a.x) + weights.z * (c.x - a.x)) / sum;
  const Bounds bounds = bounds_of(a, b, c);
  return Crossing{std::clamp(x, bounds.min.x, bounds.max.x), sense};
}

/// The share of `way` at which it meets a triangle. One that is flat, or that the way runs along,
/// leaves the hit to its neighbors.
std::optional<double> hit_of(const Triangle& triangle, Point from, Point way) {
  const auto& [a, b, c] = triangle;
  const Point normal = cross(b - a, c - a);
  const double norm = dot(normal, normal);
  const double approach = dot(normal, way);
  if (norm <= 1e-24 * dot(b - a, b - a) * dot(c - a, c - a)) return std::nullopt;
  if (approach * approach <= 1e-24 * norm * dot(way, way)) return std::nullopt;
  const double share = dot(normal, a - from) / approach;
  if (share < -slack || share > 1 + slack) return std::nullopt;
  for (int i = 0; i < 3; ++i) {
    const Point edge = triangle[(i + 1) % 3] - triangle[i];
    const Point offset = (from - triangle[i]) + share * way;
    if (dot(normal, cross(edge, offset)) < -slack * norm) return std::nullopt;
  }
  return std::clamp(share, 0.0, 1.0);
}

/// The magnitudes of a triangle's unit normal, without what rounding has put there.
Point facing_of(const Triangle& triangle) {
  Point facing = magnitudes(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]));
  const double norm = length(facing);
  for (int axis = 0; axis < 3; ++axis)
    facing[axis] = facing[axis] > 1e-6 * norm ? facing[axis] / norm : 0;
  return facing;
}

/// For a triangle whose bounds meet the box. Those of a large, slanted one hold many points that
/// are far from its plane. One that lies in the plane of a flat box does not divide it.
bool may_divide(const Triangle& triangle, const Bounds& box) {
  const Point normal = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
  const Point half = 0.5 * (box.max - box.min);
  return dot(facing_of(triangle), half) > 0 && std::abs(dot(normal, box.center() - triangle[0])) <=
                                                   (1 + 4 * slack) * dot(magnitudes(normal), half);
}

class Mesh : public Region {
 public:
  explicit Mesh(Surface surface)
      : Region(surface.bounds()), rounding_(surface.rounding()), tree_(std::move(surface)) {}

  [[nodiscard]] bool contains(Point point) const override {
    if (!bounds().meets(bounds_of(point))) return false;
    int winding = 0;
    for_each_crossing(point, [&](Crossing crossing) { winding += crossing.sense; });
    return is_inside(winding);
  }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    std::vector<Crossing> crossings;
    for_each_crossing(row.center(inside.size() - 1),
                      [&](Crossing crossing) { crossings.push_back(crossing); });
    std::ranges::sort(crossings, {}, &Crossing::x);
    auto next = crossings.begin();
    int winding = 0;
    for (std::size_t i = 0; i < inside.size(); ++i) {
      for (; next != crossings.end() && next->x <= row.center(i).x; ++next) winding += next->sense;
      inside[i] = coverage_if(is_inside(winding));
    }
  }

  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override {
    std::vector<double> hits;
    add_crossings(from, to, hits);
    return hits.empty() ? std::nullopt : std::optional(std::ranges::min(hits));
  }

  void add_crossings(Point from, Point to, std::vector<double>& shares) const override {
    const Bounds segment = bounds_of(from, to);
    tree_.for_each_in(segment.grown(slack * segment.longest_side()), [&](const Triangle& triangle) {
      if (const std::optional<double> hit = hit_of(triangle, from, to - from))
        shares.push_back(*hit);
    });
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const override {
    return tree_.any_in(box, [&](const Triangle& triangle) { return may_divide(triangle, box); });
  }

  void add_surface(const Bounds& box, SurfaceParts& parts) const override {
    Point slant;
    tree_.for_each_in(box, [&](const Triangle& triangle) {
      if (!may_divide(triangle, box)) return;
      const Point facing = facing_of(triangle);
      const int axis = Bounds{{}, facing}.longest_axis();
      if (facing[axis] == facing.x + facing.y + facing.z) {
        parts.cuts[axis].push_back(triangle[0][axis]);
      } else {
        slant = slant + facing;
      }
    });
    if (slant != Point{}) parts.slant = parts.slant + 1 / length(slant) * slant;
  }

  [[nodiscard]] double rounding() const override { return rounding_; }

 private:
  /// Visits the crossings on the way from x = -infinity up to, and with, `point`.
  template <class Visit>
  void for_each_crossing(Point point, const Visit& visit) const {
    tree_.for_each_in({{-HUGE_VAL, point.y, point.z}, point}, [&](const Triangle& triangle) {
      const std::optional<Crossing> crossing = crossing_of(triangle, point);
      if (crossing && crossing->x <= point.x) visit(*crossing);
    });
  }

  /// Winding numbers unite shells that overlap, but mean nothing if triangles face either way.
  [[nodiscard]] bool is_inside(int winding) const {
    return tree_.surface().is_oriented ? winding != 0 : winding % 2 != 0;
  }

  double rounding_;
  TriangleTree tree_;
};

void place(Surface& surface, double scale, Point translate) {
  // Grids of fewer axes cut at y = 0 and z = 0. Rounding must not lift a body off that plane.
  const double rounding = scale * surface.rounding();
  for (Point& vertex : surface.vertices) {
    vertex = scale * vertex + translate;
    if (std::abs(vertex.y) <= rounding) vertex.y = 0;
    if (std::abs(vertex.z) <= rounding) vertex.z = 0;
  }
}

}  // namespace
}  // namespace detail

Shape Shape::stl(const std::filesystem::path& path, double scale, Point translate,
                 std::optional<double> cell_size) {
  detail::check_positive(scale, "scale");
  if (!is_finite(translate)) throw InputError("a shape's translation must be finite");
  if (cell_size && !(*cell_size > 0))
    throw InputError(fmt::format("a cell's size must be positive, not {}", *cell_size));
  if (cell_size) *cell_size /= scale;
  detail::Surface surface = detail::mend(detail::read_stl(path), path.string(), cell_size);
  detail::place(surface, scale, translate);
  // The tests for hits take lengths to the sixth power.
  const double size = surface.bounds().longest_side();
  if (!(size >= 1e-30 && size <= 1e30)) {
    throw InputError(fmt::format(
        "{}: scaled and moved, it is {:g} m long, which is out of range; check scale and translate",
        path.string(), size));
  }
  return Shape(std::make_shared<detail::Mesh>(std::move(surface)));
}

}  // namespace cartwright
