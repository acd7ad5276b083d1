#pragma once

#include "data/mpi_types.hpp"
#include "running/operation.hpp"
#include "state/state.hpp"

namespace cartwright::detail {

// Blocking calls that are plainly right, and MPI's to run, go straight there. The general way would
// add a tenth to a short message's time.

inline bool goes_to_mpi_as_it_is(const CommState& comm, const DataRef& data) {
  return data.in_wire_order && !comm.links && comm.options.checks != Checks::all &&
         !comm.options.all_on_device && data.bytes <= most_counted_bytes &&
         !Operation::any_has_duties();
}

inline bool takes_shortcuts(const CommState& comm) {
  return comm.options.algorithm == Algorithm::automatic && comm.options.checks == Checks::some &&
         !comm.options.all_on_device && !comm.links && comm.group->takes_shortcuts &&
         !Operation::any_forwards();
}

inline bool is_plain_collective(const CommState& comm, std::size_t bytes, Root root) {
  return takes_shortcuts(comm) && bytes > 0 && bytes <= most_counted_bytes &&
         root.group() == Root::Group::unnamed &&
         static_cast<unsigned>(root.rank()) < static_cast<unsigned>(comm.group->size);
}

inline bool is_plain_collective(const CommState& comm, const DataRef& block, Root root = 0) {
  return block.in_wire_order && is_plain_collective(comm, block.bytes, root);
}

/// The last condition: it counts the call, unless the ranks are due to compare it.
[[gnu::always_inline]] inline bool passes_unchecked(const CommState& comm,
                                                    const CallSummary& call) {
  return comm.group->ledger.try_enter(call.digest());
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
