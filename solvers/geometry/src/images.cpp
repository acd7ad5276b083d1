#include "images.hpp"

namespace cartwright::detail {

std::shared_ptr<const Region> Region::laid_on(const Grid& grid) const {
  return std::make_shared<Images>(shared_from_this(), Images::images_of(*this, grid));
}

void Region::add_laid_pieces(const Grid& grid, Regions& pieces) const {
  for (const Images::Image& image : Images::images_of(*this, grid))
    pieces.push_back(std::make_shared<Images>(shared_from_this(), std::vector{image}));
}

std::vector<Images::Image> Images::images_of(const Region& region, const Grid& grid) {
  const Geometry& geometry = grid.geometry();
  const auto image_at = [&](Point shift) {
    return Image{shift, region.bounds().moved(shift).grown(1e-6 * geometry.spacing.x)};
  };
  std::vector<Image> images{image_at({})};
  // A shape that lies wholly outside is more likely misplaced than meant to come back in.
  if (!region.wraps() || !images.front().bounds.meets(domain_of(geometry))) return images;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (!grid.is_periodic(axis)) continue;
    for (Image image : std::vector(images)) {
      for (const int side : {-1, 1}) {
        image.shift[axis] = side * geometry.size[axis];
        image = image_at(image.shift);
        if (image.bounds.meets(domain_of(geometry))) images.push_back(image);
      }
    }
  }
  return images;
}

Bounds Images::bounds_of_all(const std::vector<Image>& images) {
  Bounds all;
  for (const Image& image : images) all = hull_of(all, image.bounds);
  return all;
}

Images::Images(std::shared_ptr<const Region> region, std::vector<Image> images)
    : Region(bounds_of_all(images)), region_(std::move(region)), images_(std::move(images)) {}

bool Images::contains(Point point) const {
  return std::ranges::any_of(
      images_, [&](const Image& image) { return region_->contains(point - image.shift); });
}

void Images::cover(const Row& row, std::span<Coverage> inside) const {
  std::ranges::fill(inside, Coverage::none);
  std::vector<Coverage> own;
  for (const Image& image : images_) {
    const Box cells = cells_in(image.bounds, row.geometry, row.cells(inside.size()));
    if (cells.empty()) continue;
    own.resize(cells.extent(0));
    region_->cover({row.geometry, cells.begin, image.shift}, own);
    const Coverage kind = image.shift == Point{} ? Coverage::direct : Coverage::wrapped;
    const std::span<Coverage> part = inside.subspan(cells.begin.x - row.first.x);
    for (std::size_t i = 0; i < own.size(); ++i)
      part[i] = std::max(part[i], std::min(own[i], kind));
  }
}

std::optional<double> Images::entry(Point from, Point to) const {
  const Bounds segment = bounds_of(from, to);
  std::optional<double> first;
  for (const auto& [shift, bounds] : images_) {
    if (!bounds.meets(segment)) continue;
    const std::optional<double> hit = region_->entry(from - shift, to - shift);
    if (hit && (!first || *hit < *first)) first = hit;
  }
  return first;
}

void Images::add_crossings(Point from, Point to, std::vector<double>& shares) const {
  const Bounds segment = bounds_of(from, to);
  for (const auto& [shift, bounds] : images_) {
    if (bounds.meets(segment)) region_->add_crossings(from - shift, to - shift, shares);
  }
}

bool Images::may_cut(const Bounds& box) const {
  return std::ranges::any_of(images_, [&](const Image& image) {
    return region_->is_near_surface({box.min - image.shift, box.max - image.shift});
  });
}

void Images::add_surface(const Bounds& box, SurfaceParts& parts) const {
  for (const Image& image : images_) {
    const Bounds moved{box.min - image.shift, box.max - image.shift};
    if (!region_->is_near_surface(moved)) continue;
    const std::array known{parts.cuts[0].size(), parts.cuts[1].size(), parts.cuts[2].size()};
    region_->add_surface(moved, parts);
    for (int axis = 0; axis < 3; ++axis) {
      for (double& cut : std::span(parts.cuts[axis]).subspan(known[axis])) cut += image.shift[axis];
    }
  }
}

}  // namespace cartwright::detail
