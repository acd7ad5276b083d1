#pragma once

#include <cartwright/solvers/expression.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace cartwright {

class Image;
struct VoxelSpec;

namespace detail {
class Region;
}

/// A region of space. Along axes that a grid lacks all
/// points lie at 0, so a sphere is a disk in 2-D. Copies share the region; GridShape lays it on a
/// grid. All calls are local, also those that read a file.
class Shape {
 public:
  /// A box along the axes, with its surface.
  static Shape box(Point min, Point max);

  /// A ball, with its surface.
  static Shape sphere(Point center, double radius);

  /// With its surface. Without a length it has no ends.
  static Shape cylinder(Point center, Point axis, double radius, std::optional<double> length = {});

  /// Where `condition` is not zero.
  static Shape where(Expression condition);

  /// The inside of the closed surface in a binary or ASCII STL file, first scaled and then moved.
  /// Of the surface it includes the lower sides, so that bodies that touch share no point.
  /// Holes and cracks narrower than a quarter of `cell_size` are closed, and wide ones refused.
  /// Without it, the body counts as 2,500 cells long.
  static Shape stl(const std::filesystem::path& path, double scale = 1, Point translate = {},
                   std::optional<double> cell_size = {});

  /// An image with a voxel for each cell of `geometry`: a TIFF stack, a .npy file, or raw bytes
  /// with x fastest. Inside are the voxels that equal `value` or, without one, are not zero. The
  /// file is read as needed, so it must not change meanwhile.
  static Shape voxels(const std::filesystem::path& path, const Geometry& geometry,
                      std::optional<std::uint8_t> value = {});

  /// The same with several values, or several cells for each voxel. The image must be of integers.
  /// `cartwright/solvers/voxels.hpp` declares the arguments.
  static Shape voxels(const Image& image, const Geometry& geometry, const VoxelSpec& spec);

  /// All that is not in `shape`. On a grid that is the outside of its periodic images too.
  static Shape outside(const Shape& shape);

  /// What is in any of `shapes`. On a grid, each has the periodic images that it would have alone.
  static Shape union_of(const std::vector<Shape>& shapes);

  /// What is in all of them.
  static Shape intersection_of(const std::vector<Shape>& shapes);

  /// Whether `point` is inside.
  [[nodiscard]] bool contains(Point point) const;

 private:
  friend class GridShape;

  explicit Shape(std::shared_ptr<const detail::Region> region) : region_(std::move(region)) {}

  std::shared_ptr<const detail::Region> region_;
};

}  // namespace cartwright
