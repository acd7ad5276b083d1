#pragma once

#include <cartwright/driver/job.hpp>

namespace cartwright::app {

/// Leaves out a field that the case lacks. If it is asked for, refuses it for that `reason`.
void leave_out(driver::Job& job, const std::string& field, const std::string& reason);

}  // namespace cartwright::app
