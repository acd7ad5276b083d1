#pragma once

#include <cartwright/detail/kernel.hpp>

#include "blocking_model.hpp"

namespace cartwright::detail {

/// Takes the steps of `work` in passes of several. Collective.
void take_blocked_steps(const Pass& pass, const Stepper& stepper, const Workload& work,
                        const BlockingPlan& plan);

}  // namespace cartwright::detail
