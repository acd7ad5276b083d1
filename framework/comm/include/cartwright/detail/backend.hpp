#pragma once

#include <cartwright/detail/ieee.hpp>
#include <cartwright/detail/macros.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace cartwright::detail {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using HostExecutionSpace = Kokkos::DefaultHostExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

template <class Space>
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

inline constexpr bool on_gpu = !std::is_same_v<MemorySpace, Kokkos::HostSpace>;

/// One thread a cell, as on a GPU. Tests define the macro to run those loops on a CPU.
#ifdef CARTWRIGHT_FLAT_LOOPS
inline constexpr bool flat_loops = true;
#else
inline constexpr bool flat_loops = on_gpu;
#endif

/// On a GPU, a new stream.
inline ExecutionSpace new_instance() {
#if KOKKOS_VERSION >= 30600
  if constexpr (on_gpu) return Kokkos::Experimental::partition_space(ExecutionSpace(), 1, 1)[0];
#endif
  return {};
}

/// While above 0, kernels run on another instance beside the messages, which must not wait for
/// them.
inline int open_overlaps = 0;

}  // namespace cartwright::detail
