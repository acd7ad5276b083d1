#pragma once

namespace cartwright {

/// The bytes that this node can still give to the job, or infinity if the system does not say.
double available_memory();

}  // namespace cartwright
