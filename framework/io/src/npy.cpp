// NumPy's format: a line of Python that describes the array, and then its bytes. HDF5 reads those
// as a dataset that is stored outside, and so selects and converts them as it does for its own
// files.

#include <cartwright/io/arrays.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "array_transfer.hpp"
#include "file_parts.hpp"
#include "whole_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <regex>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;
using detail::ScalarType;

constexpr std::string_view npy_signature = "\x93NUMPY";
constexpr std::size_t most_header_bytes = 4096;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct NpyHeader {
  char order;
  char kind;
  int bytes;
  bool is_fortran;
  std::vector<hsize_t> shape;
  std::size_t length;  // of the header itself
};

NpyHeader parse_npy_header(const Hdf5File& file, const std::string& start) {
  if (start.starts_with("PK"))
    file.refuse("it is an archive, as numpy.savez writes; unpack it, or use numpy.save");
  if (start.size() < 12 || !start.starts_with(npy_signature)) file.refuse("it is no .npy file");
  const std::size_t text_at = start[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = text_at - 1; i >= 8; --i)
    length = length << 8U | static_cast<unsigned char>(start[i]);
  const std::string text = start.substr(text_at, length);
  const auto find = [&](const char* pattern) {
    std::smatch found;
    if (std::regex_search(text, found, std::regex(pattern))) return found;
    file.refuse(
        "its header describes no array of numbers; records, texts and objects cannot be read");
  };
  const std::smatch type = find(R"(descr['"]\s*:\s*['"]([<>|=])([biufc])(\d\d?)['"])");
  NpyHeader header{type.str(1)[0],
                   type.str(2)[0],
                   std::stoi(type.str(3)),
                   find(R"(fortran_order['"]\s*:\s*(True|False))").str(1) == "True",
                   {},
                   text_at + length};
  const std::string extents =
      find(R"(shape['"]\s*:\s*\(((\s*\d{1,18}L?\s*(,|(?=\)))){0,32})\s*\))").str(1);
  const std::regex number(R"(\d+)");
  for (std::sregex_iterator next(extents.begin(), extents.end(), number), end; next != end; ++next)
    header.shape.push_back(std::stoull(next->str()));
  return header;
}

Hdf5Id stored_type(const Hdf5File& file, const NpyHeader& header) {
  const bool is_complex = header.kind == 'c';
  const bool is_floating = is_complex || header.kind == 'f';
  const int bytes = is_complex ? header.bytes / 2 : header.bytes;
  if (!std::has_single_bit(static_cast<unsigned>(bytes)) || bytes < (is_floating ? 2 : 1) ||
      bytes > static_cast<int>(is_floating ? sizeof(long double) : 8))
    file.refuse(fmt::format("its numbers have the unknown type {}{}", header.kind, header.bytes));
  const bool is_half = is_floating && bytes == 2;
  const ScalarType::Kind kind = is_floating          ? ScalarType::Kind::floating
                                : header.kind == 'i' ? ScalarType::Kind::signed_integer
                                                     : ScalarType::Kind::unsigned_integer;
  const Hdf5Id part = file.checked(H5Tcopy(detail::hdf5_type({kind, is_half ? 4 : bytes, false})));
  if (is_half) {
    file.check(H5Tset_fields(part, 15, 10, 5, 0, 10));
    file.check(H5Tset_size(part, 2));
    file.check(H5Tset_ebias(part, 15));
  }
  if (header.order == '<' || header.order == '>')
    file.check(H5Tset_order(part, header.order == '<' ? H5T_ORDER_LE : H5T_ORDER_BE));
  return detail::array_type(file, part, is_complex);
}

std::string npy_header_for(const FieldSource& field) {
  const ScalarType type = field.state().type;
  const char kind = type.is_bool                                    ? 'b'
                    : type.is_complex                               ? 'c'
                    : type.kind == ScalarType::Kind::floating       ? 'f'
                    : type.kind == ScalarType::Kind::signed_integer ? 'i'
                                                                    : 'u';
  // A multiple of 64 bytes in all, with room for any shape.
  constexpr char length = 118;
  const std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},)}}",
                  type.bytes == 1 ? '|' : native_order, kind, type.bytes,
                  fmt::join(detail::array_shape(field), ", "));
  return fmt::format("{}\1{}{}{}{:{}}\n", npy_signature, '\0', length, '\0', text, length - 1);
}

}  // namespace

void read_npy(const std::filesystem::path& path, const AnyField& field,
              const std::string& indices) {
  const Communicator& comm = field.grid().comm();
  const Hdf5File file(comm, path);
  std::string start = comm.rank() == 0 ? first_bytes(path, most_header_bytes) : "";
  comm.bcast(start);
  NpyHeader header = parse_npy_header(file, start);
  const Hdf5Id type = stored_type(file, header);
  double needed = header.bytes;
  for (const hsize_t extent : header.shape) needed *= static_cast<double>(extent);
  comm.fail_together([&] {
    const double present =
        static_cast<double>(std::filesystem::file_size(path)) - static_cast<double>(header.length);
    if (present >= needed) return;
    file.refuse(fmt::format("it is cut short: its array needs {}, and {} are there",
                            format_bytes(needed), format_bytes(std::max(present, 0.0))));
  });
  if (header.is_fortran) std::ranges::reverse(header.shape);
  const Hdf5Id outside = file.checked(H5Pcreate(H5P_DATASET_CREATE));
  file.check(H5Pset_external(outside, std::filesystem::absolute(path).c_str(),
                             static_cast<off_t>(header.length), H5F_UNLIMITED));
  file.check(H5Pset_fill_time(outside, H5D_FILL_TIME_NEVER));
  const Hdf5Id dataset = file.checked(H5Dcreate2(file.id(), "array", type, file.space(header.shape),
                                                 H5P_DEFAULT, outside, H5P_DEFAULT));
  detail::read_array(file, dataset, "its array", field, indices, header.is_fortran);
}

void write_npy(const std::filesystem::path& path, const FieldSource& field) {
  const Communicator& comm = field.grid().comm();
  const std::string header = npy_header_for(field);
  const auto offset_of = [&](std::int64_t cell) {
    return std::ssize(header) + cell * detail::cell_bytes_of(field);
  };
  const detail::PartialFile file(comm, path);
  file.reserve(static_cast<double>(offset_of(field.domain().size())));
  detail::PartWriter writer(path);
  detail::in_stretches(field, [&](const Box& box, std::span<const std::byte> values) {
    comm.fail_together(
        [&] { writer.write(values, offset_of(index_in(field.domain(), box.begin))); });
  });
  comm.fail_together([&] {
    if (comm.rank() == 0) writer.write(std::as_bytes(std::span(header)), 0);
    writer.finish();
  });
  file.put_in_place();
}

}  // namespace cartwright
