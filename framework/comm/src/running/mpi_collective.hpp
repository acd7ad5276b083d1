#pragma once

// The algorithm "mpi": the MPI library's own collectives.

#include "running/operation.hpp"
#include "state/meaning.hpp"

namespace cartwright::detail {

/// Whether MPI has a call for this that can be trusted. All ranks come to the same answer.
bool mpi_has_call_for(const CommState& comm, const Call& call);

/// Makes the blocking call at once if the buffers need no preparing; false if they do.
bool call_mpi_in_place(const CommState& comm, const Call& call, const Role& role);

/// `pattern` is needed on a graph, and for unequal blocks.
std::unique_ptr<Operation> make_mpi_collective(const CommState& comm, const Call& call,
                                               const Role& role, Form form,
                                               const std::optional<Pattern>& pattern);

}  // namespace cartwright::detail
