#include "transfer.hpp"

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/sweep.hpp>

namespace cartwright::detail {
namespace {

Cell halved_axes(const LevelShape& fine, const LevelShape& coarse) {
  Cell halved;
  for (int axis = 0; axis < 3; ++axis)
    halved[axis] = coarse.axes[axis].width > fine.axes[axis].width ? 1 : 0;
  return halved;
}

struct SumParts {
  FieldView<double> out;
  FieldView<double> in;
  Cell halved;
  Cell cells;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    const Cell first{cell.x << halved.x, cell.y << halved.y, cell.z << halved.z};
    const bool wide = halved.x != 0 && first.x + 1 < cells.x;
    const bool deep = halved.y != 0 && first.y + 1 < cells.y;
    const bool high = halved.z != 0 && first.z + 1 < cells.z;
    const auto row = [&](int dy, int dz) {
      const double* part = &in(first.x, first.y + dy, first.z + dz);
      return wide ? part[0] + part[1] : part[0];
    };
    const auto plane = [&](int dz) { return deep ? row(0, dz) + row(1, dz) : row(0, dz); };
    out(cell) = high ? plane(0) + plane(1) : plane(0);
  }
};

struct AddWhole {
  FieldView<double> in;
  Cell halved;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> own) const {
    const Cell cell = own.cell();
    return own() + in(cell.x >> halved.x, cell.y >> halved.y, cell.z >> halved.z);
  }
};

/// The faces on a coarse face conduct side by side, over the longer way between the coarse centers.
struct LengthenFace {
  LevelAxis fine;
  LevelAxis coarse;
  int axis;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> face) const {
    const int index = face.cell()[axis];
    if (index % 2 == 1 || coarse.cells == 1) return 0;
    return face() * fine.across_face(index) / coarse.across_face(index / 2);
  }
};

/// A wall keeps its own resistance, and gains that of the material up to the coarse center. The
/// gain is capped at what a uniform material would give, so that no level overrates a resistance.
struct LengthenWall {
  LevelAxis fine;
  LevelAxis coarse;
  int axis;

  KOKKOS_INLINE_FUNCTION double operator()(Near<double> wall, Near<double> faces) const {
    if (wall() == 0) return 0;
    const int index = faces.cell()[axis];
    const int inner = faces() >= faces.along(axis, 1) ? index : index + 1;
    const double face = std::fmax(faces(), faces.along(axis, 1));
    if (face == 0) return wall();
    const double own = fine.width_of(index);
    const double whole = coarse.width_of(index / 2);
    const double gained = (whole - own) / 2 / fine.across_face(inner) / face;
    return wall() / std::fmin(1 + wall() * gained, whole / own);
  }
};

}  // namespace

Box coarse_cells(Box box, Cell halved, bool first_part) {
  for (int axis = 0; axis < 3; ++axis) {
    if (halved[axis] == 0) continue;
    box =
        box.with_range(axis, (box.begin[axis] + (first_part ? 1 : 0)) / 2, (box.end[axis] + 1) / 2);
  }
  return box;
}

Stencil parts_of_a_cell(Cell halved, int dimension) {
  const Box parts{{}, {1 + halved.x, 1 + halved.y, 1 + halved.z}};
  std::vector<Offset> offsets;
  for (std::int64_t i = 0; i < parts.size(); ++i) {
    const Cell part = parts.cell(i);
    offsets.emplace_back(Offset{part.x, part.y, part.z}).resize(dimension);
  }
  return Stencil(offsets);
}

LevelTransfer::LevelTransfer(const Grid& grid, const LevelShape& fine, const LevelShape& coarse,
                             const std::optional<Vector>& like)
    : fine_(fine),
      coarse_(coarse),
      halved_(halved_axes(fine, coarse)),
      summed_(coarse_cells(grid.owned(), halved_, /*first_part=*/true)),
      later_parts_(grid, {parts_of_a_cell(halved_, grid.dimension())}),
      down_(grid.comm(), like, summed_),
      up_(grid.comm(), like, coarse_cells(grid.owned(), halved_, /*first_part=*/false)) {}

void LevelTransfer::restrict_to(const std::optional<Vector>& coarse, const Vector& fine) const {
  later_parts_.exchange(fine);
  for_each_cell("cartwright::linear::restrict", summed_,
                SumParts{down_.view(), fine.view(), halved_, fine_.domain().end});
  down_.store(coarse);
}

Stage LevelTransfer::adding(const std::optional<Vector>& coarse, const Vector& fine) const {
  up_.fetch(coarse);
  return stage(fine, AddWhole{up_.view(), halved_}, pointwise(fine));
}

void LevelTransfer::lengthen(int axis, const Vector& faces, const Vector& walls) const {
  if (halved_[axis] == 0) return;
  sweep(walls, LengthenWall{fine_.axes[axis], coarse_.axes[axis], axis}, pointwise(walls), faces);
  sweep(faces, LengthenFace{fine_.axes[axis], coarse_.axes[axis], axis}, pointwise(faces));
}

}  // namespace cartwright::detail
