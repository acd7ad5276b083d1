#pragma once

// The loops over cells. Only they and their stores know the hardware. On a CPU each thread takes a
// slab of a box, with a SIMD loop along x. A GPU's are in flat_loops.hpp.

#include <cartwright/detail/flat_loops.hpp>
#include <cartwright/detail/outputs.hpp>
#include <cartwright/detail/share.hpp>
#include <cartwright/detail/vectors.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace cartwright::detail {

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

// GCC does not vectorize a SIMD loop whose own body makes a struct; the lambdas hide that.

/// The innermost loop. On a wall across x, a lean one along y keeps many cache misses in flight.
enum class Run { along_x, along_y };

template <Run Inner>
struct VisitSlab {
  template <class Width, class Body>
  CARTWRIGHT_FLATTENED static void run(Width /*width*/, const Box& box, const Body& given) {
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
};

template <Run Inner = Run::along_x, class Body>
void visit_cells(const char* label, const Box& box, const Body& body, bool in_a_kernel = false) {
  if (box.empty()) return;
  if constexpr (on_gpu) {
    visit_flat(label, box, body);
  } else {
    on_slabs(label, box, in_a_kernel ? 1 : threads_for(box), [&](const Box& slab, int /*thread*/) {
      if constexpr (Inner == Run::along_x) {
        with_widest_vectors<VisitSlab<Inner>>(slab, body);
      } else {
        with_built_vectors<VisitSlab<Inner>>(slab, body);
      }
    });
  }
}

template <int Line>
struct VisitSlabInRows {
  template <int Bytes, class Body>
  CARTWRIGHT_FLATTENED static void run(Vectors<Bytes> /*width*/, const Box& box,
                                       const Body& given) {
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
        if constexpr (Bytes < cache_line_bytes) {
          for (; x < end; ++x) visit(x, y, z);
        } else if (const int rest = end - x; rest > 0) {  // masks make it one more vector
#pragma omp simd
          for (int i = 0; i < Line; ++i) {
            if (i < rest) visit(x + i, y, z);
          }
        }
        body.end_row(Cell{begin, y, z});
      }
    }
  }
};

template <class Body, bool Begins>
struct VisitRowEnd {
  Body body;
  KOKKOS_INLINE_FUNCTION void operator()(Cell first) const {
    Begins ? body.begin_row(first) : body.end_row(first);
  }
};

/// Whether `begin_row` and `end_row` have anything to do, other than to prefetch.
struct RowWork {
  bool at_begin = true;
  bool at_end = true;
};

/// On a GPU each end of the rows takes a launch, which a body can spare by a member `row_work`.
template <int Line, class Body>
void visit_rows(const char* label, const Box& box, const Body& body, bool in_a_kernel = false) {
  if (box.empty()) return;
  const Box firsts = box.with_range(0, box.begin.x, box.begin.x + 1);
  if constexpr (on_gpu) {
    RowWork work;
    if constexpr (requires { body.row_work(); }) work = body.row_work();
    if (work.at_begin) visit_cells(label, firsts, VisitRowEnd<Body, true>{body});
    visit_cells(label, box, body);
    if (work.at_end) visit_cells(label, firsts, VisitRowEnd<Body, false>{body});
  } else {
    on_slabs(label, firsts, in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) {
               if (slab.empty()) return;
               with_widest_vectors<VisitSlabInRows<Line>>(
                   slab.with_range(0, box.begin.x, box.end.x), body);
             });
  }
}

}  // namespace cartwright::detail
