#pragma once

#include <cartwright/solvers/voxels.hpp>

#include <atomic>
#include <mutex>

namespace cartwright::detail {

/// A bit for each voxel of an image, which is set if it has one of some values. The bits are made
/// a patch of a slice at a time, when one is first asked for, so a rank holds only those of its
/// own part. From then on threads read them without a lock.
class VoxelMask {
 public:
  /// Without `values`, all but 0 count.
  VoxelMask(Image image, std::vector<ValueRange> values);

  /// The bits of a row from `voxel` to the end of its word, the first one lowest.
  [[nodiscard]] std::uint64_t bits_from(Cell voxel) const {
    const auto x = static_cast<unsigned>(voxel.x);
    const auto y = static_cast<unsigned>(voxel.y);
    const std::size_t index =
        (voxel.z * patches_along_y_ + y / patch_rows) * patches_along_x_ + x / patch_columns;
    const std::uint64_t* words = patches_[index].load(std::memory_order_acquire);
    if (words == nullptr) [[unlikely]]
      words = make_patch(index, voxel);
    return words[y % patch_rows * words_per_row + x % patch_columns / word_bits] >> x % word_bits;
  }

  [[nodiscard]] bool is_set(Cell voxel) const { return (bits_from(voxel) & 1U) != 0; }

  /// Whether all bits of a box in the image equal `bit`.
  [[nodiscard]] bool are_all(const Box& voxels, bool bit) const;

  static constexpr int word_bits = 64;

 private:
  static constexpr int patch_columns = 256;
  static constexpr int patch_rows = 64;
  static constexpr std::size_t words_per_row = patch_columns / word_bits;

  const std::uint64_t* make_patch(std::size_t index, Cell voxel) const;
  [[nodiscard]] bool counts(std::int64_t value) const;

  Image image_;
  std::vector<ValueRange> values_;  // both `from` and `to` ascend
  std::size_t patches_along_x_;
  std::size_t patches_along_y_;
  mutable std::vector<std::atomic<const std::uint64_t*>> patches_;

  mutable std::mutex mutex_;  // guards the rest
  mutable std::vector<std::vector<std::uint64_t>> made_;
};

}  // namespace cartwright::detail
