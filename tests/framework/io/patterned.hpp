#pragma once

#include "framework/serial_field.hpp"
#include "support/world.hpp"

namespace cartwright::testing {

inline Grid grid_of(const std::vector<int>& cells, const Communicator& comm = world()) {
  return {comm, {.cells = cells, .stencil = von_neumann(static_cast<int>(cells.size()))}};
}

template <class T>
Field<T> patterned(const std::string& name, const Grid& grid, int components = 1, int first = 0) {
  const Field<T> field(name, grid, {.components = components});
  write_pattern(field, first);
  return field;
}

}  // namespace cartwright::testing
