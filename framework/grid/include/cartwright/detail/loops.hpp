#pragma once

// The loops over cells. Only they and their stores know the hardware. On a CPU each thread takes a
// slab of a box and walks it in tiles of rows, with a SIMD loop along x. On a GPU each thread takes
// a cell.

#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/share.hpp>
#include <cartwright/detail/stores.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace cartwright::detail {

// Prefetching for a kernel with several inputs gains a tenth on Zen, and loses as much on these.
#if defined(__tune_skylake_avx512__) || defined(__tune_cascadelake__)
inline constexpr bool prefetches_several_inputs = false;
#else
inline constexpr bool prefetches_several_inputs = true;
#endif

struct LoopTuning {
  int tile_width = 1 << 30;
  int tile_rows = 1 << 30;
  bool streaming = false;    // the output outgrows the caches, so stores bypass them
  bool in_a_kernel = false;  // the calling thread is one of a loop's, and does the work itself
  // If set, it is called on each few rows just before they are computed, from that thread.
  const std::function<void(const Box&)>* prepare_rows = nullptr;
};

/// Where loops over cells are launched: the default instance, except inside `Overlap::run`.
ExecutionSpace current_instance();

/// How many host threads `box` has work for, and how many of those there are.
int threads_worth(const Box& box);
int threads_for(const Box& box);

/// Part `part` of `parts` nearly equal slabs of `box`.
Box slab_of(const Box& box, int part, int parts);

/// Calls `work(part)` for each of the parts, on the host's threads.
void on_threads(const char* label, int parts, const std::function<void(int)>& work);

/// Calls `work(slab, thread)` once on each of `threads` threads.
template <class Work>
void on_slabs(const char* label, const Box& box, int threads, const Work& work) {
  if (threads == 1) return work(box, 0);
  on_threads(label, threads, [&](int thread) { work(slab_of(box, thread, threads), thread); });
}

/// Calls `visit` for each cell, on this thread.
void visit_in_turn(const Box& box, const std::function<void(Cell)>& visit);

/// A function whose reads are checked: a Kernel.
template <class Function>
concept ChecksReads = requires { Function::can_stray; };

/// Calls `loop` with what it is to call for each cell. Returns whether a read has strayed.
template <class Function, class Loop>
CARTWRIGHT_FLATTENED bool run_loop(const Function& function, const Loop& loop) {
  if constexpr (ChecksReads<Function>) {
    return function.screened(loop) != 0;
  } else {
    loop(borrowed(function));
    return false;
  }
}

/// Works off a slab by `quickly(slab)`, which tells whether a read has strayed, or else by handing
/// each cell and its result to `use`.
template <class Function, class Quickly, class Use>
void run_slab(const Box& slab, const Function& function, const Quickly& quickly, const Use& use) {
  if constexpr (!ChecksReads<Function>) {
    quickly(slab);
  } else if (!function.is_screened()) {
    visit_in_turn(slab, [&](Cell cell) { use(cell, function.checked(cell)); });
  } else if (slab.size() > UINT32_MAX) {  // the count of stray reads could wrap around
    for (const int half : {0, 1}) run_slab(slab_of(slab, half, 2), function, quickly, use);
  } else if (quickly(slab)) {
    function.find_stray_read(slab);
  }
}

template <class Body>
struct FlatVisit {
  Box box;
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const { body(box.cell(index)); }
};

template <class T, class Function>
struct StoreCell {
  Values<T> out;
  Function function;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    put(&out(cell), out.layout.component_stride, function(cell));
  }
};

// NOLINTBEGIN(performance-unnecessary-value-param)
// The slab functions copy their arguments, so that the compiler knows no store can change them.
// GCC does not vectorize a SIMD loop whose own body makes a struct; the lambdas hide that.

/// The innermost loop. On a wall across x, a lean one along y keeps many cache misses in flight.
enum class Run { along_x, along_y };

template <Run Inner, class Body>
[[gnu::flatten, gnu::noinline]] void visit_slab(const Box box, const Body given) {
  const Body& body = borrowed(given);
  const auto visit = [&](int x, int y, int z) { body(Cell{x, y, z}); };
  const int begin = box.begin.x;
  const int end = box.end.x;
  for (int z = box.begin.z; z < box.end.z; ++z) {
    if (Inner == Run::along_y || end - begin == 1) {
      for (int x = begin; x < (Inner == Run::along_y ? end : begin + 1); ++x) {
        for (int y = box.begin.y; y < box.end.y; ++y) visit(x, y, z);
      }
      continue;
    }
    for (int y = box.begin.y; y < box.end.y; ++y) {
#pragma omp simd
      for (int x = begin; x < end; ++x) visit(x, y, z);
    }
  }
}

template <Run Inner = Run::along_x, class Body>
void visit_cells(const char* label, const Box& box, const Body& body, bool in_a_kernel = false) {
  if (box.empty()) return;
  if constexpr (flat_loops) {
    Kokkos::parallel_for(label, Range<ExecutionSpace>(current_instance(), 0, box.size()),
                         FlatVisit<Body>{box, body});
  } else {
    on_slabs(label, box, in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) { visit_slab<Inner>(slab, body); });
  }
}

template <int Line, class Body>
[[gnu::flatten, gnu::noinline]] void visit_slab_in_rows(const Box box, const Body given) {
  const Body& body = borrowed(given);
  const auto visit = [&](int x, int y, int z) { body(Cell{x, y, z}); };
  const int begin = box.begin.x;
  const int end = box.end.x;
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      body.begin_row(Cell{begin, y, z});
      int x = begin;
      for (; end - x >= Line; x += Line) {
        body.prefetch(Cell{x, y, z});
#pragma omp simd
        for (int i = 0; i < Line; ++i) visit(x + i, y, z);
      }
      body.prefetch(Cell{x, y, z});
#if defined(__AVX512F__)  // masks make the rest of a row one more vector
      if (const int rest = end - x; rest > 0) {
#pragma omp simd
        for (int i = 0; i < Line; ++i) {
          if (i < rest) visit(x + i, y, z);
        }
      }
#else
      for (; x < end; ++x) visit(x, y, z);
#endif
      body.end_row(Cell{begin, y, z});
    }
  }
}

template <class Body, bool Begins>
struct VisitRowEnd {
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(Cell first) const {
    Begins ? body.begin_row(first) : body.end_row(first);
  }
};

template <int Line, class Body>
void visit_rows(const char* label, const Box& box, const Body& body) {
  if (box.empty()) return;
  const Box firsts = box.with_range(0, box.begin.x, box.begin.x + 1);
  if constexpr (flat_loops) {
    visit_cells(label, firsts, VisitRowEnd<Body, true>{body});
    visit_cells(label, box, body);
    visit_cells(label, firsts, VisitRowEnd<Body, false>{body});
  } else {
    on_slabs(label, firsts, threads_for(box), [&](const Box& slab, int /*thread*/) {
      if (!slab.empty()) visit_slab_in_rows<Line>(slab.with_range(0, box.begin.x, box.end.x), body);
    });
  }
}

template <class T, class Function>
CARTWRIGHT_FLATTENED void store_row(const Values<T>& out, const Function& function, bool streaming,
                                    int x, int end, int y, int z) {
  constexpr int line = cache_line_bytes / sizeof(T);
  constexpr int components = components_of<std::invoke_result_t<Function, Cell>>;
  const std::ptrdiff_t stride = out.layout.component_stride;
  const auto compute = [&](T* to, std::ptrdiff_t apart, int at) {
    put(to, apart, function(Cell{at, y, z}));
  };
  T* to = &out({x, y, z});
  do {
    const auto to_next_line =
        static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes / sizeof(T));
    // Several components are faster when each is stored a whole line at a time.
    const bool in_lines = streaming || components > 1;
    const int plain = in_lines && end - x - to_next_line >= line ? to_next_line : end - x;
#pragma omp simd
    for (int i = 0; i < plain; ++i) compute(to + i, stride, x + i);
    for (x += plain, to += plain; end - x >= line; x += line, to += line) {
      if constexpr (requires { function.prefetch(Cell{}); }) {
        if (streaming) function.prefetch(Cell{x, y, z});
      }
      alignas(cache_line_bytes) T values[components * line];
#pragma omp simd
      for (int i = 0; i < line; ++i) compute(values + i, line, x + i);
      if (components == 1 || streaming) {
        for (int i = 0; i < components; ++i) stream_line(to + i * stride, values + i * line);
      } else {
        for (int i = 0; i < components; ++i) copy_line(to + i * stride, values + i * line);
      }
    }
  } while (x < end);
}

template <class T, class Function>
CARTWRIGHT_FLATTENED void store_tiles(const Box& box, const Values<T>& out,
                                      const Function& function, const LoopTuning& tuning) {
  for (int left = box.begin.x, right = 0; left < box.end.x; left = right) {
    right = left + std::min(tuning.tile_width, box.end.x - left);
    for (int low = box.begin.y, high = 0; low < box.end.y; low = high) {
      high = low + std::min(tuning.tile_rows, box.end.y - low);
      for (int z = box.begin.z; z < box.end.z; ++z) {
        if (tuning.prepare_rows != nullptr)
          (*tuning.prepare_rows)({{left, low, z}, {right, high, z + 1}});
        for (int y = low; y < high; ++y)
          store_row(out, function, tuning.streaming, left, right, y, z);
      }
    }
  }
  if (tuning.streaming) finish_streaming();
}

template <class T, class Function>
[[gnu::flatten, gnu::noinline]] bool store_slab(const Box box, const Values<T> out,
                                                const Function function, const LoopTuning tuning) {
  return run_loop(function, [&](const auto& at) { store_tiles(box, out, at, tuning); });
}

/// Sets `out(cell)` to `function(cell)` throughout `box`.
template <class T, class Function>
void store_cells(const char* label, const Box& box, const Values<T>& out, const Function& function,
                 const LoopTuning& tuning) {
  if constexpr (flat_loops) {
    if (tuning.prepare_rows != nullptr) (*tuning.prepare_rows)(box);
    visit_cells(label, box, StoreCell<T, Function>{out, function});
  } else if (!box.empty()) {
    on_slabs(label, box, tuning.in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) {
               run_slab(
                   slab, function,
                   [&](const Box& part) { return store_slab(part, out, function, tuning); },
                   [&](Cell cell, const auto& result) {
                     put(&out(cell), out.layout.component_stride, result);
                   });
             });
  }
}

template <class Function, class Accumulator>
CARTWRIGHT_FLATTENED void accumulate_rows(const Box& box, const Function& function,
                                          Accumulator& total) {
  using Term = typename Accumulator::Term;
  constexpr int capacity = 1024;
  constexpr int components = components_of<std::invoke_result_t<Function, Cell>>;
  constexpr int stride = capacity + cache_line_bytes / sizeof(Term);
  alignas(cache_line_bytes) Term terms[components * stride];
  int used = 0;
  const auto compute = [&](Term* to, int x, int y, int z) {
    put(to, stride, Accumulator::term(function(Cell{x, y, z})));
  };
  const auto consume = [&] {
    const auto count = static_cast<std::size_t>(std::exchange(used, 0));
    if constexpr (requires { total.parts; }) {
      for (int i = 0; i < components; ++i) total.parts[i].consume({terms + i * stride, count});
    } else {
      total.consume({terms, count});
    }
  };
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      for (int x = box.begin.x, count = 0; x < box.end.x; x += count) {
        count = std::min(capacity - used, box.end.x - x);
        Term* next = terms + used;
#pragma omp simd
        for (int i = 0; i < count; ++i) compute(next + i, x + i, y, z);
        used += count;
        if (used == capacity) consume();
      }
    }
  }
  consume();
}

template <class Function, class Accumulator>
[[gnu::flatten, gnu::noinline]] bool accumulate_slab(const Box box, const Function function,
                                                     Accumulator& total) {
  return run_loop(function, [&](const auto& at) { accumulate_rows(box, at, total); });
}

// NOLINTEND(performance-unnecessary-value-param)

template <class Function, class Accumulator>
struct FlatAccumulate {
  Box box;
  Function function;
  Kokkos::View<Accumulator*, MemorySpace> partials;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    const auto threads = static_cast<std::int64_t>(partials.size());
    for (std::int64_t index = thread; index < box.size(); index += threads) {
      partials(thread).add(Accumulator::term(function(box.cell(index))));
    }
  }
};

template <class Accumulator>
struct FoldPartials {
  Kokkos::View<Accumulator*, MemorySpace> from;
  Kokkos::View<Accumulator*, MemorySpace> to;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    for (std::size_t i = thread; i < from.size(); i += to.size()) to(thread).merge(from(i));
  }
};

/// Adds `function(cell)` throughout `box` to `total`.
template <class Function, class Accumulator>
void accumulate_cells(const char* label, const Box& box, const Function& function,
                      Accumulator& total) {
  if (box.empty()) return;
  if constexpr (flat_loops) {
    using Partials = Kokkos::View<Accumulator*, MemorySpace>;
    const std::int64_t threads = std::min<std::int64_t>(box.size(), 1 << 15);
    const std::int64_t folded = std::min<std::int64_t>(threads, 1 << 7);
    const Partials many("cartwright::grid::partials", threads);
    const Partials few("cartwright::grid::partials", folded);
    Kokkos::parallel_for(label, Range<ExecutionSpace>(0, threads),
                         FlatAccumulate<Function, Accumulator>{box, function, many});
    Kokkos::parallel_for(label, Range<ExecutionSpace>(0, folded),
                         FoldPartials<Accumulator>{many, few});
    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), few);
    for (std::int64_t i = 0; i < folded; ++i) total.merge(on_host(i));
  } else {
    std::vector<Accumulator> partials(threads_for(box));
    on_slabs(label, box, static_cast<int>(partials.size()), [&](const Box& slab, int thread) {
      Accumulator& partial = partials[thread];
      run_slab(
          slab, function, [&](const Box& part) { return accumulate_slab(part, function, partial); },
          [&](Cell /*cell*/, const auto& result) { partial.add(Accumulator::term(result)); });
    });
    for (const Accumulator& partial : partials) total.merge(partial);
  }
}

}  // namespace cartwright::detail
