#include <cartwright/grid/gather.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "grid/state.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

/// Copies the values of the owned cells among `cells`, and leaves the others zero.
struct PickOwned {
  Kokkos::View<const Cell*, MemorySpace> cells;
  Kokkos::View<std::uint8_t*, MemorySpace> picked;
  const std::uint8_t* values;
  Layout layout;
  Box owned;
  int component;
  int value_bytes;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (!owned.contains(cells(i))) return;
    const std::uint8_t* value = values + layout.index(cells(i), component) * value_bytes;
    for (int byte = 0; byte < value_bytes; ++byte) picked(i * value_bytes + byte) = value[byte];
  }
};

}  // namespace

void gather_values(const FieldSource& field, std::span<const Cell> cells, int component,
                   void* values) {
  const Grid& grid = field.grid();
  if (component < 0 || component >= field.components()) {
    throw InputError(fmt::format("the field '{}' has the components 0 to {}, not {}", field.name(),
                                 field.components() - 1, component));
  }
  for (const Cell cell : cells) {
    if (grid.domain().contains(cell)) continue;
    throw InputError(fmt::format("the cell ({}, {}, {}) is outside the grid of {} cells", cell.x,
                                 cell.y, cell.z, format_extents(grid.decomposition().cells())));
  }
  const int value_bytes = field.state().type.bytes;
  const Kokkos::View<Cell*, MemorySpace> wanted("cartwright::grid::gather_cells", cells.size());
  Kokkos::deep_copy(wanted,
                    Kokkos::View<const Cell*, Kokkos::HostSpace>(cells.data(), cells.size()));
  const Kokkos::View<std::uint8_t*, MemorySpace> picked("cartwright::grid::gather_values",
                                                        cells.size() * value_bytes);
  if (const std::optional<AnyField>& stored = field.state().stored) {
    Kokkos::parallel_for(
        "cartwright::grid::gather", Range<ExecutionSpace>(0, std::ssize(cells)),
        PickOwned{wanted, picked, static_cast<const std::uint8_t*>(values_of(*stored)),
                  layout_of(*stored), grid.owned(), component, value_bytes});
  } else {
    field.state().evaluate(
        {grid.owned(), wanted.data(), std::ssize(cells), component, 1, picked.data()});
  }
  grid.comm().allreduce(picked, std::span(static_cast<std::uint8_t*>(values), picked.size()),
                        op::bit_or);
}

}  // namespace cartwright::detail
