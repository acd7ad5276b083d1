#pragma once

#include "state/state.hpp"

#include <atomic>
#include <cstdint>
#include <span>

namespace cartwright::detail {

class NodeWindows;

/// Where a block of shared memory lies among those of the rank that allocated it.
struct SharedPlace {
  static constexpr std::int64_t nowhere = -1;

  std::int64_t window = nowhere;
  std::size_t offset = 0;
};

/// Memory that those ranks of a group share that run on this rank's node.
class NodeMemory {
 public:
  static constexpr std::size_t line_bytes = 64;

  /// How every block begins. It is used again when both its ranks have counted themselves out.
  struct alignas(line_bytes) Lease {
    std::atomic<int> users{2};
  };

  /// Collective over the group.
  static NodeMemory& of(RankGroup& group);
  explicit NodeMemory(MPI_Comm comm);

  [[nodiscard]] int ranks() const { return static_cast<int>(ranks_.size()); }
  [[nodiscard]] bool is_shared_with(int rank) const;

  /// One block of each size, leases included; those for which there is no room lie nowhere.
  /// Collective over the group.
  std::vector<SharedPlace> allocate(std::span<const std::size_t> sizes);

  [[nodiscard]] std::byte* address(int owner, SharedPlace place) const;

 private:
  NodeWindows* windows_ = nullptr;
  std::vector<int> ranks_;  // in the group, by rank on the node
};

}  // namespace cartwright::detail
