#pragma once
// A rank's cells as plain bytes in host memory, as a file has them: x runs fastest, and a cell's
// components lie side by side. A component reads as zero where it has no value.

#include <cartwright/grid/derived_field.hpp>

namespace cartwright {

/// Copies the values of a box of this rank's cells to the given bytes. Local.
using CellReader = std::function<void(const Box&, std::byte*)>;

/// A reader of the present values of `field`, which must not change while it is used. Collective.
CellReader cell_reader(const FieldSource& field);

/// Sets the values in `box`, which may hold owned and ghost cells, from `bytes`. Local.
void set_cells(const AnyField& field, const Box& box, const std::byte* bytes);

}  // namespace cartwright
