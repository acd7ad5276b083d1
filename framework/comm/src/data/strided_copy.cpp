#include "data/strided_copy.hpp"

#include <cartwright/detail/backend.hpp>

#include "data/device_copies.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace cartwright::detail {
namespace {

constexpr std::size_t bytes_per_thread = 1 << 16;

// A run on a cache line of its own is a miss that the hardware does not see coming.
constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t runs_ahead = 16;
constexpr std::size_t least_runs_to_prefetch = 2048;

template <std::size_t Copies>
using Ends = std::array<CopyEnds, Copies>;

template <std::size_t Copies>
Ends<Copies> moved(Ends<Copies> ends, const Runs& runs, int axis, std::size_t steps) {
  for (auto& [to, from] : ends) {
    to += steps * runs.to_strides[axis];
    from += steps * runs.from_strides[axis];
  }
  return ends;
}

/// Copies the axes up to `axis`. A `RunBytes` other than 0 turns the memcpy into a load and a
/// store.
template <std::size_t RunBytes, std::size_t Copies>
void copy_runs(const Runs& runs, int axis, const Ends<Copies>& ends) {
  if (axis > 1) {
    for (std::size_t i = 0; i < runs.extents[axis]; ++i) {
      copy_runs<RunBytes>(runs, axis - 1, moved(ends, runs, axis, i));
    }
    return;
  }
  // Locals, as the stores might change `runs` for all that the compiler knows.
  const std::size_t bytes = RunBytes == 0 ? runs.run_bytes : RunBytes;
  const std::size_t count = runs.extents[0];
  const std::size_t to_stride = runs.to_strides[0];
  const std::size_t from_stride = runs.from_strides[0];
  const bool prefetches = RunBytes != 0 && runs.count >= least_runs_to_prefetch &&
                          std::max(to_stride, from_stride) > cache_line_bytes;
  for (std::size_t row = 0; row < runs.extents[1]; ++row) {
    const Ends<Copies> starts = moved(ends, runs, 1, row);
    if (prefetches) {
      for (std::size_t i = 0; i < count; ++i) {
        for (const auto& [to, from] : starts) {
          __builtin_prefetch(from + (i + runs_ahead) * from_stride);
          __builtin_prefetch(to + (i + runs_ahead) * to_stride, /*for writing*/ 1);
          std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
        }
      }
      continue;
    }
#ifndef __NVCC__
#pragma GCC unroll 4
#endif
    for (std::size_t i = 0; i < count; ++i) {
      for (const auto& [to, from] : starts)
        std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
    }
  }
}

template <std::size_t Copies>
void copy_on_one_thread(const Runs& runs, const Ends<Copies>& ends) {
  const int top = runs.axes - 1;
  switch (runs.run_bytes) {
    case 1:
      return copy_runs<1>(runs, top, ends);
    case 2:
      return copy_runs<2>(runs, top, ends);
    case 4:
      return copy_runs<4>(runs, top, ends);
    case 8:
      return copy_runs<8>(runs, top, ends);
    case 16:
      return copy_runs<16>(runs, top, ends);
    case 32:
      return copy_runs<32>(runs, top, ends);
    case 64:
      return copy_runs<64>(runs, top, ends);
    default:
      return copy_runs<0>(runs, top, ends);
  }
}

/// The threads share the slowest axis.
template <std::size_t Copies>
void copy_on_host(const Runs& runs, const Ends<Copies>& ends) {
  const int top = std::max(runs.axes - 1, 0);
  std::size_t threads = std::min(runs.extents[top], runs.bytes() / bytes_per_thread);
  if (threads > 1) threads = std::min<std::size_t>(threads, HostExecutionSpace().concurrency());
  if (threads <= 1) return copy_on_one_thread(runs, ends);
  Kokkos::parallel_for("cartwright::comm::copy",
                       Range<HostExecutionSpace>(0, static_cast<std::int64_t>(threads)),
                       [&](std::int64_t thread) {
                         const std::size_t first = runs.extents[top] * thread / threads;
                         Runs share = runs;
                         share.extents[top] = runs.extents[top] * (thread + 1) / threads - first;
                         copy_on_one_thread(share, moved(ends, runs, top, first));
                       });
  HostExecutionSpace().fence();
}

}  // namespace

Strided packed_like(const Strided& piece) {
  Strided packed = piece;
  packed.data = nullptr;
  std::size_t stride = 1;
  for (int axis = piece.axes - 1; axis >= 0; --axis) {
    packed.strides[axis] = stride;
    stride *= piece.extents[axis];
  }
  return packed;
}

Runs::Runs(const Strided& to, const Strided& from) {
  for (int axis = from.axes - 1; axis >= 0; --axis) {
    const std::size_t extent = from.extents[axis];
    const std::size_t to_stride = to.strides[axis];
    const std::size_t from_stride = from.strides[axis];
    const int last = axes - 1;
    if (extent == 1) continue;
    if (axes == 0 && to_stride == run_bytes && from_stride == run_bytes) {
      run_bytes *= extent;
      continue;
    }
    count *= extent;
    if (axes > 0 && to_stride == extents[last] * to_strides[last] &&
        from_stride == extents[last] * from_strides[last]) {
      extents[last] *= extent;
    } else {
      extents[axes] = extent;
      to_strides[axes] = to_stride;
      from_strides[axes++] = from_stride;
    }
  }
}

Runs Runs::reversed() const {
  Runs result = *this;
  std::swap(result.to_strides, result.from_strides);
  return result;
}

void copy_strided(const Runs& runs, std::byte* to, const std::byte* from, bool on_device) {
  if (runs.bytes() == 0) return;
  if (on_device) return DeviceCopies({{runs, {to, from}}}).launch();
  copy_on_host(runs, Ends<1>{{{to, from}}});
}

void copy_side_by_side(const Runs& runs, CopyEnds first, CopyEnds second) {
  if (runs.bytes() > 0) copy_on_host(runs, Ends<2>{first, second});
}

}  // namespace cartwright::detail
