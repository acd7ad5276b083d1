#include <cartwright/images/image.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/images/npy_header.hpp>
#include <cartwright/text.hpp>

#include "elements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace cartwright {
namespace {

enum class ImageFormat { tiff, npy, unknown };

ImageFormat format_of(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  const std::string start = first_bytes(path, npy_signature.size());
  if (start == npy_signature) return ImageFormat::npy;
  for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(signature)) return ImageFormat::tiff;
  }
  std::error_code error;
  if (std::filesystem::is_directory(path, error) || detail::has_tiff_ending(path))
    return ImageFormat::tiff;
  const std::string ending = lowercase(path.extension().string());
  return ending == ".npy" || ending == ".npz" ? ImageFormat::npy : ImageFormat::unknown;
}

template <class Value>
void read_box(const detail::ImageSource& source, Voxel begin, Voxel end, std::span<Value> values) {
  const detail::ImageLayout& layout = source.layout();
  bool is_inside = true;
  std::array<std::size_t, 3> counts{};
  for (int axis = 0; axis < 3 && is_inside; ++axis) {
    is_inside = begin[axis] >= 0 && begin[axis] <= end[axis] && end[axis] <= layout.extents[axis];
    if (is_inside) counts[axis] = end[axis] - begin[axis];
  }
  if (!is_inside || counts[0] * counts[1] * counts[2] != values.size()) {
    throw Error(
        fmt::format("the box from ({}) to ({}) must lie in the {} voxels of '{}', and have "
                    "one for each of the {} values",
                    fmt::join(begin, ", "), fmt::join(end, ", "), format_extents(layout.extents),
                    layout.path.string(), values.size()));
  }
  if (values.empty()) return;
  source.for_each_run(begin, end, [&](Voxel first, const detail::StoredRun& run) {
    const std::size_t row = (first[2] - begin[2]) * counts[1] + (first[1] - begin[1]);
    convert(layout, run, &values[row * counts[0] + (first[0] - begin[0])]);
  });
}

}  // namespace

Image Image::open(const std::filesystem::path& path) {
  const ImageFormat format = format_of(path);
  if (format == ImageFormat::unknown) {
    const MappedFile readable(path, "image");  // else that is the cause
    detail::refuse_file(
        path,
        "it does not say how large it is; give a TIFF file, a folder of those, or a .npy file");
  }
  return Image(format == ImageFormat::npy ? detail::open_npy(path) : detail::open_tiff(path));
}

Image Image::raw(const std::filesystem::path& path, const std::vector<int>& extents,
                 ElementType type, std::endian byte_order) {
  const int least_bits = type.kind == ElementType::Kind::floating ? 16 : 8;
  if (type.bits < least_bits || type.bits > 64 ||
      !std::has_single_bit(static_cast<unsigned>(type.bits)))
    throw InputError(fmt::format("a raw image cannot be of {}", type.name()));
  if (extents.empty() || extents.size() > 3 || std::ranges::min(extents) < 1 ||
      std::ranges::max(extents) > detail::most_voxels_per_axis) {
    throw InputError(fmt::format("an image has 1 to 3 axes with 1 to {} voxels each, not [{}]",
                                 detail::most_voxels_per_axis, fmt::join(extents, ", ")));
  }
  detail::ImageLayout layout{.path = path,
                             .dimension = static_cast<int>(extents.size()),
                             .type = type,
                             .is_swapped = byte_order != std::endian::native};
  std::ranges::copy(extents, layout.extents.begin());
  double needed = type.bits / 8.0;
  for (const int extent : extents) needed *= extent;
  const std::size_t size = MappedFile(path, "image").bytes().size();
  if (static_cast<double>(size) != needed) {
    detail::refuse_file(path, fmt::format("it has {} bytes, but {} voxels of {} need {:.0f}", size,
                                          format_extents(extents), type.name(), needed));
  }
  return Image(detail::open_flat(layout, 0));
}

bool Image::has_header(const std::filesystem::path& path) {
  return format_of(path) != ImageFormat::unknown;
}

const std::filesystem::path& Image::path() const { return source_->layout().path; }
int Image::dimension() const { return source_->layout().dimension; }
Voxel Image::extents() const { return source_->layout().extents; }
ElementType Image::type() const { return source_->layout().type; }

void Image::read(Voxel begin, Voxel end, std::span<double> values) const {
  read_box(*source_, begin, end, values);
}

void Image::read(Voxel begin, Voxel end, std::span<std::int64_t> values) const {
  require_integers();
  read_box(*source_, begin, end, values);
}

void Image::require_integers() const {
  if (type().kind != ElementType::Kind::floating) return;
  throw InputError(
      fmt::format("'{}' holds floats ({}), and it takes integers to tell materials apart; convert "
                  "it first, as NumPy's (array > threshold).astype(\"uint8\") does",
                  path().string(), type().name()));
}

}  // namespace cartwright
