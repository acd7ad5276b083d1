#include "data/device.hpp"

#include <cartwright/detail/backend.hpp>

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <string_view>

namespace cartwright::detail {
namespace {

template <class Byte>
using OnDevice = Kokkos::View<Byte*, MemorySpace>;
template <class Byte>
using OnHost = Kokkos::View<Byte*, Kokkos::HostSpace>;

}  // namespace

bool has_device() { return on_gpu; }

bool mpi_is_gpu_aware() {
#if defined(KOKKOS_ENABLE_CUDA) && (MPIX_CUDA_AWARE_SUPPORT || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() != 0;
#else
  const char* cray_setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return on_gpu && cray_setting != nullptr && std::string_view(cray_setting) == "1";
#endif
}

std::shared_ptr<std::byte> allocate_on_device(std::size_t bytes) {
  const auto memory = std::make_shared<OnDevice<std::byte>>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("cartwright::comm::packed")),
      bytes);
  return {memory, memory->data()};
}

void fence_device() { open_overlaps > 0 ? ExecutionSpace().fence() : Kokkos::fence(); }

// Without an instance, a copy would also wait for the work that is meant to overlap with it.

void copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes) {
  fence_device();
  Kokkos::deep_copy(ExecutionSpace(), OnHost<std::byte>(host, bytes),
                    OnDevice<const std::byte>(device, bytes));
  ExecutionSpace().fence();
}

void copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes) {
  fence_device();
  Kokkos::deep_copy(ExecutionSpace(), OnDevice<std::byte>(device, bytes),
                    OnHost<const std::byte>(host, bytes));
  ExecutionSpace().fence();
}

}  // namespace cartwright::detail
