#pragma once

#include "source.hpp"

#include <tiffio.h>

#include <optional>

namespace cartwright::detail {

/// One slice of an image. It is stored in chunks, which are strips or tiles.
struct TiffPage {
  std::uint64_t directory = 0;  // its place in the file
  std::array<int, 2> extents{};
  std::array<int, 2> chunk{};
  ElementType type;
  bool is_tiled = false;

  [[nodiscard]] std::size_t chunks_along(int axis) const {
    return (extents[axis] - 1) / chunk[axis] + 1;
  }

  /// Of a chunk. Each row begins a new byte.
  [[nodiscard]] std::size_t row_bytes() const {
    return (static_cast<std::size_t>(chunk[0]) * type.bits + 7) / 8;
  }

  /// Tiles are filled up, and the last strip is not.
  [[nodiscard]] std::size_t rows_in(std::size_t index) const {
    return is_tiled ? chunk[1] : std::min<std::size_t>(chunk[1], extents[1] - index * chunk[1]);
  }
};

/// Slices that follow the only page of a file without headers of their own.
struct FlatStack {
  int slices;
  std::uint64_t offset;
  bool is_swapped;
};

/// A file in the hands of libtiff, whose errors become InputErrors and whose warnings are dropped.
class TiffFile {
 public:
  explicit TiffFile(std::filesystem::path path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() = default;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// At least one, without thumbnails and masks. All of their chunks lie in the file. Call it
  /// first.
  std::vector<TiffPage> pages();

  /// What the file's description says about further slices. Refuses several channels or times.
  std::optional<FlatStack> flat_stack(const std::vector<TiffPage>& pages);

  /// The numbers of a chunk, in this machine's order of bytes.
  std::vector<char> decode(const TiffPage& page, std::size_t index);

 private:
  [[noreturn]] void refuse_as_damaged(const std::string& what) const;
  void turn_to(const TiffPage& page);
  [[nodiscard]] TiffPage present_page() const;
  [[nodiscard]] ElementType present_type() const;
  void check_chunks(const TiffPage& page, std::size_t number) const;

  template <class T>
  [[nodiscard]] T tag(std::uint32_t name, T absent = {}) const {
    TIFFGetField(tiff_.get(), name, &absent);
    return absent;
  }

  std::filesystem::path path_;
  std::uint64_t size_;
  std::string error_;  // libtiff's first since it was cleared
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace cartwright::detail
