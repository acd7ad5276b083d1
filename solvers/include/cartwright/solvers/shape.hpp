#pragma once

#include <cartwright/solvers/expression.hpp>

#include <optional>

namespace cartwright {

/// A region of space, its surface included. A cell belongs to it if its center does. Along axes
/// that a grid lacks all points lie at 0, so a sphere is a disk in 2-D.
class Shape {
 public:
  static Shape box(Point min, Point max);
  static Shape sphere(Point center, double radius);

  /// Without a length it has no ends.
  static Shape cylinder(Point center, Point axis, double radius, std::optional<double> length = {});

  /// Where `condition` is not zero.
  static Shape where(Expression condition);

  [[nodiscard]] bool contains(Point point) const { return indicator_(point) != 0; }

  /// Not zero inside, zero outside.
  [[nodiscard]] const Expression& indicator() const { return indicator_; }

 private:
  explicit Shape(Expression indicator) : indicator_(std::move(indicator)) {}

  Expression indicator_;
};

}  // namespace cartwright
