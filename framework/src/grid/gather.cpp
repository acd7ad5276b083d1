#include <cartwright/grid/gather.hpp>

#include <cartwright/error.hpp>

#include "grid/places.hpp"

#include <fmt/format.h>

namespace cartwright::detail {

void gather_values(const FieldSource& field, std::span<const Cell> cells, int component,
                   void* values) {
  if (component < 0 || component >= field.components()) {
    throw InputError(fmt::format("the field '{}' has the components 0 to {}, not {}", field.name(),
                                 field.components() - 1, component));
  }
  for (const Cell cell : cells) check_inside(field.grid(), cell);
  const DeviceBytes picked = pick_owned(field, cells, component, 1);
  field.grid().comm().allreduce(
      picked, std::span(static_cast<std::uint8_t*>(values), picked.size()), op::bit_or);
}

}  // namespace cartwright::detail
