#include <cartwright/solvers/grid_shape.hpp>

#include "region.hpp"

namespace cartwright {
namespace {

/// The bounds of a region's image, wide enough that rounding loses no point.
Bounds image_bounds(const detail::Region& region, Point shift, const Geometry& geometry) {
  return region.bounds().moved(shift).grown(1e-6 * geometry.spacing.x);
}

/// Those of `cells` that hold a point of `bounds`.
Box cells_in(const Bounds& bounds, const Geometry& geometry, Box cells) {
  if (!bounds.meets(domain_of(geometry))) return {};
  for (int axis = 0; axis < geometry.dimension && !cells.empty(); ++axis) {
    const auto index = [&](double at) {
      return std::floor((at - geometry.origin[axis]) / geometry.spacing[axis]);
    };
    const auto clamped = [&](double at) {
      return static_cast<int>(std::clamp<double>(at, cells.begin[axis], cells.end[axis]));
    };
    cells = cells.with_range(axis, clamped(index(bounds.min[axis])),
                             clamped(index(bounds.max[axis]) + 1));
  }
  return cells;
}

/// The smallest box that holds both.
Box hull(Box a, const Box& b) {
  if (a.empty() || b.empty()) return b.empty() ? a : b;
  for (int axis = 0; axis < 3; ++axis) {
    a.begin[axis] = std::min(a.begin[axis], b.begin[axis]);
    a.end[axis] = std::max(a.end[axis], b.end[axis]);
  }
  return a;
}

}  // namespace

GridShape::GridShape(Shape shape, const Grid& grid)
    : shape_(std::move(shape)), grid_(grid), shifts_{Point{}} {
  const Geometry& geometry = grid.geometry();
  const auto meets_domain = [&](Point shift) {
    return image_bounds(*shape_.region_, shift, geometry).meets(domain_of(geometry));
  };
  // A shape that lies wholly outside is more likely misplaced than meant to come back in.
  if (!shape_.region_->wraps() || !meets_domain({})) return;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (!grid.is_periodic(axis)) continue;
    for (Point shift : std::vector(shifts_)) {
      for (const int side : {-1, 1}) {
        shift[axis] = side * geometry.size[axis];
        if (meets_domain(shift)) shifts_.push_back(shift);
      }
    }
  }
}

Box GridShape::extent() const {
  const Geometry& geometry = grid_.geometry();
  Box result;
  for (const Point shift : shifts_) {
    const Bounds bounds = image_bounds(*shape_.region_, shift, geometry);
    result = hull(result, cells_in(bounds, geometry, grid_.domain()));
  }
  return result;
}

void GridShape::for_each_covered(const Box& cells,
                                 const std::function<void(Cell, bool)>& visit) const {
  const Geometry& geometry = grid_.geometry();
  std::vector<Box> reached;  // by each image
  Box all;
  for (const Point shift : shifts_) {
    reached.push_back(cells_in(image_bounds(*shape_.region_, shift, geometry), geometry, cells));
    all = hull(all, reached.back());
  }
  std::vector<std::uint8_t> inside;
  std::vector<std::uint8_t> visited;
  for (int z = all.begin.z; z < all.end.z; ++z) {
    for (int y = all.begin.y; y < all.end.y; ++y) {
      visited.assign(all.extent(0), 0);
      for (std::size_t image = 0; image < shifts_.size(); ++image) {
        const Box& box = reached[image];
        const Cell first{box.begin.x, y, z};
        if (!box.contains(first)) continue;
        inside.resize(box.extent(0));
        shape_.region_->cover({geometry, first, shifts_[image]}, inside);
        for (int x = box.begin.x; x < box.end.x; ++x) {
          if (inside[x - box.begin.x] == 0 || visited[x - all.begin.x] != 0) continue;
          visited[x - all.begin.x] = 1;
          visit({x, y, z}, image > 0);
        }
      }
    }
  }
}

bool GridShape::contains(Point point) const {
  if (!shape_.region_->wraps() && !grid_.geometry().contains(point)) return false;
  return std::ranges::any_of(shifts_, [&](Point shift) { return shape_.contains(point - shift); });
}

std::optional<double> GridShape::entry(Point from, Point to) const {
  const Bounds segment = bounds_of(from, to);
  std::optional<double> first;
  for (const Point shift : shifts_) {
    if (!image_bounds(*shape_.region_, shift, grid_.geometry()).meets(segment)) continue;
    const std::optional<double> hit = shape_.region_->entry(from - shift, to - shift);
    if (hit && (!first || *hit < *first)) first = hit;
  }
  return first;
}

void GridShape::add_crossings(Point from, Point to, std::vector<double>& shares) const {
  const Bounds segment = bounds_of(from, to);
  for (const Point shift : shifts_) {
    if (image_bounds(*shape_.region_, shift, grid_.geometry()).meets(segment))
      shape_.region_->add_crossings(from - shift, to - shift, shares);
  }
}

bool GridShape::may_cut(Point min, Point max) const {
  return std::ranges::any_of(shifts_, [&](Point shift) {
    const Bounds box{min - shift, max - shift};
    return shape_.region_->bounds().meets(box) && shape_.region_->may_cut(box);
  });
}

void GridShape::add_surface(Point min, Point max, SurfaceParts& parts) const {
  for (const Point shift : shifts_) {
    const Bounds box{min - shift, max - shift};
    if (!shape_.region_->bounds().meets(box) || !shape_.region_->may_cut(box)) continue;
    const std::array known{parts.cuts[0].size(), parts.cuts[1].size(), parts.cuts[2].size()};
    shape_.region_->add_surface(box, parts);
    for (int axis = 0; axis < 3; ++axis) {
      for (double& cut : std::span(parts.cuts[axis]).subspan(known[axis])) cut += shift[axis];
    }
  }
}

double GridShape::rounding() const { return shape_.region_->rounding(); }

}  // namespace cartwright
