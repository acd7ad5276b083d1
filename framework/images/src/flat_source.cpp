#include <cartwright/images/npy_header.hpp>

#include "source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace cartwright::detail {
namespace {

class FlatSource final : public ImageSource {
 public:
  FlatSource(const ImageLayout& layout, std::uint64_t offset, bool is_x_slowest)
      : ImageSource(layout), file_(layout.path, "image"), offset_(offset) {
    const auto [x, y, z] = layout.extents;
    check_not_cut_short(layout.path, layout.type.bits / 8.0 * x * y * z, offset,
                        file_.bytes().size());
    std::size_t stride = 1;
    for (int step = 0; step < 3; ++step) {
      const int axis = is_x_slowest ? 2 - step : step;
      strides_[axis] = stride;
      stride *= layout.extents[axis];
    }
  }

  void for_each_run(Voxel begin, Voxel end, const Visit& visit) const override {
    for (int z = begin[2]; z < end[2]; ++z) {
      for (int y = begin[1]; y < end[1]; ++y) {
        const std::size_t first = begin[0] * strides_[0] + y * strides_[1] + z * strides_[2];
        visit({begin[0], y, z},
              {file_.bytes().data() + offset_, first, strides_[0], end[0] - begin[0]});
      }
    }
  }

 private:
  MappedFile file_;
  std::uint64_t offset_;
  std::array<std::size_t, 3> strides_{};
};

/// Along x, y and z. Tools for machine learning add axes of length 1 at either end.
std::vector<std::uint64_t> extents_of(const NpyHeader& header, const std::filesystem::path& path) {
  std::vector<std::uint64_t> extents(header.shape.rbegin(), header.shape.rend());
  while (extents.size() > 3 && extents.front() == 1) extents.erase(extents.begin());
  while (extents.size() > 3 && extents.back() == 1) extents.pop_back();
  const auto is_odd = [](std::uint64_t count) { return count < 1 || count > most_voxels_per_axis; };
  if (extents.empty() || extents.size() > 3 || std::ranges::any_of(extents, is_odd)) {
    refuse_file(path, fmt::format("its array has the shape ({}); an image has 1 to 3 axes, as in "
                                  "(nz, ny, nx), with 1 to {} voxels along each",
                                  fmt::join(header.shape, ", "), most_voxels_per_axis));
  }
  return extents;
}

}  // namespace

SharedSource open_flat(const ImageLayout& layout, std::uint64_t offset, bool is_x_slowest) {
  return std::make_shared<FlatSource>(layout, offset, is_x_slowest);
}

SharedSource open_npy(const std::filesystem::path& path) {
  const MappedFile file(path, "image");
  const NpyHeader header = parse_npy_header(file.bytes(), file.bytes().size(), path);
  if (header.kind == 'c' || header.bytes > 8) {
    refuse_file(path, fmt::format("it holds {} numbers; save integers, or floats of up to 64 bits",
                                  header.kind == 'c' ? "complex" : "long double"));
  }
  using enum ElementType::Kind;
  const std::vector<std::uint64_t> extents = extents_of(header, path);
  ImageLayout layout{.path = path, .dimension = static_cast<int>(extents.size())};
  for (int axis = 0; axis < layout.dimension; ++axis)
    layout.extents[axis] = static_cast<int>(extents[axis]);
  layout.type.bits = 8 * header.bytes;
  if (header.kind == 'f') layout.type.kind = floating;
  if (header.kind == 'i') layout.type.kind = signed_integer;
  layout.is_swapped = header.is_big_endian != (std::endian::native == std::endian::big);
  return open_flat(layout, header.length, header.is_fortran);
}

}  // namespace cartwright::detail
