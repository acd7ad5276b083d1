#pragma once

// Values move between a field and a file a few megabytes at a time.

#include <cartwright/grid/cell_bytes.hpp>

#include <span>

namespace cartwright::detail {

inline std::int64_t cell_bytes_of(const FieldSource& field) {
  return std::int64_t{field.components()} * field.state().type.bytes;
}

/// This rank's values in small parts, and then empty ones, so that all ranks have as many.
/// Collective.
std::vector<Box> parts_to_read(const FieldSource& field);

/// Calls `write(box, values)` equally often on all ranks, until each value was given once. A box is
/// empty, or one stretch of a file in which x runs fastest and the components lie side by side.
/// Collective.
void in_stretches(const FieldSource& field,
                  const std::function<void(const Box&, std::span<const std::byte>)>& write);

}  // namespace cartwright::detail
