#pragma once

#include "hdf5_outline.hpp"
#include "snapshot_plan.hpp"

namespace cartwright::detail {

/// Where everything lies in a snapshot's file.
struct SnapshotLayout {
  Hdf5Outline outline;
  std::vector<std::int64_t> offsets;  ///< of the parts of the first array, then of the next
};

/// `packed_sizes` has the bytes of each part, in the order of the offsets, if they are compressed.
/// Messages name `path`. It touches no file, and gives the same on all ranks. Collective.
SnapshotLayout lay_out(const Communicator& comm, const std::filesystem::path& path,
                       const SnapshotPlan& plan, const std::vector<std::int64_t>& packed_sizes);

/// The `values` of a part of `array` as the filters of a compressed snapshot store them. Any thread
/// may call it.
std::vector<std::byte> packed(const StoredArray& array, std::span<const std::byte> values);

}  // namespace cartwright::detail
