#include "voxels/voxel_mask.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {

VoxelMask::VoxelMask(Image image, std::vector<ValueRange> values)
    : image_(std::move(image)),
      values_(std::move(values)),
      patches_along_x_((image_.extents()[0] - 1) / patch_columns + 1),
      patches_along_y_((image_.extents()[1] - 1) / patch_rows + 1),
      patches_(patches_along_x_ * patches_along_y_ * image_.extents()[2]) {
  image_.require_integers();
  if (values_.empty()) values_ = {{INT64_MIN, -1}, {1, INT64_MAX}};
  std::ranges::sort(values_, {}, &ValueRange::from);
  std::int64_t reach = INT64_MIN;
  for (ValueRange& range : values_) {
    if (range.from > range.to) {
      throw InputError(fmt::format("the values from {} to {} are none; give the lower one first",
                                   range.from, range.to),
                       "values");
    }
    range.to = reach = std::max(reach, range.to);
  }
}

bool VoxelMask::counts(std::int64_t value) const {
  const auto range = std::ranges::lower_bound(values_, value, {}, &ValueRange::to);
  return range != values_.end() && range->from <= value;
}

const std::uint64_t* VoxelMask::make_patch(std::size_t index, Cell voxel) const {
  const Voxel begin{voxel.x / patch_columns * patch_columns, voxel.y / patch_rows * patch_rows,
                    voxel.z};
  const int columns = std::min(patch_columns, image_.extents()[0] - begin[0]);
  const int rows = std::min(patch_rows, image_.extents()[1] - begin[1]);
  std::vector<std::int64_t> values(static_cast<std::size_t>(columns) * rows);
  image_.read(begin, {begin[0] + columns, begin[1] + rows, begin[2] + 1}, values);

  std::vector<std::uint64_t> words(words_per_row * rows);
  std::int64_t last = values.front();  // most voxels are like the one before
  bool bit = counts(last);
  auto value = values.begin();
  for (int y = 0; y < rows; ++y) {
    for (int first = 0; first < columns; first += word_bits) {
      std::uint64_t word = 0;
      for (int x = 0; x < std::min(word_bits, columns - first); ++x, ++value) {
        if (*value != last) bit = counts(*value);
        last = *value;
        word |= static_cast<std::uint64_t>(bit) << x;
      }
      words[y * words_per_row + first / word_bits] = word;
    }
  }
  const std::scoped_lock lock(mutex_);
  if (patches_[index] == nullptr) patches_[index] = made_.emplace_back(std::move(words)).data();
  return patches_[index];
}

bool VoxelMask::are_all(const Box& voxels, bool bit) const {
  const std::uint64_t alike = bit ? UINT64_MAX : 0;
  for (int x = voxels.begin.x; x < voxels.end.x;) {
    const int count = std::min(word_bits - x % word_bits, voxels.end.x - x);
    for (int z = voxels.begin.z; z < voxels.end.z; ++z) {
      for (int y = voxels.begin.y; y < voxels.end.y; ++y) {
        if ((bits_from({x, y, z}) ^ alike) << (word_bits - count) != 0) return false;
      }
    }
    x += count;
  }
  return true;
}

}  // namespace cartwright::detail
