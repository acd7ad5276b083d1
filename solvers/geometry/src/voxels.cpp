#include <cartwright/error.hpp>
#include <cartwright/images/mapped_file.hpp>
#include <cartwright/solvers/shape.hpp>
#include <cartwright/text.hpp>

#include "region.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace cartwright {
namespace detail {
namespace {

/// As a double, as a typing error can take it beyond all integers.
double product(const std::vector<int>& counts) {
  double result = 1;
  for (const int count : counts) result *= count;
  return result;
}

/// Counts with the product `bytes`: in the same proportions, all alike, or other along the last
/// axis.
std::optional<std::vector<int>> counts_that_fit(const std::vector<int>& counts, double bytes) {
  const double root = 1 / static_cast<double>(counts.size());
  const double ratio = bytes / product(counts);
  const auto whole = [](double count) { return static_cast<int>(std::min(count + 0.5, 2e9)); };
  std::vector<int> scaled = counts;
  for (int& count : scaled) count = whole(count * std::pow(ratio, root));
  const std::vector<int> alike(counts.size(), whole(std::pow(bytes, root)));
  std::vector<int> stacked = counts;
  stacked.back() = whole(counts.back() * ratio);
  for (const std::vector<int>& guess : {scaled, alike, stacked}) {
    if (product(guess) == bytes) return guess;
  }
  return std::nullopt;
}

void check_size(const std::filesystem::path& path, std::size_t size,
                const std::vector<int>& counts) {
  const auto found = static_cast<double>(size);
  const double needed = product(counts);
  if (found == needed) return;
  std::string advice = "give raw bytes without a header";
  if (found == 2 * needed || found == 4 * needed || found == 8 * needed) {
    // Other counts would fit as well, and scramble such a file.
    advice = fmt::format(
        "its values most likely have {} bytes ({} bits) each, so convert them to one byte, as "
        "NumPy's astype(\"uint8\") does, unless the image has other counts than GridSpec::cells",
        found / needed, 8 * found / needed);
  } else if (const auto fitting = counts_that_fit(counts, found)) {
    advice =
        fmt::format("GridSpec::cells of [{}] would fit, or {}", fmt::join(*fitting, ", "), advice);
  }
  throw InputError(fmt::format("{}: it has {} bytes, but {} cells need {:.0f}, one each; {}",
                               path.string(), size, format_extents(counts), needed, advice));
}

class Voxels : public Region {
 public:
  Voxels(const std::filesystem::path& path, const Geometry& geometry,
         std::optional<std::uint8_t> value)
      : Region(domain_of(geometry)),
        file_(path, "voxel file"),
        geometry_(geometry),
        counts_(cells_of(geometry).end),
        value_(value) {
    std::vector<int> counts{counts_.x, counts_.y, counts_.z};
    counts.resize(geometry.dimension);
    check_size(path, file_.bytes().size(), counts);
  }

  [[nodiscard]] bool wraps() const override { return false; }
  [[nodiscard]] bool contains(Point point) const override { return is_set(in_cells(point)); }

  /// Walks through the cells that the segment runs in. One that it only touches does not count.
  [[nodiscard]] std::optional<double> entry(Point from, Point to) const override {
    const Point start = in_cells(from);
    const Point way = in_cells(to) - start;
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
    for_each_face(bounds_of(from, to), [&](int axis, double at) {
      shares.push_back((at - from[axis]) / (to[axis] - from[axis]));
    });
  }

  [[nodiscard]] bool may_cut(const Bounds& box) const override {
    constexpr std::int64_t most_compared = 64;
    const Box voxels = voxels_in(box);
    if (voxels.size() > most_compared) return true;
    const auto is_inside = [&](std::int64_t index) {
      const Cell voxel = voxels.cell(index);
      return is_set({voxel.x + 0.5, voxel.y + 0.5, voxel.z + 0.5});
    };
    for (std::int64_t index = 1; index < voxels.size(); ++index) {
      if (is_inside(index) != is_inside(0)) return true;
    }
    return false;
  }

  void add_surface(const Bounds& box, SurfaceParts& parts) const override {
    for_each_face(box, [&](int axis, double at) { parts.cuts[axis].push_back(at); });
  }

 private:
  /// Those that a box has more than its surface in common with, and one layer beyond the image.
  [[nodiscard]] Box voxels_in(const Bounds& box) const {
    const Point min = in_cells(box.min);
    const Point max = in_cells(box.max);
    Box voxels;
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = [&](double at) {
        return static_cast<int>(std::clamp<double>(at, -1, counts_[axis] + 1));
      };
      voxels.begin[axis] = index(std::floor(min[axis]));
      voxels.end[axis] = std::max(index(std::ceil(max[axis])), voxels.begin[axis] + 1);
    }
    return voxels;
  }

  /// Calls `visit(axis, coordinate)` for the faces between voxels within a box.
  template <class Visit>
  void for_each_face(const Bounds& box, const Visit& visit) const {
    const Box voxels = voxels_in(box);
    for (int axis = 0; axis < geometry_.dimension; ++axis) {
      for (int face = voxels.begin[axis] + 1; face < voxels.end[axis]; ++face)
        visit(axis, geometry_.origin[axis] + face * geometry_.spacing[axis]);
    }
  }

  /// Points this close to a face, in cells, are on it.
  static constexpr double touch = 1e-6;

  [[nodiscard]] Point in_cells(Point point) const {
    Point result;
    for (int axis = 0; axis < geometry_.dimension; ++axis) {
      const double at = (point[axis] - geometry_.origin[axis]) / geometry_.spacing[axis];
      const double face = std::floor(at + 0.5);
      result[axis] = std::abs(at - face) < touch ? face : at;
    }
    return result;
  }

  [[nodiscard]] bool is_set(Point at) const {
    std::size_t index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      if (!(at[axis] >= 0 && at[axis] <= counts_[axis])) return false;
      index = index * counts_[axis] + std::min(static_cast<int>(at[axis]), counts_[axis] - 1);
    }
    const auto byte = static_cast<std::uint8_t>(file_.bytes()[index]);
    return value_ ? byte == *value_ : byte != 0;
  }

  MappedFile file_;
  Geometry geometry_;
  Cell counts_;
  std::optional<std::uint8_t> value_;
};

}  // namespace
}  // namespace detail

Shape Shape::voxels(const std::filesystem::path& path, const Geometry& geometry,
                    std::optional<std::uint8_t> value) {
  return Shape(std::make_shared<detail::Voxels>(path, geometry, value));
}

}  // namespace cartwright
