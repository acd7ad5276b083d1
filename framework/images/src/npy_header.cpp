// After the signature, the version and a length comes a line of Python, such as
// {'descr': '<u2', 'fortran_order': False, 'shape': (4, 3), }

#include <cartwright/images/npy_header.hpp>

#include <cartwright/text.hpp>

#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace cartwright {
namespace {

/// What follows a key and its colon, or nothing.
std::string_view after_key(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos || at + key.size() == text.size()) return {};
  const std::string_view rest = trim(text.substr(at + key.size() + 1));
  return rest.starts_with(':') ? trim(rest.substr(1)) : std::string_view();
}

/// What stands between `open`, with which `text` must begin, and the next `close`.
std::optional<std::string_view> enclosed(std::string_view text, char open, char close) {
  const std::size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == std::string_view::npos) return std::nullopt;
  return text.substr(1, end - 1);
}

bool read_type(std::string_view text, NpyHeader& header) {
  const char quote = text.starts_with('"') ? '"' : '\'';
  const std::string_view type = enclosed(text, quote, quote).value_or("");
  if (type.size() < 3 || type.size() > 4 || type.find_first_of("<>|=") != 0 ||
      type.find_first_of("biufc") != 1)
    return false;
  header.is_big_endian =
      type[0] == '>' || (type[0] != '<' && std::endian::native == std::endian::big);
  header.kind = type[1];
  header.bytes = static_cast<int>(parse_integer(type.substr(2)).value_or(0));
  return header.bytes > 0;
}

bool is_known_type(const NpyHeader& header) {
  const auto is_among = [&](std::initializer_list<std::size_t> sizes) {
    return std::ranges::count(sizes, static_cast<std::size_t>(header.bytes)) > 0;
  };
  if (header.kind == 'f') return is_among({2, 4, 8, sizeof(long double)});
  if (header.kind == 'c') return is_among({4, 8, 16, 2 * sizeof(long double)});
  return header.kind == 'b' ? header.bytes == 1 : is_among({1, 2, 4, 8});
}

bool read_shape(std::string_view text, NpyHeader& header) {
  constexpr std::size_t most_axes = 32;
  const std::optional<std::string_view> tuple = enclosed(text, '(', ')');
  if (!tuple) return false;
  std::vector<std::string_view> extents = split(*tuple, ',');
  if (!extents.empty() && extents.back().empty()) extents.pop_back();
  for (std::string_view extent : extents) {
    if (extent.ends_with('L')) extent.remove_suffix(1);  // from Python 2
    const std::int64_t count = parse_integer(extent).value_or(-1);
    if (count < 0) return false;
    header.shape.push_back(count);
  }
  return extents.size() <= most_axes;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start, std::uint64_t file_size,
                           const std::filesystem::path& path) {
  using detail::refuse_file;
  if (start.starts_with("PK"))
    refuse_file(path, "it is an archive, as numpy.savez writes; unpack it, or use numpy.save");
  if (start.size() < 12 || !start.starts_with(npy_signature))
    refuse_file(path, "it is no .npy file; write it with numpy.save");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3)
    refuse_file(path, fmt::format("its format has version {}, and 1 to 3 can be read", version));
  const std::size_t text_at = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = text_at - 1; i >= 8; --i)
    length = length << 8U | static_cast<unsigned char>(start[i]);
  NpyHeader header;
  header.length = text_at + length;
  if (header.length > file_size)
    refuse_file(path, "it is cut short within its header; save or copy it again");

  constexpr std::size_t longest_text = 4096;  // the rest is padding
  const std::string_view text = start.substr(text_at, std::min(length, longest_text));
  const std::string_view order = after_key(text, "fortran_order");
  header.is_fortran = order.starts_with("True");
  if (!read_type(after_key(text, "descr"), header) ||
      !read_shape(after_key(text, "shape"), header) ||
      !(header.is_fortran || order.starts_with("False"))) {
    refuse_file(
        path,
        "its header describes no array of numbers; records, texts and objects cannot be read");
  }
  if (!is_known_type(header)) {
    refuse_file(path,
                fmt::format("its numbers have the unknown type {}{}", header.kind, header.bytes));
  }
  constexpr double beyond_any_file = 1e30;  // and far from infinity
  double needed = header.bytes;
  for (const std::uint64_t extent : header.shape)
    needed = std::min(needed * static_cast<double>(extent), beyond_any_file);
  detail::check_not_cut_short(path, needed, header.length, file_size);
  return header;
}

}  // namespace cartwright
