#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include "region.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace detail {
namespace {

void check_center(Point center) {
  if (!is_finite(center)) throw InputError("a shape's center must be finite");
}

constexpr Interval whole_line{-HUGE_VAL, HUGE_VAL};

Interval common_part(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

/// The shares of `way` at which it has led from `start` to within `limits`.
Interval part_between(double start, double way, Interval limits) {
  if (way == 0) return start >= limits.low && start <= limits.high ? whole_line : no_values;
  const double first = (limits.low - start) / way;
  const double last = (limits.high - start) / way;
  return {std::min(first, last), std::max(first, last)};
}

/// The same for within `radius` of the origin.
Interval part_within(Point start, Point way, double radius) {
  const double speed = dot(way, way);
  if (speed == 0) return dot(start, start) <= radius * radius ? whole_line : no_values;
  const double closest = -dot(start, way) / speed;
  const Point nearest = start + closest * way;
  const double room = radius * radius - dot(nearest, nearest);
  if (room < 0) return no_values;
  return {closest - std::sqrt(room / speed), closest + std::sqrt(room / speed)};
}

/// A curved surface is slanted along an axis even where it happens to run along it.
Point slant_of(Point normal, Point curves_along) {
  const double norm = length(normal);
  return (norm > 0 ? 1 / norm : 0) * magnitudes(normal) + 1e-3 * curves_along;
}

/// A line meets such a region in one piece.
class Convex : public Region {
 public:
  using Region::Region;

  [[nodiscard]] std::optional<double> entry(Point from, Point to) const final {
    if (contains(from)) return 0;
    const Interval inside = common_part(part_inside(from, to - from), {0, 1});
    if (inside.low <= inside.high) return inside.low;
    return contains(to) ? std::optional(1.0) : std::nullopt;
  }

  void add_crossings(Point from, Point to, std::vector<double>& shares) const final {
    const Interval inside = part_inside(from, to - from);
    for (const double share : {inside.low, inside.high}) {
      if (share > 0 && share < 1) shares.push_back(share);
    }
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const final {
    if (!may_reach(box)) return false;
    for (unsigned corner = 0; corner < 8; ++corner) {
      if (!contains(box.corner(corner))) return true;
    }
    return false;
  }

  void add_surface(const Bounds& box, SurfaceParts& parts) const final {
    for (int axis = 0; axis < 3; ++axis)
      parts.cuts[axis].insert(parts.cuts[axis].end(), {bounds().min[axis], bounds().max[axis]});
    parts.slant = parts.slant + slant_in(box);
  }

 private:
  /// As shares of `way`, on its whole line.
  [[nodiscard]] virtual Interval part_inside(Point from, Point way) const = 0;

  /// For a box that meets the bounds.
  [[nodiscard]] virtual bool may_reach(const Bounds& /*box*/) const { return true; }
  [[nodiscard]] virtual Point slant_in(const Bounds& /*box*/) const { return {}; }
};

class Cuboid : public Convex {
 public:
  explicit Cuboid(const Bounds& box) : Convex(box) {}

  [[nodiscard]] bool contains(Point point) const override {
    return bounds().meets(bounds_of(point));
  }

 private:
  [[nodiscard]] Interval part_inside(Point from, Point way) const override {
    Interval inside = whole_line;
    for (int axis = 0; axis < 3; ++axis) {
      inside = common_part(
          inside, part_between(from[axis], way[axis], {bounds().min[axis], bounds().max[axis]}));
    }
    return inside;
  }
};

class Sphere : public Convex {
 public:
  Sphere(Point center, double radius)
      : Convex(bounds_of(center).grown(radius)), center_(center), radius_(radius) {}

  [[nodiscard]] bool contains(Point point) const override {
    const Point offset = point - center_;
    return dot(offset, offset) <= radius_ * radius_;
  }

 private:
  [[nodiscard]] Interval part_inside(Point from, Point way) const override {
    return part_within(from - center_, way, radius_);
  }
  [[nodiscard]] bool may_reach(const Bounds& box) const override {
    return contains(box.nearest_to(center_));
  }
  [[nodiscard]] Point slant_in(const Bounds& box) const override {
    return slant_of(box.center() - center_, {1, 1, 1});
  }

  Point center_;
  double radius_;
};

class Cylinder : public Convex {
 public:
  /// `axis` is 1 long.
  Cylinder(Point center, Point axis, double radius, double half_length)
      : Convex(bounds_of(center).grown(reach(axis, radius, half_length))),
        center_(center),
        axis_(axis),
        radius_(radius),
        half_length_(half_length) {}

  [[nodiscard]] bool contains(Point point) const override {
    const Point offset = point - center_;
    const Point across = cross(offset, axis_);  // as long as the distance from the axis
    return dot(across, across) <= radius_ * radius_ && std::abs(dot(offset, axis_)) <= half_length_;
  }

 private:
  [[nodiscard]] Point radial(Point offset) const { return offset - dot(offset, axis_) * axis_; }

  [[nodiscard]] Interval part_inside(Point from, Point way) const override {
    const Point offset = from - center_;
    return common_part(
        part_within(cross(offset, axis_), cross(way, axis_), radius_),
        part_between(dot(offset, axis_), dot(way, axis_), {-half_length_, half_length_}));
  }

  /// No plane that touches the mantle or an end has the box beyond it.
  [[nodiscard]] bool may_reach(const Bounds& box) const override {
    const Point offset = box.center() - center_;
    const Point half = 0.5 * (box.max - box.min);
    const Point outward = radial(offset);
    return dot(outward, outward) - dot(magnitudes(outward), half) <= radius_ * length(outward) &&
           std::abs(dot(offset, axis_)) - dot(magnitudes(axis_), half) <= half_length_;
  }

  [[nodiscard]] Point slant_in(const Bounds& box) const override {
    const Point along = magnitudes(axis_);
    const Point offset = box.center() - center_;
    const bool is_aligned = along.x + along.y + along.z == along[Bounds{{}, along}.longest_axis()];
    if (!is_aligned &&
        std::abs(dot(offset, axis_)) - half_length_ > length(radial(offset)) - radius_)
      return slant_of(axis_, {1, 1, 1});  // an end is nearer than the mantle
    bool has_mantle = !is_aligned;
    for (unsigned corner = 0; corner < 8; ++corner)
      has_mantle = has_mantle || length(radial(box.corner(corner) - center_)) > radius_;
    return has_mantle ? slant_of(radial(offset), Point{1, 1, 1} - along) : Point{};
  }

  static Point reach(Point axis, double radius, double half_length) {
    Point result;
    for (int i = 0; i < 3; ++i) {
      result[i] = radius * std::hypot(axis[(i + 1) % 3], axis[(i + 2) % 3]);
      if (axis[i] != 0) result[i] += half_length * std::abs(axis[i]);
    }
    return result;
  }

  Point center_;
  Point axis_;
  double radius_;
  double half_length_;
};

}  // namespace
}  // namespace detail

Shape Shape::box(Point min, Point max) {
  for (int axis = 0; axis < 3; ++axis) {
    if (min[axis] <= max[axis]) continue;
    throw InputError(fmt::format("a box runs from min to max, but along {} min is {} and max {}",
                                 "xyz"[axis], min[axis], max[axis]));
  }
  return Shape(std::make_shared<detail::Cuboid>(Bounds{min, max}));
}

Shape Shape::sphere(Point center, double radius) {
  detail::check_center(center);
  detail::check_positive(radius, "radius");
  return Shape(std::make_shared<detail::Sphere>(center, radius));
}

Shape Shape::cylinder(Point center, Point axis, double radius, std::optional<double> length) {
  detail::check_center(center);
  detail::check_positive(radius, "radius");
  if (length) detail::check_positive(*length, "length");
  const double norm = std::hypot(axis.x, axis.y, axis.z);
  if (!(norm > 0 && std::isfinite(norm)))
    throw InputError("a cylinder's axis must be a direction, not zero");
  const Point unit{axis.x / norm, axis.y / norm, axis.z / norm};
  return Shape(
      std::make_shared<detail::Cylinder>(center, unit, radius, length.value_or(HUGE_VAL) / 2));
}

}  // namespace cartwright
