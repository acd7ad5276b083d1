#pragma once

#include <cartwright/detail/loops.hpp>

namespace cartwright {

/// Calls `body(Cell)` for every cell of `box`, in parallel and in no set order. Local.
template <class Body>
void for_each_cell(const char* label, const Box& box, const Body& body) {
  detail::visit_cells(label, box, body);
}

}  // namespace cartwright
