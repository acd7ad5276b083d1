#include <cartwright/solvers/shape.hpp>

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cmath>

// The primitives are written as formulas, so that kernels evaluate all shapes alike.

namespace cartwright {
namespace {

/// The formula of the distance from `center` along one axis.
std::string from(Point center, int axis) {
  return fmt::format("({} - {})", "xyz"[axis], center[axis]);
}

void check_positive(double value, const char* name) {
  if (value > 0 && std::isfinite(value)) return;
  throw InputError(fmt::format("a shape's {} must be positive, not {}", name, value));
}

}  // namespace

Shape Shape::box(Point min, Point max) {
  std::string text = "1";
  for (int axis = 0; axis < 3; ++axis) {
    if (!(min[axis] <= max[axis])) {
      throw InputError(fmt::format("a box runs from min to max, but along {} min is {} and max {}",
                                   "xyz"[axis], min[axis], max[axis]));
    }
    text += fmt::format(" and ({0} >= {1} and {0} <= {2})", "xyz"[axis], min[axis], max[axis]);
  }
  return Shape(Expression::parse(text));
}

Shape Shape::sphere(Point center, double radius) {
  check_positive(radius, "radius");
  return Shape(Expression::parse(fmt::format("{}^2 + {}^2 + {}^2 <= {}^2", from(center, 0),
                                             from(center, 1), from(center, 2), radius)));
}

Shape Shape::cylinder(Point center, Point axis, double radius, std::optional<double> length) {
  check_positive(radius, "radius");
  const double norm = std::hypot(axis.x, axis.y, axis.z);
  if (!(norm > 0)) throw InputError("a cylinder's axis must be a direction, not zero");
  const auto term = [&](int along, int by) {
    return fmt::format("{} * {}", from(center, along), axis[by] / norm);
  };
  // The cross product with the axis is as long as the distance from it.
  std::string text =
      fmt::format("({} - {})^2 + ({} - {})^2 + ({} - {})^2 <= {}^2", term(1, 2), term(2, 1),
                  term(2, 0), term(0, 2), term(0, 1), term(1, 0), radius);
  if (length) {
    check_positive(*length, "length");
    text += fmt::format(" and abs({} + {} + {}) <= {}", term(0, 0), term(1, 1), term(2, 2),
                        *length / 2);
  }
  return Shape(Expression::parse(text));
}

Shape Shape::where(Expression condition) {
  if (condition.depends_on_time()) {
    throw InputError(fmt::format("a shape does not move; take t out of '{}'", condition.text()),
                     condition.setting());
  }
  return Shape(std::move(condition));
}

}  // namespace cartwright
