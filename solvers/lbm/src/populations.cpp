#include "populations.hpp"

#include "sparse/fluid_store.hpp"

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

// A shell one cell thick across x would use one value of each cache line and vector.
constexpr int shell_along_rows = 16;

bool has_rings(const Grid& grid) {
  return grid.is_periodic(0) && grid.decomposition().naming().dims()[0] == 1;
}

/// In both directions, the place for the direction i is used from the cell c_i behind it.
HaloPlan plan_for(const Grid& grid, HaloDirection direction, bool ghosts_stream) {
  const Stencil& lattice = grid.stencil();
  std::map<Offset, std::vector<int>> crossing;
  for (int i = 0; i < lattice.size(); ++i) {
    Offset offset = lattice.offsets()[i];
    if (has_rings(grid)) offset[0] = 0;
    if (offset != Offset(offset.size())) crossing[offset].push_back(i);
  }
  std::vector<Offset> offsets;
  std::vector<std::vector<int>> components;
  for (const auto& [offset, directions] : crossing) {
    offsets.push_back(offset);
    components.push_back(directions);
  }
  return {grid,
          {.stencil = Stencil(offsets),
           .components = components,
           .direction = direction,
           .wall_ghosts_write = ghosts_stream}};
}

}  // namespace

int Addresses::direction_of(Cell velocity) const {
  return static_cast<int>(std::find(velocities, velocities + directions, velocity) - velocities);
}

Populations::Populations(const Grid& grid, Precision precision, Stored stored, bool ghosts_stream)
    : grid_(grid), precision_(precision) {
  const Stencil& lattice = grid.stencil();
  addresses_.directions = lattice.size();
  for (int i = 0; i < lattice.size(); ++i) {
    addresses_.weights[i] = lattice.weights()[i];
    for (int axis = 0; axis < lattice.dimension(); ++axis)
      addresses_.velocities[i][axis] = lattice.offsets()[i][axis];
  }
  if (stored == Stored::fluid) {
    addresses_.direction_stride = Slots::lanes;
    return;
  }
  addresses_.first = grid.owned().begin;
  addresses_.ring = has_rings(grid) ? grid.domain().end.x : 0;
  const AnyField field = in_precision(precision, [&]<class Real>(Real) -> AnyField {
    Field<Real> typed("populations", grid, {.components = lattice.size()});
    const FieldView<Real> view = typed.view();
    data_ = &view(grid.owned().begin);
    addresses_.y_stride = view.stride(1);
    addresses_.z_stride = view.stride(2);
    addresses_.direction_stride = view.component_stride();
    return typed;
  });
  whole_ = {field, plan_for(grid, HaloDirection::to_ghosts, ghosts_stream),
            plan_for(grid, HaloDirection::to_owners, ghosts_stream)};
  parts_ = {grid.owned(), core(), boxes_around(grid.owned(), core())};
}

Populations::~Populations() = default;

void Populations::allocate(SlotMap slots) {
  const auto blocks = [&](int begin, int end) {
    return Box{{}, {Slots::lanes, 1, 1}}.with_range(grid_.dimension() - 1, begin, end);
  };
  parts_ = {blocks(0, slots.blocks()), blocks(slots.shell_blocks(), slots.blocks()), {}};
  if (slots.shell_blocks() > 0) parts_.shell.push_back(blocks(0, slots.shell_blocks()));
  fluid_ = std::make_unique<FluidStore>(grid_, precision_, std::move(slots));
  addresses_.slots = fluid_->slots();
  data_ = fluid_->data();
}

double Populations::bytes_per_rank(const Grid& grid, int directions, Precision precision) {
  return in_precision(precision, [&]<class Real>(Real) {
    return Field<Real>::bytes_per_rank(grid, {.components = directions});
  });
}

Box Populations::core() const {
  if (is_sparse()) return grid_.core();
  if (on_gpu && grid().comm().size() == 1) return {};  // one launch, as there is no message to hide
  Box core = grid().owned();
  for (int axis = has_rings(grid()) ? 1 : 0; axis < grid().dimension(); ++axis) {
    const bool periodic = grid().is_periodic(axis);
    const int depth = axis == 0 ? shell_along_rows : 1;
    if (periodic || core.end[axis] < grid().domain().end[axis])
      core.end[axis] -= 1 + (core.extent(axis) - 1) % depth;  // so that the rest starts on a line
    if (periodic || core.begin[axis] > 0) core.begin[axis] += depth;
  }
  return core.empty() ? Box{} : core;
}

Cell Populations::reach() const {
  const bool has_whole_rows = grid().decomposition().naming().dims()[0] == 1;
  return {has_whole_rows ? 0 : shell_along_rows, 1, grid().dimension() == 3 ? 1 : 0};
}

Exchange Populations::start_exchange(Parity reached) const {
  if (!whole_) return fluid_->start_exchange(reached);
  return (reached == Parity::odd ? whole_->to_ghosts : whole_->to_owners)
      .start_awaited(whole_->field);
}

void Populations::finish_exchange(Parity reached) const {
  if (!whole_) fluid_->finish_exchange(reached);
}

}  // namespace cartwright::detail
