#include <cartwright/grid/cell_bytes.hpp>

#include "grid_state.hpp"

#include <algorithm>

namespace cartwright {
namespace {

Buffer with_components_last(const AnyField& field, const Box& box) {
  const detail::Storage& values = field.state().values;
  detail::BufferParts parts = values.empty_parts();
  if (!box.empty()) parts.pieces.push_back(values.piece(box, 0, field.components(), {2, 1, 0, 3}));
  return Buffer(std::move(parts));
}

/// What a component holds beyond its own places is a ghost, which would tie a file to the ranks.
void zero_missing(const AnyField& field, const Box& box, std::byte* bytes) {
  const std::int64_t value_bytes = field.state().type.bytes;
  for (int component = 0; component < field.components(); ++component) {
    for (const Box& beyond : boxes_around(box, intersection(box, field.domain(component)))) {
      for (std::int64_t i = 0; i < beyond.size(); ++i) {
        const Cell cell = beyond.cell(i);
        const std::int64_t row =
            std::int64_t{cell.z - box.begin.z} * box.extent(1) + cell.y - box.begin.y;
        const std::int64_t index = row * box.extent(0) + cell.x - box.begin.x;
        std::fill_n(bytes + (index * field.components() + component) * value_bytes, value_bytes,
                    std::byte{0});
      }
    }
  }
}

}  // namespace

CellReader cell_reader(const FieldSource& field) {
  if (const std::optional<AnyField>& stored = field.state().stored) {
    return [stored = *stored](const Box& box, std::byte* bytes) {
      with_components_last(stored, box).copy_to(bytes);
      if (detail::is_mixed(stored.at())) zero_missing(stored, box, bytes);
    };
  }
  return [field, evaluate = field.state().evaluator()](const Box& box, std::byte* bytes) {
    const detail::Memory values(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::grid::derived_values"),
        box.size() * field.components() * field.state().type.bytes);
    evaluate({box, nullptr, box.size(), 0, field.components(), values.data()});
    Kokkos::fence();
    ConstBuffer(values).copy_to(bytes);
  };
}

void set_cells(const AnyField& field, const Box& box, const std::byte* bytes) {
  with_components_last(field, box).copy_from(bytes);
  Kokkos::fence();
}

}  // namespace cartwright
