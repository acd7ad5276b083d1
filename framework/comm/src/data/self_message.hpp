#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>

namespace cartwright::detail {

/// Sends a copy of a short message to the rank itself, so that a buffer that is too small for it
/// gets MPI's error. Open MPI 4.1 would cut a plain one off in silence, or write past the buffer.
void send_copy_to_self(std::span<const std::byte> message, int self, int tag, MPI_Comm comm);

}  // namespace cartwright::detail
