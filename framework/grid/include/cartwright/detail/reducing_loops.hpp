#pragma once

// The loops that hand each cell's result to an accumulator.

#include <cartwright/detail/loops.hpp>

#include <vector>

namespace cartwright::detail {

template <class Function, class Accumulator>
CARTWRIGHT_FLATTENED void accumulate_rows(const Box& box, const Function& function,
                                          Accumulator& total) {
  using Term = typename Accumulator::Term;
  constexpr int capacity = 1024;
  constexpr int components = components_of<decltype(Accumulator::term(function(Cell{})))>;
  constexpr int stride = capacity + cache_line_bytes / sizeof(Term);
  alignas(cache_line_bytes) Term terms[components * stride];
  int used = 0;
  const auto compute = [&](Term* to, int x, int y, int z) {
    put(EvenRow<Term>{to, stride}, 0, Accumulator::term(function(Cell{x, y, z})));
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

// NOLINTBEGIN(performance-unnecessary-value-param): no store can change a copy
template <class Function, class Accumulator>
[[gnu::flatten, gnu::noinline]] bool accumulate_slab(const Box box, const Function function,
                                                     Accumulator& total) {
  return run_loop(function, [&](const auto& at) { accumulate_rows(box, at, total); });
}
// NOLINTEND(performance-unnecessary-value-param)

/// Adds `function(cell)` throughout `box` to `total`.
template <class Function, class Accumulator>
void accumulate_cells(const char* label, const Box& box, const Function& function,
                      Accumulator& total) {
  if (box.empty()) return;
  if constexpr (on_gpu) {
    accumulate_flat(label, box, function, total);
  } else {
    std::vector<Accumulator> partials(threads_for(box));
    on_slabs(label, box, static_cast<int>(partials.size()), [&](const Box& slab, int thread) {
      Accumulator& partial = partials[thread];
      run_slab(
          slab, function, [&](const Box& part) { return accumulate_slab(part, function, partial); },
          [&](Cell cell, const auto& at) { partial.add(Accumulator::term(at(cell))); });
    });
    for (const Accumulator& partial : partials) total.merge(partial);
  }
}

}  // namespace cartwright::detail
