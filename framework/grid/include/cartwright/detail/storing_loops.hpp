#pragma once

// The loops that write each cell's result to a field.

#include <cartwright/detail/lookahead.hpp>
#include <cartwright/detail/loops.hpp>

namespace cartwright::detail {

struct LoopTuning {
  int tile_width = 1 << 30;
  int tile_rows = 1 << 30;
  bool streaming = false;    // the output outgrows the caches, so stores bypass them
  bool prefetches = false;   // the inputs, as it streams
  bool in_a_kernel = false;  // the calling thread is one of a loop's, and does the work itself
  // Along y and z, 1 or -1. Where results land on values that earlier rows have read, order counts.
  Cell way = {1, 1, 1};
  Lookahead* lookahead = nullptr;
  // If set, it is called on each few rows just before they are computed, from that thread.
  const std::function<void(const Box&)>* prepare_rows = nullptr;
};

template <class T>
inline constexpr int line_of = cache_line_bytes / sizeof(T);

/// Calls `visit(begin, end, y, z, planes)` for the rows of `box`, tile by tile. They come from
/// `most_planes` planes at once, from z upwards. Tiles cut no sliver off a row.
template <class Visit>
CARTWRIGHT_FLATTENED void walk_rows(const Box& box, const LoopTuning& tuning, int most_planes,
                                    const Visit& visit) {
  for (int left = box.begin.x, right = 0; left < box.end.x; left = right) {
    const bool is_last = box.end.x - left - cache_line_bytes < tuning.tile_width;
    right = is_last ? box.end.x : left + tuning.tile_width;
    for (int rows_done = 0, rows = 0; rows_done < box.extent(1); rows_done += rows) {
      rows = std::min(tuning.tile_rows, box.extent(1) - rows_done);
      const int low = tuning.way.y > 0 ? box.begin.y + rows_done : box.end.y - rows_done - rows;
      for (int done = 0, planes = 0; done < box.extent(2); done += planes) {
        planes = std::min(most_planes, box.extent(2) - done);
        const int z = tuning.way.z > 0 ? box.begin.z + done : box.end.z - done - planes;
        if (tuning.prepare_rows != nullptr)
          (*tuning.prepare_rows)({{left, low, z}, {right, low + rows, z + planes}});
        for (int i = 0; i < rows; ++i) {
          if (tuning.lookahead != nullptr) tuning.lookahead->fetch_for(planes * (right - left));
          visit(left, right, tuning.way.y > 0 ? low + i : low + rows - 1 - i, z, planes);
        }
      }
    }
  }
}

template <class Width, class Out, class Function>
CARTWRIGHT_FLATTENED void store_row(Width width, const Out& out, const Function& function,
                                    const LoopTuning& tuning, int x, int end, int y, int z) {
  using T = typename Out::Value;
  constexpr int line = line_of<T>;
  constexpr int components = components_of<std::invoke_result_t<Function, Cell>>;
  const auto compute = [&](const auto& to, int i, int at) { put(to, i, function(Cell{at, y, z})); };
  const auto row = out.row({x, y, z});
  const int begin = x;
  do {
    const auto to_next_line = static_cast<int>(
        -reinterpret_cast<std::uintptr_t>(row[0] + (x - begin)) % cache_line_bytes / sizeof(T));
    // Several components are faster when each is stored a whole line at a time.
    const bool in_lines = tuning.streaming || components > 1;
    const int plain = in_lines && end - x - to_next_line >= line ? to_next_line : end - x;
#pragma omp simd
    for (int i = 0; i < plain; ++i) compute(row, x - begin + i, x + i);
    for (x += plain; end - x >= line; x += line) {
      if constexpr (requires { function.prefetch(Cell{}); }) {
        if (tuning.prefetches) function.prefetch(Cell{x, y, z});
      }
      alignas(cache_line_bytes) T values[components * line];
      const EvenRow<T> buffer{values, line};
#pragma omp simd
      for (int i = 0; i < line; ++i) compute(buffer, i, x + i);
      if (components == 1 || tuning.streaming) {
        for (int i = 0; i < components; ++i) stream_line(width, row[i] + (x - begin), buffer[i]);
      } else {
        for (int i = 0; i < components; ++i) copy_line(width, row[i] + (x - begin), buffer[i]);
      }
    }
  } while (x < end);
}

template <class Width, class T, class Function>
CARTWRIGHT_FLATTENED void store_row(Width /*width*/, const ColoredOutput<T>& out,
                                    const Function& function, const LoopTuning& /*tuning*/, int x,
                                    int end, int y, int z) {
  if (!out.color.is_in_row(y, z)) return;
  x += out.color.gap_from({x, y, z});
  const EvenRow<T> row = out.row({x, y, z});
  const auto compute = [&](int i) { put(row, i, function(Cell{x + i, y, z})); };
#pragma omp simd
  for (int i = 0; i < end - x; i += 2) compute(i);
}

/// Stores a row of a line or more in each of `Planes` planes, in whole vectors, from
/// `function(first cell, x, plane)`. Two planes share their loads. The last vector overlaps the one
/// before, and so is computed before anything is stored.
template <int Planes, class Width, class Out, class Function>
CARTWRIGHT_FLATTENED void store_lines(Width width, const Out& out, const Function& function,
                                      int begin, int end, int y, int z) {
  using T = typename Out::Value;
  constexpr int line = line_of<T>;
  constexpr int components = components_of<std::invoke_result_t<Function, Cell, int, int>>;
  const auto lower = out.row({begin, y, z});
  const auto upper = out.row({begin, y, z + Planes - 1});
  const auto compute = [&](T* values, std::ptrdiff_t x, int i) CARTWRIGHT_FLATTENED_LAMBDA {
    const auto result = function(Cell{begin, y, z}, x + i, 0);
    if constexpr (Planes == 2)
      put(EvenRow<T>{values + components * line, line}, i, function(Cell{begin, y, z}, x + i, 1));
    put(EvenRow<T>{values, line}, i, result);
  };
  const auto compute_line = [&](T* values, std::ptrdiff_t x) CARTWRIGHT_FLATTENED_LAMBDA {
#pragma omp simd
    for (int i = 0; i < line; ++i) compute(values, x, i);
  };
  const auto store_line = [&](const T* values, std::ptrdiff_t x) CARTWRIGHT_FLATTENED_LAMBDA {
    for (int i = 0; i < components; ++i) {
      copy_line(width, lower[i] + x, values + i * line);
      if constexpr (Planes == 2) copy_line(width, upper[i] + x, values + (components + i) * line);
    }
  };
  const std::ptrdiff_t tail = end - begin - line;
  alignas(cache_line_bytes) T last[Planes * components * line];
  compute_line(last, tail);
  for (std::ptrdiff_t x = 0; x < tail; x += line) {
    alignas(cache_line_bytes) T values[Planes * components * line];
    compute_line(values, x);
    store_line(values, x);
  }
  store_line(last, tail);
}

struct StoreRows {
  template <class Width, class Out, class Function>
  CARTWRIGHT_FLATTENED static bool run(Width width, const Box& box, const Out& out,
                                       const Function& function, const LoopTuning& tuning) {
    return run_loop(function, [&](const auto& at) CARTWRIGHT_FLATTENED_LAMBDA {
      walk_rows(box, tuning, 1,
                [&](int begin, int end, int y, int z, int /*planes*/) CARTWRIGHT_FLATTENED_LAMBDA {
                  store_row(width, out, at, tuning, begin, end, y, z);
                });
      if (tuning.streaming) finish_streaming();
    });
  }
};

struct StoreLines {
  template <class Width, class Out, class Function>
  CARTWRIGHT_FLATTENED static bool run(Width width, const Box& box, const Out& out,
                                       const Function& function, const LoopTuning& tuning) {
    // Several components leave no registers for a second plane.
    constexpr int most = components_of<std::invoke_result_t<Function, Cell>> == 1 ? 2 : 1;
    return run_loop(function, [&](const auto& at) CARTWRIGHT_FLATTENED_LAMBDA {
      walk_rows(box, tuning, most,
                [&](int begin, int end, int y, int z, int planes) CARTWRIGHT_FLATTENED_LAMBDA {
                  if (most == 1 || planes == 1) {
                    store_lines<1>(width, out, at, begin, end, y, z);
                  } else {
                    store_lines<most>(width, out, at, begin, end, y, z);
                  }
                });
    });
  }
};

template <class Out, class Function>
struct StoreCell {
  Out out;
  Function function;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const { store_cell(out, cell, function); }
};

/// Whether a function may be called twice for a cell, which a stage's kernel may.
enum class Calls { once, repeatable };

/// Calls `visit` for each row of `box`, in the order of `tuning`.
void visit_rows_in_turn(const Box& box, const LoopTuning& tuning,
                        const std::function<void(const Box&)>& visit);

/// Sets the cells of `out` to `function(cell)` throughout `box`.
template <Calls Allowed = Calls::once, class Out, class Function>
void store_cells(const char* label, const Box& box, const Out& out, const Function& function,
                 const LoopTuning& tuning) {
  if constexpr (on_gpu) {
    if (tuning.prepare_rows != nullptr) (*tuning.prepare_rows)(box);
    visit_cells(label, box, StoreCell<Out, Function>{out, function});
  } else if (!box.empty()) {
    const auto quickly = [&](const Box& part) {
      if constexpr (Allowed == Calls::repeatable && !requires { out.color; }) {
        if (!tuning.streaming && part.extent(0) >= line_of<typename Out::Value>)
          return with_widest_vectors<StoreLines>(part, out, function, tuning);
      }
      return with_widest_vectors<StoreRows>(part, out, function, tuning);
    };
    const auto work_off = [&](const Box& slab) {
      run_slab(slab, function, quickly,
               [&](Cell cell, const auto& at) { store_cell(out, cell, at); });
    };
    if constexpr (ChecksReads<Function>) {
      if (tuning.in_a_kernel && !function.is_screened())
        return visit_rows_in_turn(box, tuning, work_off);
    }
    on_slabs(label, box, tuning.in_a_kernel ? 1 : threads_for(box),
             [&](const Box& slab, int /*thread*/) { work_off(slab); });
  }
}

}  // namespace cartwright::detail
