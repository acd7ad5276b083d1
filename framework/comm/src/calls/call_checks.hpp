#pragma once

// What is done so that ranks that disagree on a collective learn of it.

#include "running/comparison.hpp"
#include "state/meaning.hpp"

#include <functional>

namespace cartwright::detail {

/// A call as one rank has worked it out.
struct ExaminedCall {
  const Call& call;
  Form form;
  Role role = {};
  Algorithm algorithm = Algorithm::automatic;
  std::optional<Pattern> pattern = {};  // at least where `needs_pattern` says so
};

/// Whether the sizes of a call can be checked only by its pattern.
bool needs_pattern(const CommState& comm, const ExaminedCall& examined);

CallSummary summary_of(const CommState& comm, const ExaminedCall& examined);

/// Runs `examine`, which fills in `examined`, and then compares all that the ranks have found. An
/// error in either is thrown on all of them.
void check_fully(const CommState& comm, const ExaminedCall& examined,
                 const std::function<void()>& examine);

/// Enters a call in the ledger, or compares it if that is due. If the call must not wait for all
/// ranks, the comparison is left under way. It is returned if the call's end is to wait for it.
std::unique_ptr<Comparison> spot_check(const CommState& comm, const ExaminedCall& examined);

}  // namespace cartwright::detail
