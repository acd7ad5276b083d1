#pragma once

#include "hdf5_file.hpp"

namespace cartwright::detail {

/// What HDF5 would write to a file. HDF5 is not thread-safe and its parallel form calls MPI, so it
/// only says where everything goes, and plain writes put it there later.
struct Hdf5Outline {
  struct Record {
    std::int64_t offset;
    std::vector<std::byte> bytes;
  };

  std::int64_t size = 0;        ///< of the file
  std::vector<Record> records;  ///< in the order of writing; a later one may cover an earlier

  /// A write from this address stands for values that come later. Only its offset is noted.
  const void* placeholder = nullptr;
  std::vector<std::int64_t> placeholder_offsets;
};

/// Makes the file access properties lead into `outline`. Both must outlive the file. Returns
/// HDF5's status.
herr_t lead_into_outline(hid_t access, Hdf5Outline& outline);

}  // namespace cartwright::detail
