#pragma once

// Stands in for the header of the MPI library that a macro names, as far as its queries about GPUs
// go. The test defines the calls.

#define MPI_SUCCESS 0

int MPIX_Query_cuda_support();

#ifdef AS_OPEN_MPI_5
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_ROCM_AWARE_SUPPORT 1
int MPIX_Query_rocm_support();
#else
#define MPIX_GPU_SUPPORT_CUDA (0)
int MPIX_GPU_query_support(int kind, int* is_supported);
#endif

#ifdef AS_MPICH_4
#define MPIX_GPU_SUPPORT_HIP (2)
#endif

#ifdef AS_CRAY_MPICH
#define CRAY_MPICH_VERSION 8.1
#endif
