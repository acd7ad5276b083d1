#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace cartwright {

/// The first bytes of every .npy file.
inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// What a file in NumPy's format says about its array.
struct NpyHeader {
  char kind = 'u';                   ///< NumPy's letter: b, i, u, f or c
  int bytes = 1;                     ///< of one number
  bool is_big_endian = false;        ///< the order of those
  bool is_fortran = false;           ///< whether the first index runs fastest
  std::vector<std::uint64_t> shape;  ///< as NumPy shows it
  std::uint64_t length = 0;          ///< of the header itself, after which the numbers begin
};

/// Reads the header, of version 1 to 3, from the `start` of a file of `file_size` bytes. Throws an
/// InputError that names `path` unless it describes an array of numbers that the file holds in
/// full.
NpyHeader parse_npy_header(std::string_view start, std::uint64_t file_size,
                           const std::filesystem::path& path);

}  // namespace cartwright
