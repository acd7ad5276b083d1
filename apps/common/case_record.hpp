#pragma once

// The case as a checkpoint holds it, so that a restart can tell what has changed.

#include <cartwright/io/checkpoint_values.hpp>

#include "common/job.hpp"

namespace cartwright::app {

/// The program, every value of the case, and the checksums of the files that it names. Collective.
CheckpointValues record_case(const Job& job);

/// Throws an InputError that names the first change of the grid or the physics since `earlier`.
void check_same_problem(const Job& job, const CheckpointValues& now,
                        const CheckpointValues& earlier);

}  // namespace cartwright::app
