#include "comm/strided_copy.hpp"

#include <cartwright/detail/backend.hpp>

#include <algorithm>
#include <cstring>

namespace cartwright::detail {
namespace {

constexpr std::size_t bytes_per_thread = 1 << 16;

/// A copy as runs of bytes, with axes merged where both sides allow. Axis 0 runs fastest.
struct Runs {
  Runs(const Strided& target, const Strided& source) : to(target.data), from(source.data) {
    for (int axis = source.axes - 1; axis >= 0; --axis) {
      const std::size_t extent = source.extents[axis];
      const std::size_t to_stride = target.strides[axis];
      const std::size_t from_stride = source.strides[axis];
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

  struct Ends {
    std::byte* to;
    const std::byte* from;
  };

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Ends run(std::size_t index) const {
    Ends ends{to, from};
    for (int axis = 0; axis < axes; ++axis) {
      ends.to += index % extents[axis] * to_strides[axis];
      ends.from += index % extents[axis] * from_strides[axis];
      index /= extents[axis];
    }
    return ends;
  }

  /// Whether every run starts and ends on a multiple of `word_bytes`.
  [[nodiscard]] bool aligned_to(std::size_t word_bytes) const {
    std::size_t bits =
        run_bytes | reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
    for (int axis = 0; axis < axes; ++axis) bits |= to_strides[axis] | from_strides[axis];
    return bits % word_bytes == 0;
  }

  std::byte* to;
  const std::byte* from;
  std::size_t run_bytes = 1;
  std::size_t count = 1;
  int axes = 0;
  std::size_t extents[Strided::max_axes] = {1};
  std::size_t to_strides[Strided::max_axes] = {};
  std::size_t from_strides[Strided::max_axes] = {};
};

/// A `RunBytes` other than 0 turns the memcpy into one load and one store.
template <std::size_t RunBytes>
void copy_runs(const Runs& runs, std::size_t begin, std::size_t end) {
  const std::size_t bytes = RunBytes == 0 ? runs.run_bytes : RunBytes;
  const std::size_t to_stride = runs.to_strides[0];
  const std::size_t from_stride = runs.from_strides[0];
  while (begin < end) {
    const auto [to, from] = runs.run(begin);
    const std::size_t count = std::min(end - begin, runs.extents[0] - begin % runs.extents[0]);
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(to + i * to_stride, from + i * from_stride, bytes);
    }
    begin += count;
  }
}

void copy_on_host(const Runs& runs) {
  const auto copy = runs.run_bytes == 8   ? copy_runs<8>
                    : runs.run_bytes == 4 ? copy_runs<4>
                    : runs.run_bytes == 1 ? copy_runs<1>
                                          : copy_runs<0>;
  const auto threads = std::min<std::size_t>(HostExecutionSpace().concurrency(),
                                             runs.count * runs.run_bytes / bytes_per_thread);
  if (threads <= 1) {
    copy(runs, 0, runs.count);
    return;
  }
  Kokkos::parallel_for(
      "cartwright::comm::copy", Range<HostExecutionSpace>(0, static_cast<std::int64_t>(threads)),
      [&](std::int64_t thread) {
        copy(runs, runs.count * thread / threads, runs.count * (thread + 1) / threads);
      });
  HostExecutionSpace().fence();
}

template <class Word>
struct CopyWords {
  Runs runs;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::size_t words = runs.run_bytes / sizeof(Word);
    const Runs::Ends ends = runs.run(index / words);
    reinterpret_cast<Word*>(ends.to)[index % words] =
        reinterpret_cast<const Word*>(ends.from)[index % words];
  }

  void launch() const {
    const auto words = static_cast<std::int64_t>(runs.count * runs.run_bytes / sizeof(Word));
    Kokkos::parallel_for("cartwright::comm::copy", Range<ExecutionSpace>(0, words), *this);
  }
};

}  // namespace

Strided packed_like(const Strided& piece, std::byte* data) {
  Strided packed = piece;
  packed.data = data;
  std::size_t stride = 1;
  for (int axis = piece.axes - 1; axis >= 0; --axis) {
    packed.strides[axis] = stride;
    stride *= piece.extents[axis];
  }
  return packed;
}

bool is_packed(const Strided& piece) { return Runs(packed_like(piece, nullptr), piece).axes == 0; }

void copy_strided(const Strided& to, const Strided& from, bool on_device) {
  if (from.bytes() == 0) return;
  const Runs runs(to, from);
  if (!on_device) {
    copy_on_host(runs);
  } else if (runs.aligned_to(sizeof(std::uint64_t))) {
    CopyWords<std::uint64_t>{runs}.launch();
  } else if (runs.aligned_to(sizeof(std::uint32_t))) {
    CopyWords<std::uint32_t>{runs}.launch();
  } else {
    CopyWords<std::uint8_t>{runs}.launch();
  }
}

}  // namespace cartwright::detail
