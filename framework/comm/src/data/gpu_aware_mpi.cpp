#include "data/gpu_aware_mpi.hpp"

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <optional>
#include <string_view>

namespace cartwright::detail {
namespace {

#ifdef MPIX_GPU_SUPPORT_CUDA
/// MPICH also has MPIX_Query_cuda_support, but before 4.0 that fails an assertion.
bool mpich_supports(int kind) {
  int is_supported = 0;
  return MPIX_GPU_query_support(kind, &is_supported) == MPI_SUCCESS && is_supported != 0;
}
#endif

/// Nothing if the library has no such query.
std::optional<bool> ask_mpi_about([[maybe_unused]] GpuRuntime runtime) {
#ifdef MPIX_GPU_SUPPORT_CUDA
  if (runtime == GpuRuntime::cuda) return mpich_supports(MPIX_GPU_SUPPORT_CUDA);
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  if (runtime == GpuRuntime::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#ifdef MPIX_GPU_SUPPORT_HIP
  if (runtime == GpuRuntime::hip) return mpich_supports(MPIX_GPU_SUPPORT_HIP);
#elif defined(MPIX_ROCM_AWARE_SUPPORT)
  if (runtime == GpuRuntime::hip) return MPIX_Query_rocm_support() != 0;
#endif
  return std::nullopt;
}

}  // namespace

bool mpi_takes_addresses_of(GpuRuntime runtime) {
  // Cray's MPICH takes them only with this variable.
  const char* setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  const bool is_set = setting != nullptr && std::string_view(setting) == "1";
#ifdef CRAY_MPICH_VERSION
  constexpr bool follows_setting = true;
#else
  constexpr bool follows_setting = false;
#endif
  return follows_setting ? is_set : ask_mpi_about(runtime).value_or(is_set);
}

}  // namespace cartwright::detail
