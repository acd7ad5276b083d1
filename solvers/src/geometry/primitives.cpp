#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include "region.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace detail {
namespace {

void check_positive(double value, const char* name) {
  if (value > 0 && std::isfinite(value)) return;
  throw InputError(fmt::format("a shape's {} must be positive, not {}", name, value));
}

void check_center(Point center) {
  if (!is_finite(center)) throw InputError("a shape's center must be finite");
}

class Cuboid : public Region {
 public:
  explicit Cuboid(const Bounds& box) : Region(box) {}

  [[nodiscard]] bool contains(Point point) const override {
    return bounds().meets(bounds_of(point));
  }
};

class Sphere : public Region {
 public:
  Sphere(Point center, double radius)
      : Region(bounds_of(center).grown(radius)), center_(center), radius_(radius) {}

  [[nodiscard]] bool contains(Point point) const override {
    const Point offset = point - center_;
    return dot(offset, offset) <= radius_ * radius_;
  }

 private:
  Point center_;
  double radius_;
};

class Cylinder : public Region {
 public:
  /// `axis` is 1 long.
  Cylinder(Point center, Point axis, double radius, double half_length)
      : Region(bounds_of(center).grown(reach(axis, radius, half_length))),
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
  return Shape(std::make_shared<detail::Cuboid>(detail::Bounds{min, max}));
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
