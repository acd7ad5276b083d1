#include <cartwright/grid/sweep.hpp>
#include <cartwright/io/arrays.hpp>
#include <cartwright/io/checkpoint.hpp>
#include <cartwright/io/hdf5.hpp>
#include <cartwright/io/picture.hpp>

#include "framework/io/files.hpp"
#include "framework/serial_field.hpp"

#include <fmt/ranges.h>
#include <png.h>

namespace cartwright::testing {
namespace {

using Complex = Kokkos::complex<double>;

struct Numbered {
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 2> operator()(Cell c) const {
    return {c.x + 100.0 * c.y, -(c.x + 100.0 * c.y)};
  }
};

struct NumberedComplex {
  KOKKOS_INLINE_FUNCTION Complex operator()(Cell c) const { return {1.0 * c.x, 1.0 * c.y}; }
};

class Arrays : public ::testing::Test {
 protected:
  /// A .npy file by the format's description.
  template <class T>
  void save(const std::string& type, bool is_fortran, const std::vector<int>& shape,
            const std::vector<T>& values) const {
    const std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                    is_fortran ? "True" : "False", fmt::join(shape, ", "));
    world().barrier();
    if (world().rank() == 0) {
      std::ofstream(npy, std::ios::binary)
          << std::string("\x93NUMPY\1\0", 8) << static_cast<char>(text.size()) << '\0' << text
          << std::string_view(reinterpret_cast<const char*>(values.data()),
                              values.size() * sizeof(T));
    }
    world().barrier();
  }

  template <class T>
  static void expect_same(const Field<T>& a, const Field<T>& b) {
    for (int i = 0; i < a.components(); ++i)
      EXPECT_TRUE(gather(a, a.domain(i), i) == gather(b, b.domain(i), i)) << name_of(a.at());
  }

  const ScratchFolder folder;
  const std::filesystem::path npy = folder / "a.npy";
  const std::filesystem::path hdf = folder / "a.h5";
  const Grid grid = grid_of({16, 9});
};

TEST_F(Arrays, ComeBackFromBothFormatsWithOneToThreeAxes) {
  for (const std::vector<int>& cells : {std::vector{23}, {9, 11}, {8, 1, 9}, {5, 8, 7}}) {
    const Grid shaped = grid_of(cells);
    for (const int components : {1, 3}) {
      const Field<float> field = patterned<float>("u", shaped, components);
      write_npy(npy, field);
      write_dataset(hdf, fmt::format("/with {}/u", components), field);
      const Field<float> copy = field.like("copy");
      read_npy(npy, copy);
      expect_same(field, copy);
    }
    for (const int components : {1, 3}) {
      const Field<float> copy("copy", shaped, {.components = components});
      read_dataset(hdf, fmt::format("with {}/u", components), copy);
      EXPECT_TRUE(SerialField<float>(shaped, components).equals(copy));
    }
  }
}

TEST_F(Arrays, TheIndicesAndTheMemoryMayHaveAnyOrder) {
  std::vector<std::int16_t> values;  // x slowest, then the component, then y
  for (int x = 0; x < 16; ++x) {
    for (const int sign : {1, -1}) {
      for (int y = 0; y < 9; ++y) values.push_back(static_cast<std::int16_t>(sign * (x + 100 * y)));
    }
  }
  const Field<double> expected("expected", grid, {.components = 2});
  fill(expected, Numbered{});
  for (const bool is_fortran : {false, true}) {
    save("<i2", is_fortran, is_fortran ? std::vector{9, 2, 16} : std::vector{16, 2, 9}, values);
    const Field<double> field = expected.like("field");
    const std::string indices = is_fortran ? "ycx" : "xcy";
    EXPECT_THAT([&] { read_npy(npy, field); }, is_refused("needs (9, 16, 2)", "pass \"" + indices));
    read_npy(npy, field, indices);
    expect_same(field, expected);
  }
}

TEST_F(Arrays, WhatDoesNotSuitIsRefusedAndLeavesTheField) {
  const Field<std::uint8_t> field = patterned<std::uint8_t>("u", grid);
  const auto read = [&] { read_npy(npy, field); };
  EXPECT_THAT(read, is_refused("a.npy", "No such file"));
  std::vector<double> values(144, 7.0);
  for (const double odd : {256.0, -1.0, 0.5, std::nan("")}) {
    values.back() = odd;
    save("<f8", false, {9, 16}, values);
    EXPECT_THAT(read, is_refused("cannot hold")) << odd;
  }
  save("<f8", false, {9, 17}, values);
  EXPECT_THAT(read, is_refused("cut short"));
  save("<c8", false, {9, 16}, values);
  EXPECT_THAT(read, is_refused("holds complex numbers"));
  save("|O", false, {9, 16}, values);
  EXPECT_THAT(read, is_refused("no array of numbers"));
  EXPECT_THAT([&] { write_dataset(npy, "u", field); }, is_refused("no HDF5 file"));
  write_dataset(hdf, "run/u", field);
  EXPECT_THAT([&] { read_hdf5(hdf, field); }, is_refused("no snapshot; read_dataset"));
  EXPECT_THAT([&] { read_npy(hdf, field); }, is_refused("no .npy file"));
  EXPECT_THAT([&] { read_dataset(hdf, "u", field); }, is_refused("no dataset 'u', but: run/u"));
  EXPECT_TRUE(SerialField<std::uint8_t>(grid).equals(field));
  EXPECT_THAT(files_in(folder.path()), ElementsAre("a.h5", "a.npy"));
}

TEST_F(Arrays, StaggeredFieldsComeBackWholeFromAllFilesAndShowTheirMeans) {
  for (const At at : {At::y_faces, At::nodes, At::faces}) {
    const Field<double> field("u", grid,
                              {.components = 2, .ghost_depth = at == At::nodes ? 0 : 1, .at = at});
    fill(field, Numbered{});
    field.set_time(0.1);
    const auto expect_back = [&](const auto& read) {
      const Field<double> copy("u", grid, {.components = 2, .at = at});
      read(copy);
      expect_same(field, copy);
      return copy.time();
    };
    write_npy(npy, field);
    expect_back([&](const AnyField& copy) { read_npy(npy, copy); });
    write_checkpoint(hdf, {field});
    EXPECT_EQ(expect_back([&](const AnyField& copy) { read_checkpoint(hdf, {copy}); }), 0.1);
    const Field<double> other("u", grid, {.components = 2, .at = At::edges});
    EXPECT_THAT([&] { read_checkpoint(hdf, {other}); }, is_refused("and the field at the edges"));
    write_hdf5(hdf, field);
    expect_back([&](const AnyField& copy) { EXPECT_EQ(read_hdf5(hdf, copy).time, 0.1); });
    EXPECT_THAT([&] { read_hdf5(hdf, other); }, is_refused("and the field at the edges"));

    const Field<double> means("u", grid, {.components = 2});
    read_hdf5(hdf, means);
    const double rise = at == At::y_faces ? 50 : at == At::nodes ? 50.5 : 0.5;
    std::vector<double> expected;
    for (const Cell c : cells_of(grid.domain())) expected.push_back(c.x + 100 * c.y + rise);
    EXPECT_EQ(gather(means, grid.domain()), expected);
  }
}

TEST_F(Arrays, ComplexFieldsComeBackFromAllFiles) {
  const Field<Complex> field("psi", grid);
  fill(field, NumberedComplex{});
  const Field<Complex> copy = field.like("psi");
  const auto expect_back = [&] {
    expect_same(field, copy);
    fill(copy, Complex(0));
  };
  write_npy(npy, field);
  EXPECT_THAT(content_of(npy), HasSubstr("'<c16', 'fortran_order': False, 'shape': (9, 16,)"));
  read_npy(npy, copy);
  expect_back();
  write_dataset(hdf, "psi", field);
  read_dataset(hdf, "psi", copy);
  expect_back();
  write_checkpoint(hdf, {field});
  read_checkpoint(hdf, {copy});
  expect_back();
  write_hdf5(hdf, field);
  read_hdf5(hdf, copy);
  expect_back();
}

struct Thirds {
  KOKKOS_INLINE_FUNCTION float operator()(Cell c) const { return c.x < 5 ? 0 : c.x < 11 ? NAN : 1; }
};

TEST_F(Arrays, APictureShowsLowDarkHighLightAndNanGray) {
  const Field<float> field("u", grid, {.at = At::y_faces});
  fill(field, Thirds{});
  write_png(folder / "u.png", field);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, (folder / "u.png").c_str()), 0);
  image.format = PNG_FORMAT_RGB;
  std::vector<std::uint8_t> pixels(std::size_t{3} * image.width * image.height);
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  const auto red_at = [&](std::size_t x) {
    return pixels[3 * (std::size_t{200} * image.width + x)];
  };
  EXPECT_THAT((std::array{red_at(120), red_at(420), red_at(720)}), ElementsAre(12, 150, 252));
  EXPECT_THAT([&] { write_png(folder / "u.png", field, {.component = 1}); },
              is_refused("components 0 to 0"));
  EXPECT_THAT([&] { write_png(folder / "u.png", field, {.normal = 0}); }, is_refused("3-D grid"));
}

}  // namespace
}  // namespace cartwright::testing
