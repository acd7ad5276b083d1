#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/space.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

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

  [[nodiscard]] Box cells(std::size_t count) const {
    return {first, {first.x + static_cast<int>(count), first.y + 1, first.z + 1}};
  }
};

/// How a region holds a point: not at all, only with a periodic image, or by itself.
enum class Coverage : std::uint8_t { none, wrapped, direct };

inline Coverage coverage_if(bool is_inside) {
  return is_inside ? Coverage::direct : Coverage::none;
}

/// The least box that holds both. Either may be empty.
Bounds hull_of(const Bounds& a, const Bounds& b);

/// Those of `cells` that hold a point of `bounds`.
Box cells_in(const Bounds& bounds, const Geometry& geometry, Box cells);

/// Throws an InputError about the shape's `name` unless `value` is positive and finite.
void check_positive(double value, const char* name);

/// Where a box lies against a region.
enum class Lie : std::uint8_t { outside, across, inside };

class Region;
using Regions = std::vector<std::shared_ptr<const Region>>;

/// What stands behind a Shape. GridShape describes the calls.
class Region : public std::enable_shared_from_this<Region> {
 public:
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  virtual ~Region() = default;

  /// Holds all points, up to rounding. It may be infinite.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// Whether it has images beyond periodic faces.
  [[nodiscard]] virtual bool wraps() const { return true; }

  /// With those images.
  [[nodiscard]] virtual std::shared_ptr<const Region> laid_on(const Grid& grid) const;

  /// The same as pieces whose union it is. Each has tight bounds, which the whole may lack.
  virtual void add_laid_pieces(const Grid& grid, Regions& pieces) const;

  [[nodiscard]] virtual bool contains(Point point) const = 0;

  /// Sets each of `inside`, which is not empty, to whether that center of `row` is.
  virtual void cover(const Row& row, std::span<Coverage> inside) const;

  /// By default, the first crossing that leads inside.
  [[nodiscard]] virtual std::optional<double> entry(Point from, Point to) const;

  virtual void add_crossings(Point from, Point to, std::vector<double>& shares) const = 0;

  /// For a box that meets the bounds.
  [[nodiscard]] virtual bool may_cut(const Bounds& box) const = 0;

  /// The same for any box.
  [[nodiscard]] bool is_near_surface(const Bounds& box) const {
    return bounds_.meets(box) && may_cut(box);
  }

  /// For a box that meets the bounds. It lies across if the region may cut it.
  [[nodiscard]] virtual Lie lie_of(const Bounds& box) const {
    return may_cut(box) ? Lie::across : contains(box.center()) ? Lie::inside : Lie::outside;
  }

  /// For a box that it may cut. Cuts outside the box do no harm.
  virtual void add_surface(const Bounds& box, SurfaceParts& parts) const = 0;

  [[nodiscard]] virtual bool follows_cells(const Geometry& /*geometry*/) const { return false; }
  [[nodiscard]] virtual double rounding() const { return 0; }

 protected:
  explicit Region(const Bounds& bounds) : bounds_(bounds) {}

 private:
  Bounds bounds_;
};

}  // namespace cartwright::detail
