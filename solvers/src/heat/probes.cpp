#include <cartwright/solvers/heat.hpp>

#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cartwright {
namespace {

/// Where a point lies along one axis: in a cell, part of the way to one of its faces.
struct Bracket {
  int own = 0;
  int beyond = 0;       // the cell across that face; the same cell if it is a wall
  double fraction = 0;  // 0 at the center, 1 on the face
  const detail::Wall* wall = nullptr;
};

Bracket bracket(const detail::HeatState& state, int axis, double coordinate) {
  const Geometry& geometry = state.grid.geometry();
  const int cells = state.grid.domain().end[axis];
  const double at = std::clamp((coordinate - geometry.origin[axis]) / geometry.spacing[axis], 0.0,
                               static_cast<double>(cells));
  Bracket result;
  result.own = std::min(static_cast<int>(at), cells - 1);
  const bool upper = at > result.own + 0.5;
  result.fraction = 2 * std::abs(at - (result.own + 0.5));
  const int beyond = result.own + (upper ? 1 : -1);
  result.beyond = (beyond + cells) % cells;
  if (result.beyond != beyond && !state.grid.is_periodic(axis)) {
    result.beyond = result.own;
    result.wall = &state.wall(face_of(axis, upper));
  }
  return result;
}

struct Sample {
  double temperature;
  double conductivity;
  Point position;
};

/// The eight cells around a point: bit `axis` of the index picks the one beyond.
std::array<Sample, 8> gather_samples(detail::HeatState& state,
                                     const std::array<Bracket, 3>& brackets) {
  std::vector<Cell> cells(8);
  for (unsigned corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis) {
      cells[corner][axis] = (corner >> axis & 1U) != 0 ? brackets[axis].beyond : brackets[axis].own;
    }
  }
  const std::vector<double> temperatures = gather(state.temperature, cells);
  const std::vector<std::uint8_t> materials = state.medium.is_uniform()
                                                  ? std::vector<std::uint8_t>(8)
                                                  : gather(state.medium.index(), cells);
  std::array<Sample, 8> samples{};
  for (std::size_t i = 0; i < 8; ++i) {
    samples[i] = {temperatures[i], state.medium.materials()[materials[i]].conductivity,
                  state.grid.geometry().center(cells[i])};
  }
  return samples;
}

}  // namespace

/// One axis after the other, it interpolates between a center and a face. The face has the
/// temperature that makes the flux through it continuous, or the one that the wall gives it.
double HeatSolver::temperature_at(Point point) const {
  const Grid& grid = state_->grid;
  if (!grid.geometry().contains(point)) {
    throw InputError(
        fmt::format("the point ({}, {}, {}) is outside the grid", point.x, point.y, point.z));
  }
  std::array<Bracket, 3> brackets{};
  std::vector<int> axes;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    brackets[axis] = bracket(*state_, axis, point[axis]);
    axes.push_back(axis);
  }
  // Walls with a set temperature come last, so that a point on one gets exactly that.
  std::ranges::stable_sort(axes, {}, [&](int axis) {
    const Bracket& along = brackets[axis];
    return along.wall != nullptr && along.wall->kind() == detail::WallKind::temperature
               ? along.fraction
               : -1;
  });

  std::array<Sample, 8> samples = gather_samples(*state_, brackets);
  for (const int axis : axes) {
    const Bracket& along = brackets[axis];
    for (unsigned corner = 0; corner < 8; ++corner) {
      if ((corner >> axis & 1U) != 0) continue;
      Sample& own = samples[corner];
      const Sample& beyond = samples[corner | 1U << axis];
      const double share = beyond.conductivity / (own.conductivity + beyond.conductivity);
      const double on_face = along.wall != nullptr
                                 ? along.wall->surface_temperature(
                                       own.position, time(), own.temperature, own.conductivity)
                                 : std::lerp(own.temperature, beyond.temperature, share);
      own.temperature = std::lerp(own.temperature, on_face, along.fraction);
      own.position[axis] = point[axis];
    }
  }
  return samples.front().temperature;
}

}  // namespace cartwright
