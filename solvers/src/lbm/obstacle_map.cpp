#include "obstacle_map.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>

#include "populations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

constexpr std::uint16_t wrapped_flag = 1U << 15U;

// Of a link. It absorbs the rounding of an STL file's floats, so that a surface on the cells' faces
// lies exactly halfway, and a link that grazes its edge is not cut.
constexpr double tolerance = 2e-4;

// The interpolation is only neutrally stable for a wall through the cell's center.
constexpr double least_share = 0.01;

Box grown(Box box, int dimension) {
  for (int axis = 0; axis < dimension; ++axis)
    box = box.with_range(axis, box.begin[axis] - 1, box.end[axis] + 1);
  return box;
}

Box common(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a = a.with_range(axis, std::max(a.begin[axis], b.begin[axis]),
                     std::min(a.end[axis], b.end[axis]));
  }
  return a;
}

/// Half of `step` from a cell's center. Every cell that touches the point gets the same bits.
Point halfway(const Geometry& geometry, Cell cell, Cell step) {
  Point point;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    point[axis] =
        geometry.origin[axis] + (cell[axis] + 0.5 + 0.5 * step[axis]) * geometry.spacing[axis];
  return point;
}

struct CopyRows {
  Kokkos::View<const std::uint8_t*> from;
  FieldView<std::uint8_t> to;
  Box box;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    const std::int64_t row =
        std::int64_t{cell.z - box.begin.z} * box.extent(1) + cell.y - box.begin.y;
    to(cell) = from(row * box.extent(0) + cell.x - box.begin.x);
  }
};

}  // namespace

ObstacleMap::ObstacleMap(const Grid& grid, const std::vector<Obstacle>& obstacles)
    : grid_(grid),
      geometry_(grid.geometry()),
      box_(grown(grid.owned(), grid.dimension())),
      fluid_cells_(grid.domain().size()),
      labels_(box_.size()) {
  if (obstacles.empty()) return;
  // Each of these is one piece of the domain too, when it is wrapped or mirrored.
  std::vector<Box> pieces{grid.owned()};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    for (const Box& piece : std::vector(pieces)) {
      pieces.push_back(piece.with_range(axis, box_.begin[axis], box_.begin[axis] + 1));
      pieces.push_back(piece.with_range(axis, box_.end[axis] - 1, box_.end[axis]));
    }
  }
  std::vector<std::int64_t> covered(obstacles.size());
  grid.comm().fail_together([&] {
    for (int i = 0; i < std::ssize(obstacles); ++i) {
      if (shapes_.emplace_back(obstacles[i].shape, grid).is_mesh()) meshes_.push_back(i);
      covered[i] = paint(i, pieces.front());
      for (const Box& ghosts : std::span(pieces).subspan(1)) paint(i, ghosts);
    }
  });
  for (std::uint16_t& each : labels_) each &= wrapped_flag - 1;
  check_cover(obstacles, covered);
}

/// An obstacle takes the cells of another's periodic image, so a body may be listed on both sides.
std::int64_t ObstacleMap::paint(int obstacle, const Box& cells) {
  const Cell shift = moved(cells.begin, inside(cells.begin), -1);
  std::int64_t count = 0;
  shapes_[obstacle].for_each_covered({moved(cells.begin, shift, -1), moved(cells.end, shift, -1)},
                                     [&](Cell cell, bool wrapped) {
                                       ++count;
                                       std::uint16_t& there = labels_[index(moved(cell, shift))];
                                       if (there == 0 || (there >= wrapped_flag && !wrapped))
                                         there = obstacle + 1 + (wrapped ? wrapped_flag : 0);
                                     });
  return count;
}

void ObstacleMap::check_cover(const std::vector<Obstacle>& obstacles,
                              std::vector<std::int64_t> covered) {
  const Box owned = grid_.owned();
  std::int64_t& fluid = covered.emplace_back();
  for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
    const std::uint16_t* first = &labels_[index(owned.cell(row))];
    fluid += std::count(first, first + owned.extent(0), 0);
  }
  grid_.comm().allreduce(covered, covered, op::sum);
  for (std::size_t i = 0; i < obstacles.size(); ++i) {
    const std::string& name = obstacles[i].name;
    if (covered[i] == 0) {
      throw InputError(
          fmt::format(
              "the obstacle '{}' covers no cell's center: it lies outside the domain or is "
              "thinner than a cell, {:g} m; check its position and units (an STL file in mm "
              "needs scale: 0.001), or raise domain.cells",
              name, geometry_.spacing.x),
          "obstacles." + name);
    }
    if (covered[i] < grid_.domain().size()) continue;
    throw InputError(
        fmt::format("the obstacle '{}' covers every cell; make it smaller or the domain "
                    "larger (the shape is the solid, not the fluid)",
                    name),
        "obstacles." + name);
  }
  fluid_cells_ = fluid;
  if (fluid == 0) {
    throw InputError(
        "together the obstacles cover every cell; make them smaller or the domain larger",
        "obstacles");
  }
}

std::size_t ObstacleMap::index(Cell cell) const {
  const auto row =
      static_cast<std::size_t>(cell.z - box_.begin.z) * box_.extent(1) + (cell.y - box_.begin.y);
  return row * box_.extent(0) + (cell.x - box_.begin.x);
}

Cell ObstacleMap::inside(Cell cell) const {
  const Cell cells = grid_.domain().end;
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (cell[axis] >= 0 && cell[axis] < cells[axis]) continue;
    cell[axis] = (cell[axis] < 0) == grid_.is_periodic(axis) ? cells[axis] - 1 : 0;
  }
  return cell;
}

Box ObstacleMap::neighborhood(Cell cell) const {
  return grown({cell, moved(cell, {1, 1, 1})}, geometry_.dimension);
}

bool ObstacleMap::has_triangle_near(int obstacle, Cell cell) const {
  return shapes_[obstacle].has_triangle_near(geometry_.center(cell), 1.01 * geometry_.spacing.x);
}

void ObstacleMap::for_each_border_cell(const std::function<void(Cell)>& visit) const {
  const Box owned = grid_.owned();
  Box inner = grid_.domain();
  for (const Face face : grid_.walls())
    (is_upper(face) ? inner.end : inner.begin)[axis_of(face)] += is_upper(face) ? -1 : 1;
  std::vector<std::uint16_t> beside(
      box_.extent(0));  // whether a row around this one is solid there
  for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
    Cell cell = owned.cell(row);
    std::ranges::fill(beside, 0);
    const Box rows = neighborhood(cell).with_range(0, box_.begin.x, box_.begin.x + 1);
    for (std::int64_t i = 0; i < rows.size() && !shapes_.empty(); ++i) {
      const std::uint16_t* other = &labels_[index(rows.cell(i))];
      for (std::size_t x = 0; x < beside.size(); ++x) beside[x] |= other[x];
    }
    for (std::size_t x = 1; cell.x < owned.end.x; ++cell.x, ++x) {
      const auto is_near = [&](int mesh) { return has_triangle_near(mesh, cell); };
      const bool borders =
          !inner.contains(cell) || (beside[x - 1] | beside[x] | beside[x + 1]) != 0;
      if ((borders || !meshes_.empty()) && !is_solid(cell) &&
          (borders || std::ranges::any_of(meshes_, is_near)))
        visit(cell);
    }
  }
}

std::vector<int> ObstacleMap::around(Cell cell) const {
  std::vector<int> found;
  const auto add = [&](int obstacle) {
    if (std::ranges::count(found, obstacle) == 0) found.push_back(obstacle);
  };
  const Box cells = neighborhood(cell);
  for (std::int64_t i = 0; i < cells.size() && !shapes_.empty(); ++i) {
    if (const int there = label(cells.cell(i)); there != 0) add(there - 1);
  }
  for (const int mesh : meshes_) {
    if (has_triangle_near(mesh, cell)) add(mesh);
  }
  std::ranges::sort(found);
  return found;
}

bool ObstacleMap::covers_any(int obstacle, const Box& cells) const {
  for (int z = cells.begin.z; z < cells.end.z; ++z) {
    for (int y = cells.begin.y; y < cells.end.y; ++y) {
      const std::uint16_t* row = &labels_[index({cells.begin.x, y, z})];
      if (std::count(row, row + cells.extent(0), obstacle + 1) > 0) return true;
    }
  }
  return false;
}

/// A link is taken in two halves, as it may be wrapped or reflected in the middle.
std::optional<LinkCut> ObstacleMap::cut(Cell cell, Cell step,
                                        const std::vector<int>& nearby) const {
  if (nearby.empty()) return {};
  const Cell beyond = moved(cell, step);
  const Cell end = inside(beyond);
  Cell back;
  for (int axis = 0; axis < 3; ++axis) {
    const bool reflected = end[axis] != beyond[axis] && !grid_.is_periodic(axis);
    back[axis] = reflected ? step[axis] : -step[axis];
  }
  const auto first_half = [&](int i) {
    return shapes_[i].entry(geometry_.center(cell), halfway(geometry_, cell, step));
  };
  if (is_solid(beyond)) {
    double share = 1;
    for (const int i : nearby) {
      if (const std::optional<double> early = first_half(i)) {
        share = std::min(share, *early / 2);
      } else if (const auto late =
                     shapes_[i].entry(halfway(geometry_, end, back), geometry_.center(end))) {
        share = std::min(share, (1 + *late) / 2);
      }
    }
    if (std::abs(share - 0.5) < tolerance) share = 0.5;
    return LinkCut{label(beyond) - 1, std::max(share, least_share), false};
  }
  const Box seen_by_both = common(neighborhood(cell), neighborhood(beyond));
  for (const int i : nearby) {
    if (!shapes_[i].is_mesh() && !covers_any(i, seen_by_both)) continue;
    const auto blocks = [](std::optional<double> hit) {
      return hit.value_or(1) < 1 - 2 * tolerance;
    };
    if (blocks(first_half(i)) ||
        blocks(shapes_[i].entry(geometry_.center(end), halfway(geometry_, end, back))))
      return LinkCut{i, 0.5, true};
  }
  return {};
}

void ObstacleMap::copy_to(const Field<std::uint8_t>& solid) const {
  if (shapes_.empty()) return;
  const Kokkos::View<std::uint8_t*> flags("cartwright::lbm::solid", labels_.size());
  const auto on_host = Kokkos::create_mirror_view(flags);
  for (std::size_t i = 0; i < labels_.size(); ++i) on_host(i) = labels_[i] != 0 ? 1 : 0;
  Kokkos::deep_copy(flags, on_host);
  for_each_cell("cartwright::lbm::solid", grid_.owned(), CopyRows{flags, solid.view(), box_});
}

}  // namespace cartwright::detail
