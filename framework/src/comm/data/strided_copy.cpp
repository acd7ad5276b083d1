#include "comm/data/strided_copy.hpp"

#include <cartwright/detail/backend.hpp>

#include <algorithm>
#include <cstring>

namespace cartwright::detail {
namespace {

constexpr std::size_t bytes_per_thread = 1 << 16;

/// Copies the axes up to `axis`. A `RunBytes` other than 0 turns the memcpy into a load and a
/// store.
template <std::size_t RunBytes>
void copy_runs(const Runs& runs, int axis, std::byte* to, const std::byte* from) {
  if (axis > 1) {
    for (std::size_t i = 0; i < runs.extents[axis]; ++i) {
      copy_runs<RunBytes>(runs, axis - 1, to + i * runs.to_strides[axis],
                          from + i * runs.from_strides[axis]);
    }
    return;
  }
  // Locals, as the stores might change `runs` for all that the compiler knows.
  const std::size_t bytes = RunBytes == 0 ? runs.run_bytes : RunBytes;
  const std::size_t count = runs.extents[0];
  const std::size_t to_stride = runs.to_strides[0];
  const std::size_t from_stride = runs.from_strides[0];
  for (std::size_t row = 0; row < runs.extents[1]; ++row) {
    std::byte* out = to + row * runs.to_strides[1];
    const std::byte* in = from + row * runs.from_strides[1];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(out + i * to_stride, in + i * from_stride, bytes);
    }
  }
}

void copy_on_one_thread(const Runs& runs, std::byte* to, const std::byte* from) {
  const int top = runs.axes - 1;
  switch (runs.run_bytes) {
    case 1:
      return copy_runs<1>(runs, top, to, from);
    case 2:
      return copy_runs<2>(runs, top, to, from);
    case 4:
      return copy_runs<4>(runs, top, to, from);
    case 8:
      return copy_runs<8>(runs, top, to, from);
    case 16:
      return copy_runs<16>(runs, top, to, from);
    case 32:
      return copy_runs<32>(runs, top, to, from);
    default:
      return copy_runs<0>(runs, top, to, from);
  }
}

/// The threads share the slowest axis.
void copy_on_host(const Runs& runs, std::byte* to, const std::byte* from) {
  const int top = std::max(runs.axes - 1, 0);
  std::size_t threads = std::min(runs.extents[top], runs.bytes() / bytes_per_thread);
  if (threads > 1) threads = std::min<std::size_t>(threads, HostExecutionSpace().concurrency());
  if (threads <= 1) return copy_on_one_thread(runs, to, from);
  Kokkos::parallel_for("cartwright::comm::copy",
                       Range<HostExecutionSpace>(0, static_cast<std::int64_t>(threads)),
                       [&](std::int64_t thread) {
                         const std::size_t first = runs.extents[top] * thread / threads;
                         Runs share = runs;
                         share.extents[top] = runs.extents[top] * (thread + 1) / threads - first;
                         copy_on_one_thread(share, to + first * runs.to_strides[top],
                                            from + first * runs.from_strides[top]);
                       });
  HostExecutionSpace().fence();
}

template <class Word>
struct CopyWords {
  Runs runs;
  std::byte* to;
  const std::byte* from;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::size_t words = runs.run_bytes / sizeof(Word);
    std::size_t run = index / words;
    std::size_t out = index % words * sizeof(Word);
    std::size_t in = out;
    for (int axis = 0; axis < runs.axes; ++axis) {
      out += run % runs.extents[axis] * runs.to_strides[axis];
      in += run % runs.extents[axis] * runs.from_strides[axis];
      run /= runs.extents[axis];
    }
    *reinterpret_cast<Word*>(to + out) = *reinterpret_cast<const Word*>(from + in);
  }

  void launch() const {
    const auto words = static_cast<std::int64_t>(runs.bytes() / sizeof(Word));
    Kokkos::parallel_for("cartwright::comm::copy", Range<ExecutionSpace>(0, words), *this);
  }
};

/// The widest words on which every run starts and ends.
void copy_on_device(const Runs& runs, std::byte* to, const std::byte* from) {
  std::size_t bits = runs.run_bytes | reinterpret_cast<std::uintptr_t>(to) |
                     reinterpret_cast<std::uintptr_t>(from);
  for (int axis = 0; axis < runs.axes; ++axis) {
    bits |= runs.to_strides[axis] | runs.from_strides[axis];
  }
  if (bits % sizeof(std::uint64_t) == 0) {
    CopyWords<std::uint64_t>{runs, to, from}.launch();
  } else if (bits % sizeof(std::uint32_t) == 0) {
    CopyWords<std::uint32_t>{runs, to, from}.launch();
  } else {
    CopyWords<std::uint8_t>{runs, to, from}.launch();
  }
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
  (on_device ? copy_on_device : copy_on_host)(runs, to, from);
}

}  // namespace cartwright::detail
