#include <cartwright/text.hpp>

#include "tiff_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

namespace cartwright::detail {
namespace {

/// Decodes the chunks that are asked for, and keeps the latest.
class TiffSource final : public ImageSource {
 public:
  /// There is one file for all pages, or one for each.
  TiffSource(ImageLayout layout, std::vector<std::filesystem::path> files,
             std::vector<TiffPage> pages)
      : ImageSource(std::move(layout)), files_(std::move(files)), pages_(std::move(pages)) {}

  void for_each_run(Voxel begin, Voxel end, const Visit& visit) const override {
    for (int z = begin[2]; z < end[2]; ++z) {
      const TiffPage& page = pages_[z];
      const auto [width, height] = page.chunk;
      for (int top = begin[1] / height * height; top < end[1]; top += height) {
        for (int left = begin[0] / width * width; left < end[0]; left += width) {
          const Chunk chunk = chunk_at({z, top / height * page.chunks_along(0) + left / width});
          const int x = std::max(left, begin[0]);
          const int count = std::min(left + width, end[0]) - x;
          for (int y = std::max(top, begin[1]); y < std::min(top + height, end[1]); ++y) {
            const char* row = chunk->data() + (y - top) * page.row_bytes();
            visit({x, y, z}, {row, static_cast<std::size_t>(x - left), 1, count});
          }
        }
      }
    }
  }

 private:
  using Chunk = std::shared_ptr<const std::vector<char>>;
  using Place = std::pair<int, std::size_t>;  // the page, and the index in it

  /// It holds a row of chunks of any usual image, as readers go through an image row by row.
  static constexpr std::size_t most_cached_bytes = 32 << 20;
  static constexpr std::size_t bytes_per_entry = 200;

  [[nodiscard]] Chunk chunk_at(Place place) const {
    const std::scoped_lock lock(mutex_);
    if (const auto found = cached_.find(place); found != cached_.end()) return found->second;
    const std::filesystem::path& path = files_[files_.size() > 1 ? place.first : 0];
    if (!file_ || file_->path() != path) file_.emplace(path);
    Chunk chunk =
        std::make_shared<std::vector<char>>(file_->decode(pages_[place.first], place.second));
    cached_bytes_ += chunk->size() + bytes_per_entry;
    for (; cached_bytes_ > most_cached_bytes && !by_age_.empty(); by_age_.pop_front())
      cached_bytes_ -= cached_.extract(by_age_.front()).mapped()->size() + bytes_per_entry;
    by_age_.push_back(place);
    return cached_[place] = std::move(chunk);
  }

  std::vector<std::filesystem::path> files_;
  std::vector<TiffPage> pages_;

  mutable std::mutex mutex_;  // guards the rest
  mutable std::optional<TiffFile> file_;
  mutable std::map<Place, Chunk> cached_;
  mutable std::deque<Place> by_age_;
  mutable std::size_t cached_bytes_ = 0;
};

TiffPage only_page_of(const std::filesystem::path& slice) {
  const std::vector<TiffPage> pages = TiffFile(slice).pages();
  if (pages.size() == 1) return pages.front();
  refuse_file(slice, fmt::format("it has {} pages, and a slice in a folder has one; give this file "
                                 "in place of the folder, or move it out",
                                 pages.size()));
}

/// `files` has the file of each page, if they come from a folder.
ImageLayout layout_of(const std::filesystem::path& path, const std::vector<TiffPage>& pages,
                      const std::vector<std::filesystem::path>& files = {}) {
  const auto describe = [&](std::size_t z) {
    return fmt::format("{} has {} voxels of {}",
                       files.empty() ? fmt::format("page {}", z + 1) : files[z].filename().string(),
                       format_extents(pages[z].extents), pages[z].type.name());
  };
  const TiffPage& first = pages.front();
  for (std::size_t z = 1; z < pages.size(); ++z) {
    if (pages[z].extents == first.extents && pages[z].type == first.type) continue;
    refuse_file(path, fmt::format("{}, but {}; all slices must have the same size and type",
                                  describe(0), describe(z)));
  }
  return {path,
          pages.size() > 1 ? 3 : 2,
          {first.extents[0], first.extents[1], static_cast<int>(pages.size())},
          first.type};
}

}  // namespace

SharedSource open_tiff(const std::filesystem::path& path) {
  if (std::error_code error; std::filesystem::is_directory(path, error)) {
    const std::vector<std::filesystem::path> files = Image::slices_in(path);
    if (files.empty())
      refuse_file(path, "it is a folder without slices; their names must end in .tif or .tiff");
    std::vector<TiffPage> pages(files.size());
    std::ranges::transform(files, pages.begin(), only_page_of);
    return std::make_shared<TiffSource>(layout_of(path, pages, files), files, pages);
  }
  TiffFile file(path);
  const std::vector<TiffPage> pages = file.pages();
  ImageLayout layout = layout_of(path, pages);
  const std::optional<FlatStack> stack = file.flat_stack(pages);
  if (!stack) return std::make_shared<TiffSource>(layout, std::vector{path}, pages);
  layout.dimension = 3;
  layout.extents[2] = stack->slices;
  layout.is_swapped = stack->is_swapped;
  return open_flat(layout, stack->offset);
}

}  // namespace cartwright::detail
