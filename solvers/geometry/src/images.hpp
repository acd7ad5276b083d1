#pragma once

#include "region.hpp"

namespace cartwright::detail {

/// A region together with what comes back in through a grid's periodic faces.
class Images final : public Region {
 public:
  struct Image {
    Point shift;
    Bounds bounds;  // wide enough that rounding loses no point
  };

  /// The first is the region itself.
  static std::vector<Image> images_of(const Region& region, const Grid& grid);

  Images(std::shared_ptr<const Region> region, std::vector<Image> images);

  [[nodiscard]] bool wraps() const override { return region_->wraps(); }
  [[nodiscard]] bool contains(Point point) const override;
  void cover(const Row& row, std::span<Coverage> inside) const override;
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override;
  void add_crossings(Point from, Point to, std::vector<double>& shares) const override;
  [[nodiscard]] bool may_cut(const Bounds& box) const override;
  void add_surface(const Bounds& box, SurfaceParts& parts) const override;
  [[nodiscard]] bool follows_cells(const Geometry& geometry) const override {
    return region_->follows_cells(geometry);
  }
  [[nodiscard]] double rounding() const override { return region_->rounding(); }

 private:
  static Bounds bounds_of_all(const std::vector<Image>& images);

  std::shared_ptr<const Region> region_;
  std::vector<Image> images_;
};

}  // namespace cartwright::detail
