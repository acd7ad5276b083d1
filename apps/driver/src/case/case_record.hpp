#pragma once

// The case as a checkpoint holds it, so that a restart can tell what has changed.

#include <cartwright/io/checkpoint_values.hpp>

#include <cartwright/driver/job.hpp>

namespace cartwright::driver {

/// The program, every value of the case, and the checksums of the files that it names. Of the
/// parameters and tables it has those on which the problem depends. Collective.
CheckpointValues record_case(const Job& job);

/// Throws an InputError that names the first change of the problem since `earlier`.
void check_same_problem(const Job& job, const CheckpointValues& now,
                        const CheckpointValues& earlier);

}  // namespace cartwright::driver
