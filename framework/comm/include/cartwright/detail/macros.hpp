#pragma once

#include <Kokkos_Macros.hpp>

// For what lies between a loop's `flatten` and the kernel. Clang's reaches one call deep. GCC's
// reaches all, but may lose its way at an `always_inline`.
#ifdef __clang__
#define CARTWRIGHT_FLATTENED [[gnu::always_inline]] inline
#define CARTWRIGHT_FLATTENED_LAMBDA __attribute__((always_inline))
#else
#define CARTWRIGHT_FLATTENED inline
#define CARTWRIGHT_FLATTENED_LAMBDA
#endif

// Before a template for host and device that the host also calls with functions of its own.
#ifdef __NVCC__
#define CARTWRIGHT_TAKES_HOST_FUNCTIONS _Pragma("nv_exec_check_disable")
#else
#define CARTWRIGHT_TAKES_HOST_FUNCTIONS
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define CARTWRIGHT_DEVICE_PASS
#endif
