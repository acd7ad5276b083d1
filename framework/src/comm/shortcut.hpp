#pragma once

#include "comm/data/mpi_types.hpp"
#include "comm/run/operation.hpp"
#include "comm/state.hpp"

namespace cartwright::detail {

// Blocking calls that are plainly right, and MPI's to run, go straight there. The general way would
// add a tenth to a short message's time.

inline bool goes_to_mpi_as_it_is(const CommState& comm, std::size_t bytes) {
  return !comm.links && !comm.options.checks && !comm.options.all_on_device &&
         bytes <= most_counted_bytes && !Operation::any_has_duties();
}

inline bool goes_to_mpi_as_it_is(const CommState& comm, const DataRef& data) {
  return data.in_wire_order && goes_to_mpi_as_it_is(comm, data.bytes);
}

inline bool is_plain_collective(const CommState& comm, std::size_t bytes, Root root) {
  return comm.group->leaves_all_to_mpi && !comm.group->may_serve &&
         comm.options.algorithm == Algorithm::automatic && bytes > 0 &&
         goes_to_mpi_as_it_is(comm, bytes) && root.group() == Root::Group::unnamed &&
         root.rank() >= 0 && root.rank() < comm.group->size;
}

inline bool is_plain_collective(const CommState& comm, const DataRef& block, Root root = 0) {
  return block.in_wire_order && is_plain_collective(comm, block.bytes, root);
}

inline bool lie_apart(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(a);
  const auto second = reinterpret_cast<std::uintptr_t>(b);
  return first + a_bytes <= second || second + b_bytes <= first;
}

/// Whether `whole` has room for so many times the data of `block`, elsewhere.
inline bool holds(const DataRef& whole, std::size_t blocks, const DataRef& block) {
  return whole.in_wire_order && whole.count == blocks * block.count &&
         whole.element_bytes == block.element_bytes && whole.kind->numbers == block.kind->numbers &&
         lie_apart(whole.address, whole.bytes, block.address, block.bytes);
}

}  // namespace cartwright::detail
