#pragma once

#include "blocking_model.hpp"
#include "sequence.hpp"

namespace cartwright::detail {

/// Takes the steps of `work` in passes of several. Collective.
void take_blocked_steps(Sequence& sequence, const Workload& work, const BlockingPlan& plan);

}  // namespace cartwright::detail
