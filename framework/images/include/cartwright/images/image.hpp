#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cartwright {
namespace detail {
class ImageSource;
}

/// Indices or counts of voxels along x, y and z.
using Voxel = std::array<int, 3>;

/// The kind of number that each voxel of an image holds. By default a byte.
struct ElementType {
  /// How its bits are meant.
  enum class Kind { unsigned_integer, signed_integer, floating };

  Kind kind = Kind::unsigned_integer;  ///< a truth value is an unsigned integer
  int bits = 8;                        ///< from 1 to 64

  /// As NumPy calls it, such as "uint16".
  [[nodiscard]] std::string name() const;

  /// Equal in kind and in width.
  bool operator==(const ElementType&) const = default;
};

/// An array of numbers with 1 to 3 axes in a file, of which only the parts that are asked for are
/// read. So the file must not change meanwhile. Indices are those that NumPy shows, in reverse:
/// x is the column, y the row and z the page. Copies share the file. All calls are local, and
/// threads may call at once. A file that does not suit gives an InputError that names it.
class Image {
 public:
  /// A TIFF file, a folder of TIFF slices, or a .npy file.
  static Image open(const std::filesystem::path& path);

  /// A file of numbers of 8, 16, 32 or 64 bits and nothing else, with x fastest.
  /// `extents` has a count for each axis.
  static Image raw(const std::filesystem::path& path, const std::vector<int>& extents,
                   ElementType type = {}, std::endian byte_order = std::endian::little);

  /// Whether `path` is meant for `open` and not for `raw`, by its name or its first bytes.
  static bool has_header(const std::filesystem::path& path);

  /// The TIFF files in a folder, in the order of z: "s2.tif" comes before "s10.tif". Hidden files
  /// and those with other endings are left out.
  static std::vector<std::filesystem::path> slices_in(const std::filesystem::path& folder);

  /// As it was given.
  [[nodiscard]] const std::filesystem::path& path() const;

  /// The number of axes. A TIFF of one page has two.
  [[nodiscard]] int dimension() const;

  /// The voxels along each axis, which are 1 along those that it lacks.
  [[nodiscard]] Voxel extents() const;

  /// What the file stores. A TIFF with a palette gives its indices.
  [[nodiscard]] ElementType type() const;

  /// Sets `values` to those of the box from `begin` up to but without `end`, with x fastest. The
  /// box must lie in the image and have as many voxels as `values`.
  void read(Voxel begin, Voxel end, std::span<double> values) const;

  /// The same for an image of integers. Values from 2^63 on read as 2^63 - 1.
  void read(Voxel begin, Voxel end, std::span<std::int64_t> values) const;

  /// Throws an InputError if the image holds floating-point numbers.
  void require_integers() const;

 private:
  explicit Image(std::shared_ptr<const detail::ImageSource> source) : source_(std::move(source)) {}

  std::shared_ptr<const detail::ImageSource> source_;
};

}  // namespace cartwright
