#pragma once

#include <cstddef>

namespace cartwright {

/// The bytes that this node can still give to the job, or infinity if the system does not say.
double available_memory();

/// Advises the system to give large pages to an array of the kernels that nothing has touched yet,
/// as fields get them. It does nothing on a GPU.
void ask_for_huge_pages(void* data, std::size_t bytes);

}  // namespace cartwright
