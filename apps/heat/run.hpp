#pragma once

#include "common/job.hpp"

namespace cartwright::app {

/// Checks a heat case, prints its plan and, unless only a check is wanted, runs it.
void run_heat(const Job& job);

}  // namespace cartwright::app
