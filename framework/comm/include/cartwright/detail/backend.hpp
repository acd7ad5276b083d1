#pragma once

#include <cartwright/detail/ieee.hpp>
#include <cartwright/detail/macros.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace cartwright::detail {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using HostExecutionSpace = Kokkos::DefaultHostExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

/// Host memory that a device copies to and from at full speed, and without the host's help.
#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Space>
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

inline constexpr bool has_device_memory = !std::is_same_v<MemorySpace, Kokkos::HostSpace>;

/// Whether to take a GPU's loops and ways. Tests build the library with the macro, to run those on
/// a CPU.
#ifdef CARTWRIGHT_AS_ON_GPU
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = has_device_memory;
#endif

/// Calls `body(i)` for each i below `count`, and does not wait. Without the hint, Kokkos passes a
/// body of 512 bytes through one constant buffer, and so waits for the launch before.
template <class Index, class Body>
void launch_on(const ExecutionSpace& instance, const char* label, Index count, const Body& body) {
  using Items = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>;
  Kokkos::parallel_for(
      label,
      Kokkos::Experimental::require(Items(instance, 0, count),
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight),
      body);
}

/// A fence on one instance that profiling tools see, also under a Kokkos that would not tell them.
inline void wait_for(const ExecutionSpace& instance, const char* label) {
#if KOKKOS_VERSION >= 30500
  instance.fence(label);
#else
  std::uint64_t handle = 0;
  Kokkos::Tools::beginFence(label, 0, &handle);
  instance.fence();
  Kokkos::Tools::endFence(handle);
#endif
}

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
