#include "obstacle_map.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// The cells that meet in the middle of a link.
Box block_around(Cell cell, Cell step) {
  Box block = box_of(cell);
  for (int axis = 0; axis < 3; ++axis)
    (step[axis] < 0 ? block.begin : block.end)[axis] += step[axis];
  return block;
}

Cell reversed(Cell step) { return moved({}, step, -1); }

bool is_along_axis(Cell step) {
  return std::abs(step.x) + std::abs(step.y) + std::abs(step.z) == 1;
}

/// Half of `step` from a cell's center. Every cell that touches the point gets the same bits.
Point halfway(const Geometry& geometry, Cell cell, Cell step) {
  Point point;
  for (int axis = 0; axis < geometry.dimension; ++axis)
    point[axis] =
        geometry.origin[axis] + (cell[axis] + 0.5 + 0.5 * step[axis]) * geometry.spacing[axis];
  return point;
}

/// Of as many cells as `cells` has from `first` on, with a margin that ends at the domain's faces.
std::array<Point, 2> bounds_of(const Geometry& geometry, Cell first, const Box& cells) {
  std::array<Point, 2> bounds;
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    const auto at = [&](double index) {
      return geometry.origin[axis] +
             std::clamp(index * geometry.spacing[axis], 0.0, geometry.size[axis]);
    };
    bounds[0][axis] = at(first[axis] - tolerance);
    bounds[1][axis] = at(first[axis] + cells.extent(axis) + tolerance);
  }
  return bounds;
}

}  // namespace

ObstacleMap::ObstacleMap(const Grid& grid, const std::vector<Obstacle>& obstacles,
                         const MovingBodies& bodies)
    : grid_(grid),
      geometry_(grid.geometry()),
      box_(grown(grid.owned(), grid.dimension())),
      fluid_cells_(grid.domain().size()),
      labels_(box_.size()) {
  for (const Offset& offset : grid.stencil().offsets()) {
    const Cell step{offset[0], offset[1], grid.dimension() == 3 ? offset[2] : 0};
    if (step != Cell{}) steps_.push_back(step);
  }
  if (obstacles.empty()) return;
  // Each of these is one piece of the domain too, when it is wrapped or mirrored.
  std::vector<Box> pieces{grid.owned()};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    for (const Box& piece : std::vector(pieces)) {
      pieces.push_back(piece.with_range(axis, box_.begin[axis], box_.begin[axis] + 1));
      pieces.push_back(piece.with_range(axis, box_.end[axis] - 1, box_.end[axis]));
    }
  }
  covered_.resize(obstacles.size());
  grid.comm().fail_together([&] {
    for (int i = 0; i < std::ssize(obstacles); ++i) {
      shapes_.emplace_back(obstacles[i].shape, grid);
      if (bodies.sweeping.contains(i)) continue;
      covered_[i] = paint(i, pieces.front());
      for (const Box& ghosts : std::span(pieces).subspan(1)) paint(i, ghosts);
    }
  });
  for (std::uint16_t& each : labels_) each &= wrapped_flag - 1;
  follows_cells_ = std::ranges::all_of(shapes_, &GridShape::follows_cells);
  for (int i = 0; i < std::ssize(obstacles) && !follows_cells_; ++i) {
    if (bodies.motions[i].moves()) continue;  // a wall between two fluid cells has no velocity
    const Box around = grown(shapes_[i].extent(), grid.dimension());
    for (const Box& piece : pieces) {
      const Cell shift = moved(piece.begin, inside(piece.begin), -1);
      find_grazed(i, intersection(piece, {moved(around.begin, shift), moved(around.end, shift)}));
    }
  }
  std::ranges::sort(grazed_);
  check_cover(obstacles, bodies);
}

/// Halves `cells` as long as the surface may be near, so the work grows with the surface alone.
void ObstacleMap::find_grazed(int obstacle, const Box& cells) {
  if (cells.empty() || (cells.size() == 1 && is_solid(cells.begin))) return;
  const auto [min, max] = bounds_of(geometry_, inside(cells.begin), cells);
  if (!shapes_[obstacle].may_cut(min, max)) return;
  if (cells.size() == 1) {
    labels_[index(cells.begin)] = grazed_label;
    grazed_.push_back({index(cells.begin), obstacle});
    return;
  }
  for (const Box& half : halves_of(cells)) find_grazed(obstacle, half);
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

/// A speck may lie on a link by chance, but a wall cuts several, one of them along an axis.
bool ObstacleMap::is_wall_between_cells(int obstacle) const {
  std::vector<std::int64_t> cuts(2);  // along axes, and all
  for (const Grazed& each : grazed_) {
    const Cell cell = box_.cell(static_cast<std::int64_t>(each.index));
    if (each.obstacle != obstacle || !grid_.owned().contains(cell)) continue;
    for (const Cell step : steps_) {
      const auto [center, middle] = half_link(cell, step);
      if (!shapes_[obstacle].entry(center, middle)) continue;
      cuts[0] += is_along_axis(step) ? 1 : 0;
      ++cuts[1];
    }
  }
  grid_.comm().allreduce(cuts, cuts, op::sum);
  return cuts[0] > 0 && cuts[1] >= 3;
}

void ObstacleMap::check_cover(const std::vector<Obstacle>& obstacles, const MovingBodies& bodies) {
  const Box owned = grid_.owned();
  std::int64_t& fluid = covered_.emplace_back();
  for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
    const std::uint16_t* first = &labels_[index(owned.cell(row))];
    fluid += std::count_if(first, first + owned.extent(0),
                           [](std::uint16_t each) { return each % grazed_label == 0; });
  }
  grid_.comm().allreduce(covered_, covered_, op::sum);
  for (std::size_t i = 0; i < obstacles.size(); ++i) {
    const std::string& name = obstacles[i].name;
    if (bodies.sweeping.contains(static_cast<int>(i))) continue;
    if (shapes_[i].follows_cells() && (covered_[i] == 0 || covered_[i] == grid_.domain().size())) {
      throw InputError(
          fmt::format(
              "the obstacle '{}' has {} voxel of its image; give the values that are solid, "
              "such as value: 255, or for gray levels value: {{from: 128}}",
              name, covered_[i] == 0 ? "no" : "every"),
          "FlowProblem::obstacles." + name);
    }
    if (covered_[i] == 0 && !is_wall_between_cells(static_cast<int>(i))) {
      throw InputError(
          fmt::format(
              "the obstacle '{}' covers no cell's center and is no wall between cells: it lies "
              "outside the domain or is smaller than a cell, {:g} m; check its position and units "
              "(an STL file in mm needs a scale of 0.001), or raise GridSpec::cells",
              name, geometry_.spacing.x),
          "FlowProblem::obstacles." + name);
    }
    if (covered_[i] < grid_.domain().size()) continue;
    throw InputError(
        fmt::format("the obstacle '{}' covers every cell; check its position and units (an STL "
                    "file in mm needs a scale of 0.001). The shape is the solid, not the fluid",
                    name),
        "FlowProblem::obstacles." + name);
  }
  fluid_cells_ = fluid;
  if (fluid == 0) {
    throw InputError(
        "together the obstacles cover every cell; make them smaller or the domain larger",
        "FlowProblem::obstacles");
  }
}

Cell ObstacleMap::inside(Cell cell) const {
  const Cell cells = grid_.domain().end;
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (cell[axis] >= 0 && cell[axis] < cells[axis]) continue;
    cell[axis] = (cell[axis] < 0) == grid_.is_periodic(axis) ? cells[axis] - 1 : 0;
  }
  return cell;
}

std::span<const ObstacleMap::Grazed> ObstacleMap::grazing(Cell cell) const {
  if (labels_[index(cell)] != grazed_label) return {};
  return std::ranges::equal_range(grazed_, index(cell), {}, &Grazed::index);
}

void ObstacleMap::for_each_border_cell(const std::function<void(Cell)>& visit) const {
  const Box owned = grid_.owned();
  Box inner = grid_.domain();
  for (const Face face : grid_.walls())
    (is_upper(face) ? inner.end : inner.begin)[axis_of(face)] += is_upper(face) ? -1 : 1;
  // Whether a row around this one is solid or grazed there.
  std::vector<std::uint16_t> beside(box_.extent(0));
  for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
    Cell cell = owned.cell(row);
    std::ranges::fill(beside, 0);
    const Box rows =
        grown(box_of(cell), geometry_.dimension).with_range(0, box_.begin.x, box_.begin.x + 1);
    for (std::int64_t i = 0; i < rows.size() && !shapes_.empty(); ++i) {
      const std::uint16_t* other = &labels_[index(rows.cell(i))];
      for (std::size_t x = 0; x < beside.size(); ++x) beside[x] |= other[x];
    }
    for (std::size_t x = 1; cell.x < owned.end.x; ++cell.x, ++x) {
      const bool borders =
          !inner.contains(cell) || (beside[x - 1] | beside[x] | beside[x + 1]) != 0;
      if (borders && !is_solid(cell)) visit(cell);
    }
  }
}

std::vector<int> ObstacleMap::around(Cell cell) const {
  std::vector<int> found;
  const auto add = [&](int obstacle) {
    if (std::ranges::count(found, obstacle) == 0) found.push_back(obstacle);
  };
  const Box cells = grown(box_of(cell), geometry_.dimension);
  for (int z = cells.begin.z; z < cells.end.z && !shapes_.empty(); ++z) {
    for (int y = cells.begin.y; y < cells.end.y; ++y) {
      for (int x = cells.begin.x; x < cells.end.x; ++x) {
        if (const int there = label({x, y, z}); there != 0) add(there - 1);
        for (const Grazed& each : grazing({x, y, z})) add(each.obstacle);
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

/// A link is taken in two halves, as it may be wrapped or reflected in the middle.
std::array<Point, 2> ObstacleMap::half_link(Cell cell, Cell step) const {
  const Cell own = inside(cell);
  for (int axis = 0; axis < 3; ++axis) {
    if (own[axis] != cell[axis] && !grid_.is_periodic(axis)) step[axis] *= -1;
  }
  return {geometry_.center(own), halfway(geometry_, own, step)};
}

/// The model of a pipe's inside ends on the faces of the domain, and is meant to be open there. So
/// a link that would meet such an end turns back by this much before it.
Point ObstacleMap::clearance(Cell cell, Cell step, int obstacle) const {
  constexpr double most_gap = 0.02;  // cells
  Point back;
  for (int axis = 0; axis < geometry_.dimension && covered_[obstacle] > 0; ++axis) {
    const auto [low, high] = std::minmax({cell[axis], cell[axis] + step[axis]});
    if (grid_.is_periodic(axis) || step[axis] == 0 || (low >= 0 && high < grid_.domain().end[axis]))
      continue;
    Cell outward;
    outward[axis] = low < 0 ? -1 : 1;
    const auto [center, on_face] = half_link(inside(cell), outward);
    if (shapes_[obstacle].entry(center, on_face) > 1 - most_gap)
      back[axis] = -outward[axis] * most_gap * geometry_.spacing[axis];
  }
  return back;
}

std::optional<ObstacleMap::Hit> ObstacleMap::hit_within(Cell cell, Cell step) const {
  std::optional<Hit> first;
  for (const Grazed& each : grazing(cell)) {
    const auto [center, middle] = half_link(cell, step);
    const std::optional<double> share =
        shapes_[each.obstacle].entry(center, middle + clearance(cell, step, each.obstacle));
    if (share && (!first || *share < first->share)) first = {each.obstacle, *share};
  }
  return first;
}

/// Whether steps along the axes lead through the fluid to the end of the link.
bool ObstacleMap::has_detour(Cell cell, Cell step, bool minds_thin_bodies) const {
  for (int axis = 0; axis < 3; ++axis) {
    Cell part;
    part[axis] = step[axis];
    const Cell next = moved(cell, part);
    if (step[axis] == 0 || is_solid(next) || (minds_thin_bodies && thin_body_on(cell, part)))
      continue;
    if (has_detour(next, moved(step, part, -1), minds_thin_bodies)) return true;
  }
  return step == Cell{};
}

/// The first of the solids that touch each other in the middle of a diagonal link, if they do.
std::optional<int> ObstacleMap::pinching(Cell cell, Cell step) const {
  if (has_detour(cell, step, /*minds_thin_bodies=*/false)) return {};
  std::optional<int> first;
  const Box block = block_around(cell, step);
  for (std::int64_t i = 0; i < block.size(); ++i) {
    const Cell solid = block.cell(i);
    if (!is_solid(solid)) continue;
    auto [point, middle] = half_link(solid, moved(step, moved(cell, solid, -1), 2));
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = std::lerp(middle[axis], point[axis], 4 * tolerance);
    const int obstacle = label(solid) - 1;
    if (!shapes_[obstacle].contains(point)) return {};
    first = std::min(obstacle, first.value_or(obstacle));
  }
  return first;
}

/// A diagonal link that only touches a body in its middle may graze an edge, or pierce a foil or a
/// seam without width. It is open if there is a way around.
std::optional<int> ObstacleMap::thin_body_on(Cell cell, Cell step) const {
  if (follows_cells_) return is_along_axis(step) ? std::nullopt : pinching(cell, step);
  std::optional<int> touched;
  for (const std::optional<Hit>& hit :
       {hit_within(cell, step), hit_within(moved(cell, step), reversed(step))}) {
    if (!hit) continue;
    if (hit->share < 1 - 2 * tolerance || is_along_axis(step)) return hit->obstacle;
    if (!touched) touched = hit->obstacle;
  }
  if (!touched) return pinching(cell, step);
  return has_detour(cell, step, /*minds_thin_bodies=*/true) ? std::nullopt : touched;
}

std::optional<LinkCut> ObstacleMap::cut(Cell cell, Cell step,
                                        const std::vector<int>& nearby) const {
  if (nearby.empty()) return {};
  const Cell beyond = moved(cell, step);
  const bool thin = !is_solid(beyond);
  const std::optional<int> obstacle = thin ? thin_body_on(cell, step) : label(beyond) - 1;
  if (!obstacle) return {};
  if (follows_cells_) return LinkCut{*obstacle, 0.5, thin};
  const auto [center, middle] = half_link(cell, step);
  const auto [end, middle_again] = half_link(beyond, reversed(step));
  double share = 1;
  for (const int i : nearby) {
    const Point back = clearance(cell, step, i);
    if (const std::optional<double> early = shapes_[i].entry(center, middle + back)) {
      share = std::min(share, *early / 2);
    } else if (const std::optional<double> late = shapes_[i].entry(middle_again + back, end)) {
      share = std::min(share, (1 + *late) / 2);
    }
  }
  if (std::abs(share - 0.5) < tolerance || (thin && share == 1)) share = 0.5;
  return LinkCut{*obstacle, std::max(share, least_share), thin};
}

std::vector<Cell> ObstacleMap::cells_open_to(Face face) const {
  std::vector<Cell> found;
  const Box cells = grid_.owned_along(face);
  for (std::int64_t i = 0; i < cells.size(); ++i) {
    if (is_open(cells.cell(i), outward_of(face))) found.push_back(cells.cell(i));
  }
  return found;
}

void ObstacleMap::refuse_closed(Face closed) const {
  std::vector<std::string> open;
  for (const Face face : grid_.walls()) {
    if (grid_.comm().allreduce(cells_open_to(face).size(), op::max) > 0)
      open.emplace_back(name_of(face));
  }
  throw InputError(
      fmt::format("obstacles cover all of {}, so no fluid can pass there; let the fluid reach that "
                  "face{}",
                  name_of(closed),
                  open.empty()
                      ? ", with a domain that is no larger than the part"
                      : fmt::format(", or take one that it does reach: {}", fmt::join(open, ", "))),
      face_setting(closed));
}

void ObstacleMap::copy_to(const Field<std::uint8_t>& solid) const {
  if (shapes_.empty()) return;
  std::vector<std::uint8_t> flags(labels_.size());
  for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = labels_[i] % grazed_label != 0 ? 1 : 0;
  copy_from_host(solid, box_, flags);
}

}  // namespace cartwright::detail
