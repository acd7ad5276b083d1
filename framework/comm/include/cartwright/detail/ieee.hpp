#pragma once

// Kernels compile in users' code. If the compiler may regroup their arithmetic, a row's vector body
// and its remainder round differently. If it may assume finite values, no test finds a NaN.

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error \
    "With -ffast-math, -Ofast, -fassociative-math, -freciprocal-math or -ffinite-math-only, \
Cartwright's results would depend on the number of ranks, and NaNs would go unnoticed. Leave these \
options out of the files that include it, or add -fno-fast-math after them."
#elif defined(__clang__) && defined(__x86_64__) && !defined(__CUDACC__) && !defined(__HIP__) && \
    !defined(__SYCL_DEVICE_ONLY__)
// Clang and icpx have no macro for regrouping, but refuse this pragma with it, and print its line.
#pragma float_control(except, on, push)  // Results would depend on the ranks: use -fno-fast-math
#pragma float_control(pop)
#endif
