#pragma once

// Checks that take communication. Each is collective and fails on all ranks.

#include "state/state.hpp"

#include <string>

namespace cartwright::detail {

std::string describe_naming(const Communicator& comm);

/// Enters a call that has no blocks in the ledger, and compares it if that is due.
void check_same_call(const CommState& comm, CallSummary call);

/// For the end of a job: whether the ranks agreed on the calls that were never compared, on any
/// communicator. All ranks of the world must come, or have called `skip_closing_check`.
void check_at_close(const Communicator& world);
void skip_closing_check();

/// The ledgers of a communicator that reaches into another job do not add up within this one.
void skip_closing_check_if_foreign(const CommState& comm);

}  // namespace cartwright::detail
