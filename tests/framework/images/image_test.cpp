#include <cartwright/images/image.hpp>

#include "framework/io/files.hpp"
#include "support/errors.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <cmath>
#include <cstring>
#include <future>

namespace cartwright::testing {
namespace {

/// How to write a TIFF file whose voxels are numbered.
struct Stack {
  Voxel extents{37, 21, 3};
  int bits = 8;
  int format = SAMPLEFORMAT_UINT;
  int compression = COMPRESSION_NONE;
  int tile = 0;  // or strips
  const char* mode = "w";
  std::string description = {};
  bool has_thumbnails = false;

  [[nodiscard]] std::int64_t at(int x, int y, int z) const {
    const std::uint64_t mixed = (1 + x + 1009ULL * y + 1000003ULL * z) * 0x9e3779b97f4a7c15U;
    if (format == SAMPLEFORMAT_INT) return static_cast<std::int64_t>(mixed) >> (64 - bits);
    return static_cast<std::int64_t>(mixed >> (64 - std::min(bits, 63)));
  }

  [[nodiscard]] std::vector<char> chunk(Voxel first, int width, int height) const {
    const int row_bytes = (width * bits + 7) / 8;
    std::vector<char> bytes(static_cast<std::size_t>(row_bytes) * height);
    for (int i = 0; i < width * height; ++i) {
      const std::int64_t value = at(first[0] + i % width, first[1] + i / width, first[2]);
      const int start = 8 * row_bytes * (i / width) + bits * (i % width);
      if (bits % 8 == 0) std::memcpy(&bytes[start / 8], &value, bits / 8);
      for (int bit = 0; bit < bits && bits % 8 != 0; ++bit) {
        char& byte = bytes[(start + bit) / 8];
        byte = static_cast<char>(byte | (value >> (bits - 1 - bit) & 1) << (7 - (start + bit) % 8));
      }
    }
    return bytes;
  }

  void write_page(TIFF* file, int z, int kind = 0) const {
    const int width = tile > 0 ? tile : extents[0];
    const int height = tile > 0 ? tile : 4;
    for (const auto& [tag, value] :
         {std::pair{TIFFTAG_SUBFILETYPE, kind},
          {TIFFTAG_IMAGEWIDTH, extents[0]},
          {TIFFTAG_IMAGELENGTH, extents[1]},
          {TIFFTAG_BITSPERSAMPLE, bits},
          {TIFFTAG_SAMPLEFORMAT, format},
          {TIFFTAG_COMPRESSION, compression},
          {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
          {tile > 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height}})
      TIFFSetField(file, tag, value);
    if (tile > 0) TIFFSetField(file, TIFFTAG_TILEWIDTH, width);
    if (z == 0 && !description.empty())
      TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    const auto write = tile > 0 ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    for (int y = 0, index = 0; y < extents[1]; y += height) {
      for (int x = 0; x < extents[0]; x += width) {
        auto bytes = chunk({x, y, z}, width, tile > 0 ? tile : std::min(height, extents[1] - y));
        write(file, index++, bytes.data(), std::ssize(bytes));
      }
    }
    TIFFWriteDirectory(file);
  }

  void write(const std::filesystem::path& path, int first = 0) const {
    TIFF* file = TIFFOpen(path.c_str(), mode);
    for (int z = first; z < first + extents[2]; ++z) {
      if (has_thumbnails) Stack{.extents = {5, 5, 1}}.write_page(file, 0, FILETYPE_REDUCEDIMAGE);
      write_page(file, z);
    }
    TIFFClose(file);
  }

  [[nodiscard]] bool equals(const Image& image, Voxel begin, Voxel end) const {
    std::vector<std::int64_t> expected;
    for (int z = begin[2]; z < end[2]; ++z) {
      for (int y = begin[1]; y < end[1]; ++y) {
        for (int x = begin[0]; x < end[0]; ++x) expected.push_back(at(x, y, z));
      }
    }
    std::vector<std::int64_t> values(expected.size());
    image.read(begin, end, values);
    return values == expected;
  }

  [[nodiscard]] bool equals(const Image& image) const {
    return image.extents() == extents && equals(image, {17, 3, 1}, {34, 18, 2}) &&
           equals(image, {}, extents);
  }
};

class Images : public ::testing::Test {
 protected:
  Images() : folder(new_folder()), path(folder / "image") {}
  ~Images() override { std::filesystem::remove_all(folder); }

  static std::filesystem::path new_folder() {
    std::string name = std::filesystem::temp_directory_path() / "cartwright-XXXXXX";
    return mkdtemp(name.data());
  }

  void save(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }

  void save_npy(std::string_view type, std::string_view shape, const std::string& bytes) const {
    const std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", type, shape);
    save(fmt::format("\x93NUMPY\1{}{}{}{:100}{}", '\0', char{100}, '\0', text, bytes));
  }

  [[nodiscard]] std::vector<double> all_values() const {
    const Image image = Image::open(path);
    const auto [x, y, z] = image.extents();
    std::vector<double> values(static_cast<std::size_t>(x) * y * z);
    image.read({}, image.extents(), values);
    return values;
  }

  [[nodiscard]] auto reading() const {
    return [this] { std::ignore = all_values(); };
  }

  std::filesystem::path folder;
  std::filesystem::path path;
};

TEST_F(Images, IntegersOfAnyWidthInAnyLayout) {
  for (const int bits : {1, 2, 4, 8, 12, 16, 24, 32, 64}) {
    for (const char* mode : {"wl", "wb", "w8l", "w8b"}) {
      for (const int tile : {0, 16}) {
        const int format = mode[1] == '8' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
        const Stack stack{.bits = bits, .format = format, .tile = tile, .mode = mode};
        stack.write(path);
        EXPECT_TRUE(stack.equals(Image::open(path))) << bits << mode << tile;
      }
    }
  }
}

TEST_F(Images, CompressedAndWithThumbnails) {
  for (const int compression :
       {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS, COMPRESSION_CCITTFAX4}) {
    const Stack stack{.bits = compression == COMPRESSION_CCITTFAX4 ? 1 : 16,
                      .compression = compression,
                      .has_thumbnails = true};
    stack.write(path);
    EXPECT_TRUE(stack.equals(Image::open(path))) << compression;
  }
}

TEST_F(Images, SlicesComeInTheOrderOfTheirNumbers) {
  EXPECT_THAT([&] { Image::open(folder); }, is_refused("without slices"));
  const Stack slice{.extents = {37, 21, 1}};
  int z = 0;
  for (const char* name : {"s1.tif", "S4.TIF", "s007.tiff", "s10.tif", "s13.tif"})
    slice.write(folder / name, z++);
  for (const char* stray : {"Thumbs.db", "._s1.tif", "notes.txt"})
    std::ofstream(folder / stray) << 1;
  EXPECT_TRUE((Stack{.extents = {37, 21, 5}}.equals(Image::open(folder))));
  EXPECT_EQ(Image::open(folder / "s1.tif").dimension(), 2);

  for (const auto& [extra, fault] : {std::pair{"s19.tif", "do not rise evenly"},
                                     std::pair{"MAX_s.tif", "named in another way"}}) {
    slice.write(folder / extra, 0);
    EXPECT_THAT([&] { Image::open(folder); }, is_refused(extra, fault));
    std::filesystem::remove(folder / extra);
  }

  std::filesystem::remove(folder / "S4.TIF");
  Stack{.extents = {37, 21, 1}, .bits = 16}.write(folder / "s4.tif");
  EXPECT_THAT(
      [&] { Image::open(folder); },
      is_refused("s1.tif has 37x21 voxels of uint8, but s4.tif has 37x21 voxels of uint16"));
  Stack{}.write(folder / "s4.tif");
  EXPECT_THAT([&] { Image::open(folder); }, is_refused("s4.tif", "it has 3 pages"));
}

TEST_F(Images, ChannelsAreNotTakenForSlices) {
  Stack{.extents = {9, 9, 6}, .description = "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\n"}.write(
      path);
  EXPECT_THAT(reading(), is_refused("mix 2 channels"));
  Stack{.description = "ImageJ=1.54\nimages=3\nchannels=3\nmode=composite\n"}.write(path);
  EXPECT_THAT(reading(), is_refused("mix 3 channels"));
}

TEST_F(Images, APageMayKeepTheDescriptionOfItsStack) {
  Stack{.extents = {2, 2, 1}, .description = "ImageJ=1.54\nimages=6\nslices=6\n"}.write(path);
  EXPECT_EQ(Image::open(path).extents(), (Voxel{2, 2, 1}));
}

TEST_F(Images, ATiffThatIsCutShortAnywhereIsRefusedInSilence) {
  for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW}) {
    Stack{.extents = {9, 9, 2}, .compression = compression}.write(path);
    ::testing::internal::CaptureStderr();
    for (auto size = std::filesystem::file_size(path); --size > 3;) {
      std::filesystem::resize_file(path, size);
      EXPECT_THAT(reading(), is_refused("cut short")) << size;
    }
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  }
}

TEST_F(Images, AHeaderThatClaimsTooMuchIsRefusedAtOnce) {
  for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE}) {
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH}) {
      Stack{.extents = {9, 9, 1}, .compression = compression}.write(path);
      TIFF* file = TIFFOpen(path.c_str(), "r+");
      TIFFSetField(file, tag, 1'000'000'000);
      TIFFRewriteDirectory(file);
      TIFFClose(file);
      EXPECT_THAT([&] { Image::open(path); }, is_refused("cut short")) << compression << tag;
    }
  }
  save_npy("<u2", "1000000, 1000000, 1000000", "ab");
  EXPECT_THAT([&] { Image::open(path); }, is_refused("cut short", "2 EB"));
}

TEST_F(Images, DamagedVoxelsAreRefused) {
  Stack{.compression = COMPRESSION_ADOBE_DEFLATE}.write(path);
  save(content_of(path).replace(8, 4, "flaw"));
  EXPECT_THAT(reading(), is_refused("its voxels are damaged"));
}

TEST_F(Images, ThreadsShareAnImageThatIsLargerThanTheCache) {
  const Stack stack{.extents = {512, 512, 20}, .bits = 64, .tile = 256};
  stack.write(path);
  const Image image = Image::open(path);
  const auto reads_right = [&](int stride) {
    bool is_right = true;
    for (int i = 0; i < 60; ++i) {
      const int z = i * stride % 20;
      is_right = is_right && stack.equals(image, {250, 250, z}, {260, 260, z + 1});
    }
    return is_right;
  };
  std::future<bool> other = std::async(std::launch::async, reads_right, 7);
  EXPECT_TRUE(reads_right(1));
  EXPECT_TRUE(other.get());
}

TEST_F(Images, FloatsAreReadAsSuchOnly) {
  using namespace std::string_literals;
  save_npy(">f2", "4,", "\x3c\x00\xc1\x00\x00\x01\x7c\x00"s);
  EXPECT_THAT(all_values(), ElementsAre(1, -2.5, std::ldexp(1, -24), HUGE_VAL));
  save_npy("<f4", "1, 1, 1, 1, 1", "\x00\x00\x20\xc0"s);
  EXPECT_THAT(all_values(), ElementsAre(-2.5));
  std::vector<std::int64_t> one(1);
  EXPECT_THAT([&] { Image::open(path).read({}, {1, 1, 1}, one); }, is_refused("floats (float32)"));
}

TEST_F(Images, OnlyArraysOfOneToThreeAxesAreImages) {
  for (const char* shape : {"", "0, 3", "2, 2, 2, 3"}) {
    save_npy("|u1", shape, std::string(24, 'x'));
    EXPECT_THAT(reading(), is_refused(fmt::format("the shape ({})", shape)));
  }
  save_npy("<c8", "1,", "12345678");
  EXPECT_THAT(reading(), is_refused("complex"));
}

TEST_F(Images, RawNumbers) {
  save("\1\2\3\4\xff\xff\xff\xfe");
  EXPECT_THAT(reading(), is_refused("does not say how large"));
  std::vector<std::int64_t> values(2);
  const ElementType int16{ElementType::Kind::signed_integer, 16};
  Image::raw(path, {2, 2}, int16, std::endian::big).read({1, 0, 0}, {2, 2, 1}, values);
  EXPECT_THAT(values, ElementsAre(0x304, -2));
  values.resize(1);
  const Image huge = Image::raw(path, {1}, {.bits = 64});
  huge.read({}, {1, 1, 1}, values);
  EXPECT_THAT(values, ElementsAre(INT64_MAX));
  EXPECT_THAT([&] { huge.read({1, 0, 0}, {2, 1, 1}, values); }, fails_with<Error>("must lie in"));
  EXPECT_THAT([&] { Image::raw(path, {3}, int16); }, is_refused("8 bytes", "need 6"));
}

}  // namespace
}  // namespace cartwright::testing
