#include "voxels/image_fit.hpp"

#include <cartwright/error.hpp>
#include <cartwright/images/mapped_file.hpp>
#include <cartwright/solvers/space.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cartwright {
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

std::vector<int> cell_counts(const Geometry& geometry) {
  const Cell cells = cells_of(geometry).end;
  std::vector<int> counts{cells.x, cells.y, cells.z};
  counts.resize(geometry.dimension);
  return counts;
}

std::vector<int> voxel_counts(const Geometry& geometry, int refine) {
  std::vector<int> counts = cell_counts(geometry);
  if (refine < 1 || std::ranges::any_of(counts, [&](int count) { return count % refine != 0; })) {
    throw InputError(fmt::format("a refine of {} does not divide {} cells into whole voxels",
                                 refine, format_extents(counts)));
  }
  for (int& count : counts) count /= refine;
  return counts;
}

std::string domain_in_words(const Geometry& geometry, int refine) {
  return fmt::format("{} cells{}", format_extents(cell_counts(geometry)),
                     refine == 1 ? "" : fmt::format(" with a refine of {}", refine));
}

/// What to change for an image of these counts.
std::string what_would_fit(const std::vector<int>& voxels, const Geometry& geometry, int refine) {
  const auto refined = [&](std::int64_t factor) {
    std::vector<std::int64_t> counts(voxels.begin(), voxels.end());
    for (std::int64_t& count : counts) count *= factor;
    return counts;
  };
  const std::vector<int> cells = cell_counts(geometry);
  const int other = cells.front() / voxels.front();
  return fmt::format(
      "{}GridSpec::cells of [{}] would fit",
      std::ranges::equal(refined(other), cells) ? fmt::format("a refine of {} or ", other) : "",
      fmt::join(refined(refine), ", "));
}

void check_raw_size(const std::filesystem::path& path, const Geometry& geometry, int refine,
                    ElementType type) {
  const std::vector<int> counts = voxel_counts(geometry, refine);
  const std::size_t size = MappedFile(path, "voxel file").bytes().size();
  const double each = type.bits / 8.0;
  const double found = static_cast<double>(size) / each;
  const double needed = product(counts);
  if (found == needed) return;
  std::string advice = "give raw numbers without a header, a TIFF stack or a .npy file";
  const double width = static_cast<double>(size) / needed;
  if (Image::has_header(path)) {
    advice = "it has a header, so state no type or byte order";
  } else if (width == 1 || width == 2 || width == 4 || width == 8) {
    // Other counts would fit as well, and scramble such a file.
    advice = fmt::format(
        "its values most likely have {} {} each, so state their type, such as uint{}, unless the "
        "image has other counts than GridSpec::cells",
        width, width == 1 ? "byte" : "bytes", 8 * width);
  } else if (const auto fitting = counts_that_fit(counts, found)) {
    advice = fmt::format("{}, or {}", what_would_fit(*fitting, geometry, refine), advice);
  }
  throw InputError(fmt::format("{}: it has {} bytes, but {} need {:.0f}, {} {}; {}", path.string(),
                               size, domain_in_words(geometry, refine), needed * each,
                               each == 1 ? "one" : fmt::to_string(each),
                               refine == 1 ? "each" : "for each voxel", advice));
}

}  // namespace

void detail::check_fit(const Image& image, const Geometry& geometry, int refine) {
  const Voxel extents = image.extents();
  const Cell cells = cells_of(geometry).end;
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t factor = axis < geometry.dimension ? refine : 1;
    fits = fits && extents[axis] * factor == cells[axis];
  }
  if (fits) return;
  const std::vector<int> voxels(extents.begin(), extents.begin() + image.dimension());
  const bool is_reversed =
      std::ranges::equal(std::vector(voxels.rbegin(), voxels.rend()), cell_counts(geometry), {},
                         [&](std::int64_t count) { return count * refine; });
  throw InputError(
      fmt::format("{}: it has {} voxels, but the domain has {}; {}{}", image.path().string(),
                  format_extents(voxels), domain_in_words(geometry, refine),
                  what_would_fit(voxels, geometry, std::max(refine, 1)),
                  is_reversed ? ". NumPy lists the axes the other way round, with x last" : ""));
}

Image open_voxels(const std::filesystem::path& path, const Geometry& geometry, int refine,
                  std::optional<RawFormat> raw) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error) || (!raw && Image::has_header(path)))
    return Image::open(path);
  const auto [type, byte_order] = raw.value_or(RawFormat{});
  check_raw_size(path, geometry, refine, type);
  return Image::raw(path, voxel_counts(geometry, refine), type, byte_order);
}

}  // namespace cartwright
