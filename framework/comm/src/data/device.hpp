#pragma once

// The memory of Kokkos's default execution space, for code that does not include Kokkos.

#include <cstddef>
#include <memory>

namespace cartwright::detail {

bool has_device();

/// Whether the MPI library says that it takes device addresses.
bool mpi_is_gpu_aware();

std::shared_ptr<std::byte> allocate_on_device(std::size_t bytes);

// These wait for the kernels before them, but for those of an Overlap.
void copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes);
void copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes);
void fence_device();

}  // namespace cartwright::detail
