#pragma once

#include <cartwright/io/hdf5.hpp>

namespace cartwright::detail {

/// What a snapshot holds, as far as a series lists it.
struct SnapshotContents {
  struct Entry {
    std::string name;
    ScalarType type;
    int components;
  };

  Moment moment;
  Box domain;
  std::vector<Entry> fields;
  bool is_ours = true;  ///< and not another program's VTKHDF
  int stride = 1;
};

/// Collective.
SnapshotContents read_contents(const Communicator& comm, const std::filesystem::path& path);

}  // namespace cartwright::detail
