#include <cartwright/error.hpp>
#include <cartwright/solvers/shape.hpp>

#include "region.hpp"

namespace cartwright {
namespace detail {
namespace {

bool holds(const Region& part, Point point) {
  return part.bounds().meets(bounds_of(point)) && part.contains(point);
}

Lie lie_against(const Region& part, const Bounds& box) {
  return part.bounds().meets(box) ? part.lie_of(box) : Lie::outside;
}

/// A region whose surface lies within those of its parts.
class Combination : public Region {
 public:
  [[nodiscard]] bool wraps() const final { return false; }  // its parts do

  void add_laid_pieces(const Grid& grid, Regions& pieces) const override {
    pieces.push_back(laid_on(grid));
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const final { return lie_of(box) == Lie::across; }

  /// A stretch that only rounding makes does not count. Else the outside of two boxes that touch
  /// would be a wall between them, and that of a pipe as long as the domain would close its ends.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override {
    const double sliver = std::clamp(2 * rounding_ / length(to - from), 1e-8, 0.1);
    std::vector<double> shares{0, 1};
    add_crossings(from, to, shares);
    std::ranges::sort(shares);
    for (std::size_t i = 0; i + 1 < shares.size(); ++i) {
      if (shares[i + 1] - shares[i] > sliver &&
          contains(from + (shares[i] + shares[i + 1]) / 2 * (to - from)))
        return shares[i];
    }
    return std::nullopt;
  }

  void add_crossings(Point from, Point to, std::vector<double>& shares) const final {
    for (const auto& part : parts_) {
      if (part->bounds().meets(bounds_of(from, to))) part->add_crossings(from, to, shares);
    }
  }

  void add_surface(const Bounds& box, SurfaceParts& surface) const final {
    for (const auto& part : parts_) {
      if (part->is_near_surface(box)) part->add_surface(box, surface);
    }
  }

  [[nodiscard]] bool follows_cells(const Geometry& geometry) const final {
    return std::ranges::all_of(parts_,
                               [&](const auto& part) { return part->follows_cells(geometry); });
  }

  [[nodiscard]] double rounding() const final { return rounding_; }

 protected:
  Combination(const Bounds& bounds, const Regions& parts) : Region(bounds), parts_(parts) {
    for (const auto& part : parts) rounding_ = std::max(rounding_, part->rounding());
  }

  [[nodiscard]] const Regions& parts() const { return parts_; }

  [[nodiscard]] Regions parts_on(const Grid& grid) const {
    Regions laid = parts_;
    for (auto& part : laid) part = part->laid_on(grid);
    return laid;
  }

  /// A part that has the box on its `deciding` side hides the others.
  [[nodiscard]] Lie lie_unless_decided(const Bounds& box, Lie deciding, Lie otherwise) const {
    for (const auto& part : parts_) {
      const Lie lie = lie_against(*part, box);
      if (lie == deciding) return lie;
      if (lie == Lie::across) otherwise = lie;
    }
    return otherwise;
  }

 private:
  Regions parts_;
  double rounding_ = 0;
};

class Complement final : public Combination {
 public:
  explicit Complement(const Regions& only) : Combination(bounds_of({}).grown(HUGE_VAL), only) {}

  [[nodiscard]] std::shared_ptr<const Region> laid_on(const Grid& grid) const override {
    return std::make_shared<Complement>(parts_on(grid));
  }

  [[nodiscard]] bool contains(Point point) const override { return !holds(*parts()[0], point); }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    parts()[0]->cover(row, inside);
    for (Coverage& each : inside) each = coverage_if(each == Coverage::none);
  }

  [[nodiscard]] Lie lie_of(const Bounds& box) const override {
    const Lie lie = lie_against(*parts()[0], box);
    return lie == Lie::across ? lie : lie == Lie::inside ? Lie::outside : Lie::inside;
  }
};

class Union final : public Combination {
 public:
  explicit Union(const Regions& parts) : Combination(bounds_around(parts), parts) {}

  /// As a tree of neighbors, so that a packing of thousands costs a point only a few tests.
  static std::shared_ptr<const Region> of(Regions parts) {
    constexpr std::ptrdiff_t most_in_a_leaf = 4;
    if (std::ssize(parts) <= most_in_a_leaf) return std::make_shared<Union>(parts);
    Bounds centers;
    for (const auto& part : parts) centers.include(center_of(part->bounds()));
    std::ranges::stable_sort(parts, {}, [axis = centers.longest_axis()](const auto& part) {
      return center_of(part->bounds())[axis];
    });
    const auto half = parts.begin() + std::ssize(parts) / 2;
    return std::make_shared<Union>(
        Regions{of(Regions(parts.begin(), half)), of(Regions(half, parts.end()))});
  }

  [[nodiscard]] std::shared_ptr<const Region> laid_on(const Grid& grid) const override {
    Regions pieces;
    add_laid_pieces(grid, pieces);
    return of(std::move(pieces));
  }

  void add_laid_pieces(const Grid& grid, Regions& pieces) const override {
    for (const auto& part : parts()) part->add_laid_pieces(grid, pieces);
  }

  [[nodiscard]] bool contains(Point point) const override {
    return std::ranges::any_of(parts(), [&](const auto& part) { return holds(*part, point); });
  }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    std::ranges::fill(inside, Coverage::none);
    std::vector<Coverage> own(inside.size());
    for (const auto& part : parts()) {
      if (cells_in(part->bounds(), row.geometry, row.cells(inside.size())).empty()) continue;
      part->cover(row, own);
      std::ranges::transform(inside, own, inside.begin(), std::ranges::max);
    }
  }

  /// Each part counts as it would alone, however thin.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override {
    std::optional<double> first;
    for (const auto& part : parts()) {
      if (!part->bounds().meets(bounds_of(from, to))) continue;
      const std::optional<double> hit = part->entry(from, to);
      if (hit && (!first || *hit < *first)) first = hit;
    }
    return first;
  }

  [[nodiscard]] Lie lie_of(const Bounds& box) const override {
    return lie_unless_decided(box, Lie::inside, Lie::outside);
  }

 private:
  static Bounds bounds_around(const Regions& parts) {
    Bounds all;
    for (const auto& part : parts) all = hull_of(all, part->bounds());
    return all;
  }

  /// It is 0 along the axes on which they have no end.
  static Point center_of(const Bounds& bounds) {
    Point center = bounds.center();
    for (int axis = 0; axis < 3; ++axis) {
      if (!std::isfinite(center[axis])) center[axis] = 0;
    }
    return center;
  }
};

class Intersection final : public Combination {
 public:
  explicit Intersection(const Regions& parts) : Combination(common_bounds(parts), parts) {}

  [[nodiscard]] std::shared_ptr<const Region> laid_on(const Grid& grid) const override {
    return std::make_shared<Intersection>(parts_on(grid));
  }

  [[nodiscard]] bool contains(Point point) const override {
    return std::ranges::all_of(parts(), [&](const auto& part) { return holds(*part, point); });
  }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    std::ranges::fill(inside, Coverage::direct);
    std::vector<Coverage> own(inside.size());
    for (const auto& part : parts()) {
      part->cover(row, own);
      std::ranges::transform(inside, own, inside.begin(), std::ranges::min);
    }
  }

  [[nodiscard]] Lie lie_of(const Bounds& box) const override {
    return lie_unless_decided(box, Lie::outside, Lie::inside);
  }

 private:
  static Bounds common_bounds(const Regions& parts) {
    Bounds common = parts.front()->bounds();
    for (const auto& part : parts) {
      for (int axis = 0; axis < 3; ++axis) {
        common.min[axis] = std::max(common.min[axis], part->bounds().min[axis]);
        common.max[axis] = std::min(common.max[axis], part->bounds().max[axis]);
        if (common.min[axis] > common.max[axis]) return {};
      }
    }
    return common;
  }
};

}  // namespace
}  // namespace detail

Shape Shape::outside(const Shape& shape) {
  return Shape(std::make_shared<detail::Complement>(detail::Regions{shape.region_}));
}

Shape Shape::union_of(const std::vector<Shape>& shapes) {
  if (shapes.empty()) throw InputError("a union needs a shape at least");
  detail::Regions parts(shapes.size());
  std::ranges::transform(shapes, parts.begin(), &Shape::region_);
  return Shape(detail::Union::of(std::move(parts)));
}

Shape Shape::intersection_of(const std::vector<Shape>& shapes) {
  if (shapes.empty()) throw InputError("an intersection needs a shape at least");
  detail::Regions parts(shapes.size());
  std::ranges::transform(shapes, parts.begin(), &Shape::region_);
  return Shape(std::make_shared<detail::Intersection>(parts));
}

}  // namespace cartwright
