#pragma once

#include "common/job.hpp"

namespace cartwright::app {

/// Checks a flow case, prints its plan and, unless only a check is wanted, runs it.
void run_flow(const Job& job);

}  // namespace cartwright::app
