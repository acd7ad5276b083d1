#pragma once

#include "space.hpp"

#include <cstdint>
#include <optional>
#include <span>

namespace cartwright::detail {

/// The centers of some cells that follow each other along x, as seen from a region that is moved
/// by `shift`.
struct Row {
  Geometry geometry;
  Cell first;
  Point shift;

  [[nodiscard]] Point center(std::size_t index) const {
    return geometry.center({first.x + static_cast<int>(index), first.y, first.z}) - shift;
  }
};

/// What stands behind a Shape. GridShape describes the calls.
class Region {
 public:
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  virtual ~Region() = default;

  /// Holds all points, up to rounding. It may be infinite.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// Whether it has images beyond periodic faces.
  [[nodiscard]] virtual bool wraps() const { return true; }

  [[nodiscard]] virtual bool contains(Point point) const = 0;

  /// Sets each of `inside`, which is not empty, to whether that center of `row` is.
  virtual void cover(const Row& row, std::span<std::uint8_t> inside) const;

  /// By default it samples and bisects, and so misses what is thinner than a quarter of the way.
  [[nodiscard]] virtual std::optional<double> entry(Point from, Point to) const;

  [[nodiscard]] virtual bool is_mesh() const { return false; }
  [[nodiscard]] virtual bool has_triangle_near(Point /*point*/, double /*distance*/) const {
    return false;
  }

 protected:
  explicit Region(const Bounds& bounds) : bounds_(bounds) {}

 private:
  Bounds bounds_;
};

}  // namespace cartwright::detail
