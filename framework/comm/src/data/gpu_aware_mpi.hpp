#pragma once

namespace cartwright::detail {

enum class GpuRuntime { cuda, hip, other };

/// Whether the MPI library says that it takes the addresses of such a device.
bool mpi_takes_addresses_of(GpuRuntime runtime);

}  // namespace cartwright::detail
