#pragma once

// The loops over cells. Only they and their stores know the hardware. On a CPU each thread takes a
// slab of a box and walks it in tiles of rows, with a SIMD loop along x. A GPU's are in
// flat_loops.hpp.

#include <cartwright/detail/flat_loops.hpp>
#include <cartwright/detail/outputs.hpp>
#include <cartwright/detail/share.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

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

/// How many host threads `box` has work for, and how many of those there are.
int threads_worth(const Box& box);
int threads_for(const Box& box);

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

/// Works off a slab by `quickly(slab)`, which tells whether a read has strayed, or else by
/// `slowly(cell, function of the cell)`.
template <class Function, class Quickly, class Slowly>
void run_slab(const Box& slab, const Function& function, const Quickly& quickly,
              const Slowly& slowly) {
  if constexpr (!ChecksReads<Function>) {
    quickly(slab);
  } else if (!function.is_screened()) {
    visit_in_turn(
        slab, [&](Cell cell) { slowly(cell, [&](Cell same) { return function.checked(same); }); });
  } else if (slab.size() > UINT32_MAX) {  // the count of stray reads could wrap around
    for (const int half : {0, 1}) run_slab(slab_of(slab, half, 2), function, quickly, slowly);
  } else if (quickly(slab)) {
    function.find_stray_read(slab);
  }
}

template <class Out, class Function>
struct StoreCell {
  Out out;
  Function function;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const { store_cell(out, cell, function); }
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
    visit_flat(label, box, body);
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

template <class Out, class Function>
CARTWRIGHT_FLATTENED void store_row(const Out& out, const Function& function, bool streaming, int x,
                                    int end, int y, int z) {
  using T = typename Out::Value;
  constexpr int line = cache_line_bytes / sizeof(T);
  constexpr int components = components_of<std::invoke_result_t<Function, Cell>>;
  const auto compute = [&](const auto& to, int i, int at) { put(to, i, function(Cell{at, y, z})); };
  const auto row = out.row({x, y, z});
  const int begin = x;
  do {
    const auto to_next_line = static_cast<int>(
        -reinterpret_cast<std::uintptr_t>(row[0] + (x - begin)) % cache_line_bytes / sizeof(T));
    // Several components are faster when each is stored a whole line at a time.
    const bool in_lines = streaming || components > 1;
    const int plain = in_lines && end - x - to_next_line >= line ? to_next_line : end - x;
#pragma omp simd
    for (int i = 0; i < plain; ++i) compute(row, x - begin + i, x + i);
    for (x += plain; end - x >= line; x += line) {
      if constexpr (requires { function.prefetch(Cell{}); }) {
        if (streaming) function.prefetch(Cell{x, y, z});
      }
      alignas(cache_line_bytes) T values[components * line];
      const EvenRow<T> buffer{values, line};
#pragma omp simd
      for (int i = 0; i < line; ++i) compute(buffer, i, x + i);
      if (components == 1 || streaming) {
        for (int i = 0; i < components; ++i) stream_line(row[i] + (x - begin), buffer[i]);
      } else {
        for (int i = 0; i < components; ++i) copy_line(row[i] + (x - begin), buffer[i]);
      }
    }
  } while (x < end);
}

template <class T, class Function>
CARTWRIGHT_FLATTENED void store_row(const ColoredOutput<T>& out, const Function& function,
                                    bool /*streaming*/, int x, int end, int y, int z) {
  if (!out.color.is_in_row(y, z)) return;
  x += out.color.gap_from({x, y, z});
  const EvenRow<T> row = out.row({x, y, z});
  const auto compute = [&](int i) { put(row, i, function(Cell{x + i, y, z})); };
#pragma omp simd
  for (int i = 0; i < end - x; i += 2) compute(i);
}

template <class Out, class Function>
CARTWRIGHT_FLATTENED void store_tiles(const Box& box, const Out& out, const Function& function,
                                      const LoopTuning& tuning) {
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

template <class Out, class Function>
[[gnu::flatten, gnu::noinline]] bool store_slab(const Box box, const Out out,
                                                const Function function, const LoopTuning tuning) {
  return run_loop(function, [&](const auto& at) { store_tiles(box, out, at, tuning); });
}

/// Sets the cells of `out` to `function(cell)` throughout `box`.
template <class Out, class Function>
void store_cells(const char* label, const Box& box, const Out& out, const Function& function,
                 const LoopTuning& tuning) {
  if constexpr (flat_loops) {
    if (tuning.prepare_rows != nullptr) (*tuning.prepare_rows)(box);
    visit_cells(label, box, StoreCell<Out, Function>{out, function});
  } else if (!box.empty()) {
    on_slabs(label, box, tuning.in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) {
               run_slab(
                   slab, function,
                   [&](const Box& part) { return store_slab(part, out, function, tuning); },
                   [&](Cell cell, const auto& at) { store_cell(out, cell, at); });
             });
  }
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace cartwright::detail
