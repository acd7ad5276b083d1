#include "tiff_file.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstdio>

namespace cartwright::detail {
namespace {

/// Both handlers return 1, which keeps libtiff from printing.
int keep_error(TIFF* /*file*/, void* first, const char* /*module*/, const char* format,
               va_list arguments) {
  std::array<char, 300> text{};
  auto& error = *static_cast<std::string*>(first);
  if (error.empty() && std::vsnprintf(text.data(), text.size(), format, arguments) > 0)
    error = text.data();
  return 1;
}

int drop_warning(TIFF* /*file*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                 va_list /*arguments*/) {
  return 1;
}

/// How many bytes a stored one can stand for.
double greatest_ratio(std::uint16_t compression) {
  if (compression == COMPRESSION_NONE) return 1;
  if (compression == COMPRESSION_PACKBITS) return 64;
  if (compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE) return 1032;
  return compression == COMPRESSION_LZW ? 4096 : 1e5;
}

/// The count that follows `key` in a file's description, or 1.
std::int64_t count_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return 1;
  text.remove_prefix(at + key.size());
  return parse_integer(text.substr(0, text.find_first_not_of("0123456789"))).value_or(1);
}

/// By the descriptions of ImageJ, of OME, and of tifffile if it leaves out the later headers.
std::int64_t slices_described(std::string_view text, const std::filesystem::path& path) {
  const std::int64_t channels =
      std::max(count_after(text, "\nchannels="), count_after(text, " SizeC=\""));
  const std::int64_t times =
      std::max(count_after(text, "\nframes="), count_after(text, " SizeT=\""));
  const std::int64_t depth =
      std::max(count_after(text, "\nslices="), count_after(text, " SizeZ=\""));
  // Programs that do not know what the third axis of an array means call it any of these.
  const bool is_color = text.find("\nmode=co") != std::string_view::npos;  // or composite
  if (depth > 1 ? channels > 1 || times > 1 : channels > 1 && (times > 1 || is_color)) {
    refuse_file(path, fmt::format("its pages mix {}; save one channel at one time",
                                  channels > 1 ? fmt::format("{} channels", channels)
                                               : fmt::format("{} times", times)));
  }
  if (text.find("\"truncated\": true") != std::string_view::npos)
    return count_after(text, "\"shape\": [");
  return text.starts_with("ImageJ=") ? count_after(text, "\nimages=") : 1;
}

}  // namespace

TiffFile::TiffFile(std::filesystem::path path)
    : path_(std::move(path)), size_(MappedFile(path_, "image").bytes().size()) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), drop_warning, nullptr);
  // Whatever a header claims, no table of a sound file is larger than this.
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(8 * size_) + (64 << 20));
  // Not mapped, and with long plain strips cut into short ones.
  tiff_.reset(TIFFOpenExt(path_.c_str(), "rmC", options.get()));
  if (!tiff_) refuse_as_damaged("it is no TIFF file, or one that is cut short");
}

void TiffFile::refuse_as_damaged(const std::string& what) const {
  std::string_view detail = error_;
  if (const std::string name = path_.string() + ": "; detail.starts_with(name))
    detail.remove_prefix(name.size());
  refuse_file(path_, fmt::format("{}{}; save or copy it again", what,
                                 detail.empty() ? "" : fmt::format(" ({})", trim(detail))));
}

std::vector<TiffPage> TiffFile::pages() {
  std::vector<TiffPage> pages;
  for (;;) {
    error_.clear();
    if ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages.push_back(present_page());
      check_chunks(pages.back(), pages.size());
    }
    if (TIFFLastDirectory(tiff_.get()) != 0) break;
    if (TIFFReadDirectory(tiff_.get()) == 0)
      refuse_as_damaged(fmt::format("it is cut short or damaged after page {}", pages.size()));
  }
  if (pages.empty()) refuse_file(path_, "it holds only thumbnails or masks; save the full image");
  return pages;
}

ElementType TiffFile::present_type() const {
  const int channels = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  if (channels != 1) {
    refuse_file(path_, fmt::format("it is in color, with {} channels; save it in grayscale or with "
                                   "a palette, so that each voxel is one number",
                                   channels));
  }
  const int format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  ElementType type{.bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)};
  if (format == SAMPLEFORMAT_INT) type.kind = ElementType::Kind::signed_integer;
  if (format == SAMPLEFORMAT_IEEEFP) type.kind = ElementType::Kind::floating;
  const bool is_odd_float =
      format == SAMPLEFORMAT_IEEEFP &&
      (type.bits < 16 || !std::has_single_bit(static_cast<unsigned>(type.bits)));
  if (format > SAMPLEFORMAT_VOID || type.bits < 1 || type.bits > 64 || is_odd_float) {
    refuse_file(path_, fmt::format("its numbers are {}; save integers of up to 64 bits",
                                   format > SAMPLEFORMAT_VOID ? "complex" : type.name()));
  }
  return type;
}

TiffPage TiffFile::present_page() const {
  if (tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    refuse_file(path_, "one of its pages is a whole volume; save it with a page for each slice");
  const auto count = [&](std::uint32_t voxels) {
    if (voxels >= 1 && voxels <= most_voxels_per_axis) return static_cast<int>(voxels);
    refuse_as_damaged(fmt::format("its header claims {} voxels along an axis", voxels));
  };
  const auto width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const bool is_tiled = TIFFIsTiled(tiff_.get()) != 0;
  return {TIFFCurrentDirOffset(tiff_.get()),
          {count(width), count(height)},
          {count(is_tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : width),
           count(is_tiled ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                          : std::min(height, tag(TIFFTAG_ROWSPERSTRIP, height)))},
          present_type(),
          is_tiled};
}

void TiffFile::check_chunks(const TiffPage& page, std::size_t number) const {
  const auto compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    refuse_file(path_, fmt::format("it has compression number {}, which this libtiff lacks; save "
                                   "it with LZW, Deflate or none",
                                   compression));
  }
  for (std::size_t index = 0; index < page.chunks_along(0) * page.chunks_along(1); ++index) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff_.get(), index);
    const std::uint64_t stored = TIFFGetStrileByteCount(tiff_.get(), index);
    const double needed =
        static_cast<double>(page.row_bytes()) * static_cast<double>(page.rows_in(index));
    if (offset > 0 && offset <= size_ && stored <= size_ - offset &&
        needed <= greatest_ratio(compression) * static_cast<double>(stored))
      continue;
    refuse_as_damaged(fmt::format("it is cut short: its {} do not hold the {} voxels of page {}",
                                  format_bytes(static_cast<double>(size_)),
                                  format_extents(page.extents), number));
  }
}

void TiffFile::turn_to(const TiffPage& page) {
  error_.clear();
  if (TIFFCurrentDirOffset(tiff_.get()) != page.directory &&
      TIFFSetSubDirectory(tiff_.get(), page.directory) == 0)
    refuse_as_damaged("it has changed since it was opened");
  error_.clear();
}

std::optional<FlatStack> TiffFile::flat_stack(const std::vector<TiffPage>& pages) {
  turn_to(pages.front());
  const std::int64_t slices =
      slices_described(tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""), path_);
  const TiffPage& page = pages.front();
  const std::uint64_t offset = TIFFGetStrileOffset(tiff_.get(), 0);
  // Otherwise a tool has copied the description along with some of the pages.
  const bool is_flat =
      pages.size() == 1 && page.directory < offset && !page.is_tiled && page.type.bits >= 8 &&
      std::has_single_bit(static_cast<unsigned>(page.type.bits)) &&
      tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;
  if (slices < 2 || !is_flat) return std::nullopt;
  return FlatStack{static_cast<int>(std::min<std::int64_t>(slices, most_voxels_per_axis)), offset,
                   TIFFIsByteSwapped(tiff_.get()) != 0};
}

std::vector<char> TiffFile::decode(const TiffPage& page, std::size_t index) {
  turn_to(page);
  std::vector<char> bytes(page.row_bytes() * page.rows_in(index));
  const auto read = page.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  if (read(tiff_.get(), index, bytes.data(), std::ssize(bytes)) != std::ssize(bytes) ||
      !error_.empty())
    refuse_as_damaged("its voxels are damaged");
  return bytes;
}

}  // namespace cartwright::detail
