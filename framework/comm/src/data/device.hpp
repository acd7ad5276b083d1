#pragma once

// The memory of Kokkos's default execution space, for code that does not include Kokkos.

#include <cstddef>
#include <memory>

namespace cartwright::detail {

bool has_device();

/// Whether the MPI library says that it takes device addresses.
bool mpi_is_gpu_aware();

// Both are slow to allocate, so what is freed is kept for the next call.
std::shared_ptr<std::byte> allocate_on_device(std::size_t bytes);
std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes);

// These wait for the kernels before them, but for those of an Overlap, and for their own end.
void copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes);
void copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes);
void fence_device();

// These take their turn on the default instance, and return at once if `host` is pinned.
void queue_copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes);
void queue_copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes);
void wait_for_queue();

}  // namespace cartwright::detail
