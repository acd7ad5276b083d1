// NumPy's format: a line of Python that describes the array, and then its bytes. HDF5 reads those
// as a dataset that is stored outside, and so selects and converts them as it does for its own
// files.

#include <cartwright/io/arrays.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/images/npy_header.hpp>

#include "array_transfer.hpp"
#include "file_parts.hpp"
#include "whole_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;
using detail::ScalarType;

constexpr std::size_t most_header_bytes = 4096;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

Hdf5Id stored_type(const Hdf5File& file, const NpyHeader& header) {
  const bool is_complex = header.kind == 'c';
  const bool is_floating = is_complex || header.kind == 'f';
  const int bytes = is_complex ? header.bytes / 2 : header.bytes;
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
  file.check(H5Tset_order(part, header.is_big_endian ? H5T_ORDER_BE : H5T_ORDER_LE));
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
  NpyHeader header;
  comm.fail_together(
      [&] { header = parse_npy_header(start, std::filesystem::file_size(path), path); });
  const Hdf5Id type = stored_type(file, header);
  std::vector<hsize_t> shape(header.shape.begin(), header.shape.end());
  if (header.is_fortran) std::ranges::reverse(shape);
  const Hdf5Id outside = file.checked(H5Pcreate(H5P_DATASET_CREATE));
  file.check(H5Pset_external(outside, std::filesystem::absolute(path).c_str(),
                             static_cast<off_t>(header.length), H5F_UNLIMITED));
  file.check(H5Pset_fill_time(outside, H5D_FILL_TIME_NEVER));
  const Hdf5Id dataset = file.checked(
      H5Dcreate2(file.id(), "array", type, file.space(shape), H5P_DEFAULT, outside, H5P_DEFAULT));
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
