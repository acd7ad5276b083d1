#pragma once

#include "comm/data/mpi_types.hpp"
#include "comm/run/operation.hpp"
#include "comm/state.hpp"

namespace cartwright::detail {

/// Whether a blocking call can hand its buffer straight to MPI. The general way to find that out
/// would take a tenth of a short message's time.
inline bool goes_to_mpi_as_it_is(const CommState& comm, const DataRef& data) {
  return !comm.links && !comm.options.checks && !comm.options.all_on_device && data.in_wire_order &&
         data.bytes <= most_counted_bytes && !Operation::any_has_duties();
}

/// Makes a blocking call with equal blocks, if it is plainly right and MPI's to run.
bool call_mpi_at_once(const CommState& comm, const Call& call);

}  // namespace cartwright::detail
