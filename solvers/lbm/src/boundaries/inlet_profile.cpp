#include "inlet_profile.hpp"

#include <cartwright/error.hpp>
#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/conjugate_gradients.hpp>

#include "formulas.hpp"

namespace cartwright::detail {
namespace {

// In place of the distance from a wall.
constexpr double joined = 2;  // to the next cell
constexpr double frictionless = 3;

}  // namespace

InletProfile::InletProfile(const Populations& flow, const FlowProblem& problem, Face face,
                           const ObstacleMap& obstacles)
    : grid_(flow.grid()),
      addresses_(flow.addresses()),
      face_(face),
      cells_(grid_.domain().with_range(axis_of(face), 0, 1)),
      walls_(6 * cells_.size()) {
  find_walls(problem, obstacles);
  for (std::int64_t i = 0; i < cells_.size(); ++i) open_cells_ += is_open(i) ? 1 : 0;
  if (open_cells_ == 0) obstacles.refuse_closed(face);
  solve();

  ExactSum delivered;
  for (std::int64_t i = 0; i < cells_.size(); ++i) delivered.add(of_cell(cells_.cell(i)));
  const double scale = open_cells_ / delivered.value();
  for (double& each : speeds_) each *= scale;
}

std::int64_t InletProfile::index_of(Cell cell) const {
  cell[axis_of(face_)] = 0;
  return index_in(cells_, wrapped(cell, grid_));
}

void InletProfile::find_walls(const FlowProblem& problem, const ObstacleMap& obstacles) {
  const auto wall_towards = [&](Cell cell, Face side) {
    const int axis = axis_of(side);
    if (axis == axis_of(face_) || axis >= grid_.dimension()) return frictionless;
    const Cell step = outward_of(side);
    const std::optional<LinkCut> cut = obstacles.cut(cell, step, obstacles.around(cell));
    if (cut) return cut->share;
    if (!grid_.is_periodic(axis) && !grid_.domain().contains(moved(cell, step)))
      return velocity_of(problem.boundary(side)) != nullptr ? 0.5 : frictionless;
    return cells_.extent(axis) > 1 ? joined : frictionless;
  };
  grid_.comm().fail_together([&] {
    for (const Cell cell : obstacles.cells_open_to(face_)) {
      for (int side = 0; side < 6; ++side)
        walls_[6 * index_of(cell) + side] = wall_towards(cell, static_cast<Face>(side));
    }
  });
  grid_.comm().allreduce(walls_, walls_, op::max);
}

double InletProfile::wall_at(Cell cell, int axis, int side) const {
  const double wall = walls_[6 * index_of(cell) + static_cast<int>(face_of(axis, side > 0))];
  cell[axis] += side;
  return wall == joined && !is_open(index_of(cell)) ? 0.5 : wall;
}

/// Poisson's equation, with the walls at their true distances (Gibou et al. 2002).
void InletProfile::solve() {
  using Kind = GridMatrix::Term::Kind;
  GridSpec spec{.cells = {}, .stencil = von_neumann(grid_.dimension()), .mapping = "none"};
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    spec.cells.push_back(cells_.extent(axis));
    spec.periodic.push_back(grid_.is_periodic(axis));
  }
  const Grid own(grid_.comm().split(grid_.comm().rank()), spec);
  const Field<double> field("inlet_profile", own);
  const auto set_field = [&](const auto& value_at) {
    speeds_.assign(cells_.size(), 0);
    for (std::int64_t i = 0; i < cells_.size(); ++i) {
      if (is_open(i)) speeds_[i] = value_at(cells_.cell(i));
    }
    copy_from_host(field, cells_, speeds_);
  };
  const StoredMatrix matrix(own);
  bool has_walls = false;
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    set_field([&](Cell cell) { return wall_at(cell, axis, -1) == joined ? 1.0 : 0.0; });
    matrix.set({Kind::lower_face, axis}, field);
    set_field([&](Cell cell) {
      double sum = 0;
      for (const int side : {-1, 1})
        sum += wall_at(cell, axis, side) < joined ? 1 / wall_at(cell, axis, side) : 0;
      has_walls = has_walls || sum > 0;
      return sum;
    });
    matrix.set({Kind::walls, axis}, field);
  }
  set_field([](Cell) { return 1.0; });
  if (!has_walls) return;
  ConjugateGradients solver(own);
  solver.set_matrix(matrix);
  assign(solver.residual(), field);
  solver.solve(field, 1e-10);
  std::vector<Cell> all(cells_.size());
  for (std::int64_t i = 0; i < cells_.size(); ++i) all[i] = cells_.cell(i);
  speeds_ = gather(field, all);
}

VelocityOpening InletProfile::mean_of(const FlowRateOpening& given) const {
  const Geometry& geometry = grid_.geometry();
  const double area = open_cells_ * geometry.cell_volume() / geometry.spacing.x;
  VelocityOpening opening;
  opening.velocity[axis_of(face_)] = given.rate.times((is_upper(face_) ? -1 : 1) / area);
  return opening;
}

double InletProfile::peak() const { return std::ranges::max(speeds_); }

double InletProfile::of_cell(Cell cell) const {
  double sum = 0;
  for (int i = 1; i < addresses_.directions; ++i) {
    const Cell step = addresses_.velocities[i];
    if (step[axis_of(face_)] > 0) sum += 6 * addresses_.weights[i] * on_link(cell, step);
  }
  return sum;
}

double InletProfile::on_link(Cell cell, Cell step) const {
  if (!is_open(index_of(cell))) return 0;
  const double own = speeds_[index_of(cell)];
  double speed = own;
  for (int axis = 0; axis < 3; ++axis) {
    const double wall = step[axis] != 0 ? wall_at(cell, axis, step[axis]) : frictionless;
    Cell next = cell;
    next[axis] += step[axis];
    if (wall == joined) speed += (speeds_[index_of(next)] - own) / 2;
    if (wall < joined) speed -= own / (2 * wall);
  }
  return std::max(speed, 0.0);
}

}  // namespace cartwright::detail
