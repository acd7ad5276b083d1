#pragma once

#include <cartwright/detail/loops.hpp>

namespace cartwright {

/// Calls `body(Cell)` for every cell of `box`, in parallel and in no set order. Local.
template <class Body>
void for_each_cell(const char* label, const Box& box, const Body& body) {
  detail::visit_cells(label, box, body);
}

/// The same for a kernel that runs through many arrays of `T` at once, or has work at the ends of
/// its rows. `body` has three more members that take a Cell. `begin_row` and `end_row` get a row's
/// first cell, before and after all of its cells; on a CPU the row is then in the cache. `prefetch`
/// is called on a CPU alone, once for each cache line of `T`.
template <class T, class Body>
void for_each_cell_in_rows(const char* label, const Box& box, const Body& body) {
  detail::visit_rows<detail::cache_line_bytes / sizeof(T)>(label, box, body);
}

/// A hint that `address` will be used soon. Any address will do.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifndef CARTWRIGHT_DEVICE_PASS
  __builtin_prefetch(address, 0, 2);
#endif
}

}  // namespace cartwright
