#pragma once

// Runs the schedules of all ranks in one process, on real data.

#include "network/traffic.hpp"
#include "schedules/outline.hpp"

#include <string>

namespace cartwright::testing {

/// What is wrong with the schedules, or nothing. A message moves only when both ends have come to
/// it, which is the least that MPI promises. Reductions are on words of 4 bytes.
std::string fault_in(const detail::Outline& call, const detail::Schedules& schedules);

}  // namespace cartwright::testing
