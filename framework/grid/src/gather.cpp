#include <cartwright/grid/gather.hpp>

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>

#include "grid_state.hpp"
#include "places.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::detail {

void gather_values(const FieldSource& field, std::span<const Cell> cells, int component,
                   void* values) {
  const Communicator& comm = field.grid().comm();
  const std::uint64_t request = checksum(std::as_bytes(cells), sizeof(int), 0) + component;
  std::array greatest{request, ~request};
  comm.allreduce(greatest, greatest, op::max);
  if (greatest[0] != ~greatest[1]) {
    throw InputError(fmt::format(
        "gather: the ranks ask for different cells or components of the field '{}'; give all the "
        "same, or use sample_cells",
        field.name()));
  }
  check_component(field, component);
  const Grid& grid = field.grid();
  const Box domain = extended(grid, grid.domain(), extension_of(grid, field.at(), component));
  for (const Cell cell : cells) check_inside(grid, domain, cell);
  const DeviceBytes picked = pick_owned(field, cells, component, 1);
  comm.allreduce(picked, std::span(static_cast<std::uint8_t*>(values), picked.size()), op::bit_or);
}

}  // namespace cartwright::detail
