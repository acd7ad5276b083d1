// Compiled once for each MPI library that the header beside it stands in for.

#include "data/gpu_aware_mpi.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>

using cartwright::detail::GpuRuntime;

namespace {

GpuRuntime built_for = GpuRuntime::other;

/// Whether a library that was built for `built` is trusted with `runtime`.
bool takes(GpuRuntime built, GpuRuntime runtime, const char* cray_setting = "0") {
  built_for = built;
  setenv("MPICH_GPU_SUPPORT_ENABLED", cray_setting, /*overwrite=*/1);
  return cartwright::detail::mpi_takes_addresses_of(runtime);
}

}  // namespace

#ifdef AS_OPEN_MPI_5
int MPIX_Query_cuda_support() { return built_for == GpuRuntime::cuda ? 1 : 0; }
int MPIX_Query_rocm_support() { return built_for == GpuRuntime::hip ? 1 : 0; }
#else
int MPIX_Query_cuda_support() { std::abort(); }  // as its assertion does in MPICH 3.4
int MPIX_GPU_query_support(int kind, int* is_supported) {
  *is_supported = built_for == (kind == MPIX_GPU_SUPPORT_CUDA ? GpuRuntime::cuda : GpuRuntime::hip);
  return MPI_SUCCESS;
}
#endif

#ifdef AS_CRAY_MPICH
TEST(GpuAwareMpi, FollowsCraysVariable) {
  for (const GpuRuntime runtime : {GpuRuntime::cuda, GpuRuntime::hip}) {
    EXPECT_TRUE(takes(runtime, runtime, "1"));
    EXPECT_FALSE(takes(runtime, runtime, "0"));
  }
}
#else
TEST(GpuAwareMpi, AsksAboutCuda) {
  EXPECT_TRUE(takes(GpuRuntime::cuda, GpuRuntime::cuda));
  EXPECT_FALSE(takes(GpuRuntime::hip, GpuRuntime::cuda, "1"));
}

TEST(GpuAwareMpi, AsksAboutRocmIfItCan) {
#ifdef AS_MPICH_3
  EXPECT_FALSE(takes(GpuRuntime::hip, GpuRuntime::hip));
  EXPECT_TRUE(takes(GpuRuntime::hip, GpuRuntime::hip, "1"));
#else
  EXPECT_TRUE(takes(GpuRuntime::hip, GpuRuntime::hip));
  EXPECT_FALSE(takes(GpuRuntime::cuda, GpuRuntime::hip, "1"));
#endif
}
#endif
