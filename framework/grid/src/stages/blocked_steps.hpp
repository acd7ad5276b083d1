#pragma once

#include "blocking_model.hpp"
#include "sequence.hpp"

namespace cartwright::detail {

/// Takes the steps of `work` in passes of several. Collective.
void take_blocked_steps(Sequence& sequence, const Workload& work, const BlockingPlan& plan);

/// The same in the field's own buffer, by a plan that has room.
void take_steps_in_place(Sequence& sequence, const Workload& work, const BlockingPlan& plan);

}  // namespace cartwright::detail
