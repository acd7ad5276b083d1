#include "deep_halo.hpp"

#include <algorithm>
#include <set>

namespace cartwright::detail {
namespace {

/// Its plan sends the whole box around a block, so that no repeated update reads stale values.
Stencil box_corners(Cell width, int dimension) {
  std::set<Offset> offsets;
  const Box signs{{-1, -1, -1}, {2, 2, 2}};
  for (std::int64_t i = 0; i < signs.size(); ++i) {
    Offset offset(dimension);
    for (int axis = 0; axis < dimension; ++axis) offset[axis] = signs.cell(i)[axis] * width[axis];
    offsets.insert(offset);
  }
  return Stencil({offsets.begin(), offsets.end()}, "deep halo");
}

void widen(FieldState& field, Cell width) {
  const Cell before = field.ghosts;
  for (int axis = 0; axis < 3; ++axis) width[axis] = std::max(before[axis], width[axis]);
  if (width == before) return;
  Storage values =
      allocate_like({field.name, field.grid, field.type, field.components, field.at, width});
  values.copy_cells(field.values, field.grid.owned());
  Kokkos::fence();
  field.values = std::move(values);
  field.ghosts = width;
}

bool is_alike(const AnyField& copy, const AnyInput& input) {
  return copy.components() == input.field.components() &&
         copy.state().type.bytes == input.field.state().type.bytes;
}

}  // namespace

Cell deep_halo_width(const Grid& grid, const Workload& work, int depth) {
  Cell width = work.widest;
  for (int axis = 0; axis < 3; ++axis)
    width[axis] += is_open(grid, axis) ? (depth - 1) * work.reach[axis] : 0;
  return width;
}

const DeepHalo& prepare_deep_halo(const std::vector<AnyInput>& inputs, const Workload& work,
                                  int depth) {
  FieldState& field = inputs.front().field.state();
  const Grid& grid = field.grid;
  const Cell width = deep_halo_width(grid, work, depth);
  if (!field.deep_halo || field.deep_halo->width != width) {
    field.deep_halo = std::make_shared<DeepHalo>(
        DeepHalo{width, HaloPlan(grid, {box_corners(width, grid.dimension())})});
  }
  widen(field.spare->state(), width);
  widen(field, width);

  const auto originals = std::span(inputs).subspan(1);
  std::vector<AnyField>& copies = field.deep_halo->coefficients;
  if (!std::ranges::equal(copies, originals, is_alike)) {
    copies.clear();
    for (const AnyInput& original : originals)
      widen(copies.emplace_back(scratch_like(original.field)).state(), width);
  }
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const AnyField& original = originals[i].field;
    const Reach reach = reach_of(originals[i]);
    Box read = grid.owned();  // with its ghosts at the walls, which travel too
    for (int axis = 0; axis < 3; ++axis) {
      read.begin[axis] -= reach.below[axis];
      read.end[axis] += reach.above[axis];
    }
    copies[i].state().values.copy_cells(original.state().values, read);
    field.deep_halo->plan.start(copies[i]).wait();
  }
  return *field.deep_halo;
}

}  // namespace cartwright::detail
