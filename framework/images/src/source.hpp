#pragma once

#include <cartwright/images/image.hpp>
#include <cartwright/images/mapped_file.hpp>

#include <functional>

namespace cartwright::detail {

/// So that the sum of two indices is still an int.
constexpr int most_voxels_per_axis = 1 << 30;

struct ImageLayout {
  std::filesystem::path path;
  int dimension = 3;
  Voxel extents{1, 1, 1};
  ElementType type = {};
  bool is_swapped = false;  // against this machine's order of bytes
};

/// Voxels that follow each other along x, as they are stored. Places count elements, not bytes.
struct StoredRun {
  const char* bytes;
  std::size_t first;
  std::size_t stride;
  int count;
};

/// What stands behind an Image.
class ImageSource {
 public:
  using Visit = std::function<void(Voxel first, const StoredRun&)>;

  ImageSource(const ImageSource&) = delete;
  ImageSource& operator=(const ImageSource&) = delete;
  virtual ~ImageSource() = default;

  [[nodiscard]] const ImageLayout& layout() const { return layout_; }

  /// The runs that make up a box that is not empty, in any order.
  virtual void for_each_run(Voxel begin, Voxel end, const Visit& visit) const = 0;

 protected:
  explicit ImageSource(ImageLayout layout) : layout_(std::move(layout)) {}

 private:
  ImageLayout layout_;
};

using SharedSource = std::shared_ptr<const ImageSource>;

[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& why);

/// Refuses a file that has fewer than `needed` bytes from `offset` on.
void check_not_cut_short(const std::filesystem::path& path, double needed, std::uint64_t offset,
                         std::uint64_t file_size);

/// Numbers of whole bytes that lie in a file as they would in memory.
SharedSource open_flat(const ImageLayout& layout, std::uint64_t offset, bool is_x_slowest = false);

SharedSource open_npy(const std::filesystem::path& path);

/// A file, or a folder of slices.
SharedSource open_tiff(const std::filesystem::path& path);

bool has_tiff_ending(const std::filesystem::path& path);

}  // namespace cartwright::detail
