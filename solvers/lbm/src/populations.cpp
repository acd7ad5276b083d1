#include "populations.hpp"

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
HaloPlan plan_for(const Grid& grid, const Stencil& lattice, HaloDirection direction,
                  bool ghosts_stream) {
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

Populations::Populations(const std::string& name, const Grid& grid, const Stencil& lattice,
                         Precision precision, bool ghosts_stream)
    : precision_(precision),
      field_(in_precision(precision,
                          [&]<class Real>(Real) -> AnyField {
                            Field<Real> field(name, grid, {.components = lattice.size()});
                            const FieldView<Real> view = field.view();
                            data_ = &view(grid.owned().begin);
                            addresses_.y_stride = view.stride(1);
                            addresses_.z_stride = view.stride(2);
                            addresses_.direction_stride = view.component_stride();
                            return field;
                          })),
      to_ghosts_(plan_for(grid, lattice, HaloDirection::to_ghosts, ghosts_stream)),
      to_owners_(plan_for(grid, lattice, HaloDirection::to_owners, ghosts_stream)) {
  addresses_.directions = lattice.size();
  addresses_.first = grid.owned().begin;
  addresses_.ring = has_rings(grid) ? grid.domain().end.x : 0;
  for (int i = 0; i < lattice.size(); ++i) {
    addresses_.weights[i] = lattice.weights()[i];
    for (int axis = 0; axis < lattice.dimension(); ++axis)
      addresses_.velocities[i][axis] = lattice.offsets()[i][axis];
  }
}

double Populations::bytes_per_rank(const Grid& grid, int directions, Precision precision) {
  return in_precision(precision, [&]<class Real>(Real) {
    return Field<Real>::bytes_per_rank(grid, {.components = directions});
  });
}

Box Populations::core() const {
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
  return (reached == Parity::odd ? to_ghosts_ : to_owners_).start_awaited(field_);
}

}  // namespace cartwright::detail
