#include "region.hpp"
#include "voxels/image_fit.hpp"
#include "voxels/voxel_mask.hpp"

namespace cartwright {
namespace detail {
namespace {

/// It counts in cells of the domain that it fills, on whose faces those of the voxels lie.
class Voxels final : public Region {
 public:
  Voxels(const Image& image, const Geometry& geometry, const VoxelSpec& spec)
      : Region(domain_of(geometry)),
        mask_(image, spec.values),
        geometry_(geometry),
        cells_(cells_of(geometry)),
        refine_(spec.refine) {
    for (int axis = 0; axis < geometry.dimension; ++axis)
      halves_per_length_[axis] = 2 / geometry.spacing[axis];
  }

  [[nodiscard]] bool wraps() const override { return false; }
  [[nodiscard]] bool contains(Point point) const override { return is_set(in_cells(point)); }

  [[nodiscard]] bool follows_cells(const Geometry& geometry) const override {
    return geometry.origin == geometry_.origin && geometry.spacing == geometry_.spacing;
  }

  void cover(const Row& row, std::span<Coverage> inside) const override {
    const Box cells = row.cells(inside.size());
    if (row.shift != Point{} || !follows_cells(row.geometry) ||
        intersection(cells, cells_) != cells)
      return Region::cover(row, inside);
    Cell voxel = voxel_of(row.first);
    std::uint64_t bits = mask_.bits_from(voxel);
    int left = refine_ - row.first.x % refine_;  // of the voxel's cells
    for (Coverage& each : inside) {
      if (left == 0) {
        left = refine_;
        bits = ++voxel.x % VoxelMask::word_bits == 0 ? mask_.bits_from(voxel) : bits >> 1U;
      }
      each = coverage_if((bits & 1U) != 0);
      --left;
    }
  }

  /// Walks through the cells that the segment runs in. One that it only touches does not count.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override {
    const Point start = in_cells(from);
    const Point way = in_cells(to) - start;
    if (is_in_one_cell(start, way))
      return is_set(start + 0.5 * way) ? std::optional(0.0) : std::nullopt;
    for (double share = 0; share < 1 - touch;) {
      double next = 1;
      for (int axis = 0; axis < 3; ++axis) {
        if (way[axis] == 0) continue;
        const double at = start[axis] + share * way[axis];
        const double face = way[axis] > 0 ? std::floor(at + touch) + 1 : std::ceil(at - touch) - 1;
        next = std::min(next, (face - start[axis]) / way[axis]);
      }
      if (is_set(start + (share + next) / 2 * way)) return share;
      share = next;
    }
    return std::nullopt;
  }

  void add_crossings(Point from, Point to, std::vector<double>& shares) const override {
    const Point start = in_cells(from);
    const Point way = in_cells(to) - start;
    for_each_face(bounds_of(from, to),
                  [&](int axis, int face) { shares.push_back((face - start[axis]) / way[axis]); });
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const override {
    constexpr std::int64_t most_compared = 1 << 15;  // a larger box may be another rank's
    const Box met = cells_met(box);
    if (met.size() > most_compared) return true;
    const Box cells = intersection(met, cells_);
    if (met.size() == 1 || cells.empty()) return false;
    const Cell last = voxel_of({cells.end.x - 1, cells.end.y - 1, cells.end.z - 1});
    const Box voxels{voxel_of(cells.begin), {last.x + 1, last.y + 1, last.z + 1}};
    return !mask_.are_all(voxels, cells == met && mask_.is_set(last));
  }

  void add_surface(const Bounds& box, SurfaceParts& parts) const override {
    for_each_face(box, [&](int axis, int face) {
      parts.cuts[axis].push_back(geometry_.origin[axis] + face * geometry_.spacing[axis]);
    });
  }

 private:
  /// Those that a box has more than its surface in common with, and one layer beyond the image.
  [[nodiscard]] Box cells_met(const Bounds& box) const {
    const Point min = in_cells(box.min);
    const Point max = in_cells(box.max);
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = [&](double at) {
        return static_cast<int>(std::clamp<double>(at, -1, cells_.end[axis] + 1));
      };
      cells.begin[axis] = index(std::floor(min[axis]));
      cells.end[axis] = std::max(index(std::ceil(max[axis])), cells.begin[axis] + 1);
    }
    return cells;
  }

  /// Calls `visit(axis, face)` for the faces between voxels within a box.
  template <class Visit>
  void for_each_face(const Bounds& box, const Visit& visit) const {
    const Box cells = cells_met(box);
    for (int axis = 0; axis < geometry_.dimension; ++axis) {
      for (int face = cells.begin[axis] + 1; face < cells.end[axis]; ++face) {
        if (face % refine_ == 0) visit(axis, face);
      }
    }
  }

  /// Points this close to a face or a center, in cells, are on it. So a wall lies exactly half way
  /// between two centers, however their coordinates were rounded.
  static constexpr double touch = 1e-6;

  [[nodiscard]] Point in_cells(Point point) const {
    Point result;
    for (int axis = 0; axis < geometry_.dimension; ++axis) {
      const double halves = (point[axis] - geometry_.origin[axis]) * halves_per_length_[axis];
      const double whole = std::floor(halves + 0.5);
      result[axis] = (std::abs(halves - whole) < 2 * touch ? whole : halves) / 2;
    }
    return result;
  }

  /// As each half of a link between two cells is.
  static bool is_in_one_cell(Point start, Point way) {
    bool stays = true;
    for (int axis = 0; axis < 3; ++axis) {
      const double middle = start[axis] + 0.5 * way[axis];
      stays &= std::abs(middle - std::floor(middle) - 0.5) + 0.5 * std::abs(way[axis]) <= 0.5;
    }
    return stays;
  }

  [[nodiscard]] Cell voxel_of(Cell cell) const {
    return refine_ == 1 ? cell : Cell{cell.x / refine_, cell.y / refine_, cell.z / refine_};
  }

  [[nodiscard]] bool is_set(Point at) const {
    Cell cell;
    for (int axis = 0; axis < 3; ++axis) {
      if (!(at[axis] >= 0 && at[axis] <= cells_.end[axis])) return false;
      cell[axis] = std::min(static_cast<int>(at[axis]), cells_.end[axis] - 1);
    }
    return mask_.is_set(voxel_of(cell));
  }

  VoxelMask mask_;
  Geometry geometry_;
  Box cells_;
  int refine_;
  Point halves_per_length_;
};

}  // namespace
}  // namespace detail

Shape Shape::voxels(const Image& image, const Geometry& geometry, const VoxelSpec& spec) {
  detail::check_fit(image, geometry, spec.refine);
  return Shape(std::make_shared<detail::Voxels>(image, geometry, spec));
}

Shape Shape::voxels(const std::filesystem::path& path, const Geometry& geometry,
                    std::optional<std::uint8_t> value) {
  VoxelSpec spec;
  if (value) spec.values.push_back({*value});
  return voxels(open_voxels(path, geometry), geometry, spec);
}

}  // namespace cartwright
