#include <cartwright/grid/cell_bytes.hpp>

#include "grid_state.hpp"

#include <algorithm>

namespace cartwright {
namespace {

Buffer with_components_last(const AnyField& field, const Box& box) {
  detail::BufferParts parts = field.state().values.cells(box, field.components()).parts();
  for (detail::Strided& piece : parts.pieces) {
    for (auto* axes : {&piece.extents, &piece.strides})
      std::rotate(axes->begin(), axes->begin() + 1, axes->begin() + 4);
  }
  return Buffer(std::move(parts));
}

}  // namespace

CellReader cell_reader(const FieldSource& field) {
  if (const std::optional<AnyField>& stored = field.state().stored) {
    return [stored = *stored](const Box& box, std::byte* bytes) {
      with_components_last(stored, box).copy_to(bytes);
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
