// A probe is a weighted mean of the cells around it. Each weight is that of linear interpolation,
// times the conductivity of the straight way from the cell's node to the point. That is exact
// across layers, lets a metal set the temperature where it meets an insulator, and favors no axis.
// To that comes the rise that a source in the layers between the nodes makes.

#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/heat.hpp>

#include "materials/layers.hpp"
#include "state.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

namespace cartwright {
namespace detail {
namespace {

/// The cells around a point. Their indices and places go on across a periodic face.
class Surroundings {
 public:
  Surroundings(const HeatState& state, Point point) : state_(state), point_(point) {
    const Geometry& geometry = state.grid.geometry();
    for (int axis = 0; axis < geometry.dimension; ++axis) {
      const double at = (point[axis] - geometry.origin[axis]) / geometry.spacing[axis];
      own_[axis] = std::clamp(static_cast<int>(at), 0, state.grid.domain().end[axis] - 1);
    }
    const Point node = node_of(own_);
    for (int axis = 0; axis < geometry.dimension; ++axis) {
      const bool is_above = point[axis] > node[axis];
      Cell beyond = own_;
      beyond[axis] += is_above ? 1 : -1;
      if (state.grid.domain().contains(beyond) || state.grid.is_periodic(axis)) {
        step_[axis] = is_above ? 1 : -1;
        share_[axis] = (point[axis] - node[axis]) / (node_of(beyond)[axis] - node[axis]);
      } else {
        walls_.push_back(&state.wall(face_of(axis, is_above)));
      }
    }
  }

  double temperature() {
    std::vector<Cell> cells;
    std::vector<Cell> in_domain;
    std::vector<double> weights;
    for (unsigned corner = 0; corner < 8; ++corner) {
      Cell cell = own_;
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_beyond = (corner >> axis & 1U) != 0;
        cell[axis] += is_beyond ? step_[axis] : 0;
        weight *= is_beyond ? share_[axis] : 1 - share_[axis];
      }
      if (weight <= 0) continue;
      cells.push_back(cell);
      in_domain.push_back(wrapped(cell, state_.grid));
      weights.push_back(weight * conductivity_from(cell));
    }
    const std::vector<double> values = gather(state_.temperature, in_domain);
    // Differences from one value keep a uniform temperature exact.
    double rise = 0;
    double total = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      rise += weights[i] * (toward_walls(cells[i], values[i]) - values.front());
      total += weights[i];
    }
    return values.front() + rise / total + rise_from_source();
  }

 private:
  const MixedCell& content_of(Cell cell) {
    const auto known = std::ranges::find(contents_, cell, &std::pair<Cell, MixedCell>::first);
    if (known != contents_.end()) return known->second;
    return contents_.emplace_back(cell, arrangement().analyze(wrapped(cell, state_.grid))).second;
  }

  /// From where a cell lies in the domain to where it lies as seen from the point.
  [[nodiscard]] Point offset_of(Cell cell) const {
    const Geometry& geometry = state_.grid.geometry();
    return geometry.center(cell) - geometry.center(wrapped(cell, state_.grid));
  }

  Point node_of(Cell cell) { return arrangement().node_of(content_of(cell)) + offset_of(cell); }

  /// The mean along a straight way from a point in `cell` to one in `last`.
  double conductivity_between(Cell cell, Point from, Cell last, Point to) {
    if (from == to)
      return arrangement().conductivity(content_of(cell).scene.material_at(from - offset_of(cell)));
    const Bounds end = content_of(last).scene.box().moved(offset_of(last));
    double resistance = 0;
    for (double done = 0; done < 1;) {
      double next = 1;
      int crossed = -1;
      for (int axis = 0; axis < 3; ++axis) {
        if (cell[axis] == last[axis]) continue;
        const double face = (cell[axis] > last[axis] ? end.max : end.min)[axis];
        const double share = (face - from[axis]) / (to[axis] - from[axis]);
        if (share >= next) continue;
        next = share;
        crossed = axis;
      }
      const Point start = from - offset_of(cell);
      if (next > done) {
        resistance += arrangement().resistance(content_of(cell), start + done * (to - from),
                                               start + next * (to - from));
      }
      if (crossed >= 0) cell[crossed] = last[crossed];
      done = std::max(done, next);
    }
    return length(to - from) / resistance;
  }

  /// The way starts at the anchor, as the node may lie just beside a thin sheet. What the node's
  /// shift changes is then found along each axis alone.
  double conductivity_from(Cell cell) {
    const Point anchor = content_of(cell).anchor + offset_of(cell);
    Point to = point_;
    for (const Wall* wall : walls_)
      to[axis_of(wall->face())] = content_of(own_).anchor[axis_of(wall->face())];
    double result = conductivity_between(cell, anchor, own_, to);
    for (int axis = 0; axis < 3; ++axis) {
      if (step_[axis] == 0 || content_of(cell).shift[axis] == 0) continue;
      Cell last = cell;
      last[axis] = own_[axis];
      Point shifted = anchor;
      shifted[axis] = node_of(cell)[axis];
      Point level = anchor;
      level[axis] = to[axis];
      result *= conductivity_between(cell, shifted, last, level) /
                conductivity_between(cell, anchor, last, level);
    }
    return result;
  }

  /// The least of those across the layers of each axis, as heat takes the easiest way.
  double rise_from_source() {
    std::optional<double> least;
    for (int axis = 0; axis < state_.grid.dimension() && state_.source; ++axis) {
      const std::optional<SourceLine> line = line_through_point(axis);
      if (!line) continue;
      const bool is_steady = state_.steady_result || state_.steady_solve;
      const double rise = line->rise(state_.problem.source,
                                     is_steady ? std::nullopt : std::optional(state_.time()));
      if (!least || std::abs(rise) < std::abs(*least)) least = rise;
    }
    return least.value_or(0);
  }

  /// From the own node's plane to the next one's, or to the wall. Nothing unless it crosses layers
  /// and ends in the materials of those nodes.
  std::optional<SourceLine> line_through_point(int axis) {
    Cell next = own_;
    next[axis] += step_[axis];
    if (content_of(own_).layers[axis].empty() && content_of(next).layers[axis].empty()) return {};
    const auto level_with_node = [&](Cell cell) {
      Point point = point_ - offset_of(cell);
      point[axis] = arrangement().node_of(content_of(cell))[axis];
      return point;
    };
    for (const Cell cell : {own_, next}) {
      const MixedCell& content = content_of(cell);
      const auto conductivity_at = [&](Point point) {
        return arrangement().conductivity(content.scene.material_at(point));
      };
      if (4 * conductivity_at(level_with_node(cell)) <
          conductivity_at(arrangement().node_of(content)))
        return {};
    }
    const bool is_up = point_[axis] > node_of(own_)[axis];
    const auto on_face = [&](Cell cell, bool is_upper) {
      const Bounds& box = content_of(cell).scene.box();
      Point point = level_with_node(cell);
      point[axis] = (is_upper ? box.max : box.min)[axis];
      return point;
    };
    SourceLine line(arrangement(), axis);
    line.extend(content_of(own_), level_with_node(own_), point_);
    line.mark();
    line.extend(content_of(own_), point_, on_face(own_, is_up));
    if (next != own_) {
      line.extend(content_of(next), on_face(next, !is_up), level_with_node(next));
    } else if (const Wall& wall = state_.wall(face_of(axis, is_up));
               wall.kind() != WallKind::temperature) {
      line.end_behind(
          1 / wall.exchange_with(content_of(own_).scene.box(), {}, state_.time()).conductance);
    }
    return line;
  }

  double resistance_under_point(int axis, double from, double to) {
    std::array<Point, 2> ends{point_, point_};
    ends[0][axis] = from;
    ends[1][axis] = to;
    return arrangement().resistance(content_of(own_), ends[0], ends[1]);
  }

  /// Moves a cell's value toward the walls that the point is next to. At an edge or a corner, the
  /// temperature is the one at which the flows to all of them balance.
  double toward_walls(Cell cell, double value) {
    if (walls_.empty()) return value;
    const MixedCell& content = content_of(cell);
    const Point node = arrangement().node_of(content);
    struct Side {
      double share;  // of the resistance to the wall, up to the point
      bool is_fixed;
      double biot;
      double pull;  // the wall's temperature, or what it adds to a mean with that weight
    };
    std::vector<Side> sides;
    for (const Wall* wall : walls_) {
      const int axis = axis_of(wall->face());
      const auto resistance_to = [&](double coordinate) {
        Point to = node;
        to[axis] = coordinate;
        return arrangement().resistance(content, node, to);
      };
      const double face = state_.grid.geometry().coordinate_of(wall->face());
      const double whole = resistance_to(face);
      const bool is_toward = (point_[axis] > node[axis]) == is_upper(wall->face());
      const bool is_fixed = wall->kind() == WallKind::temperature;
      // Without the cell's own resistance, the conductance is the surface's.
      const WallExchange exchange =
          wall->exchange_with(content.scene.box(), {1, is_fixed ? 1.0 : 0.0}, state_.time());
      const double biot = exchange.conductance * whole;
      // A flux on the metal in a cell must not count as if it had to pass the air beside it.
      const double under_flux = std::min(whole, resistance_under_point(axis, face, node[axis]));
      sides.push_back(
          {is_toward ? std::min(resistance_to(point_[axis]) / whole, 1.0) : 0, is_fixed, biot,
           is_fixed ? exchange.ambient : biot * exchange.ambient + exchange.flux * under_flux});
    }
    double rise = 0;
    for (unsigned on = 1; on < 1U << sides.size(); ++on) {
      double weight = 1;
      std::array<double, 2> sums{value, 0};  // without the fixed walls, and of them
      std::array<double, 2> counts{1, 0};
      for (std::size_t i = 0; i < sides.size(); ++i) {
        const Side& side = sides[i];
        const bool is_on = (on >> i & 1U) != 0;
        weight *= is_on ? side.share : 1 - side.share;
        if (!is_on) continue;
        sums[side.is_fixed ? 1 : 0] += side.pull;
        counts[side.is_fixed ? 1 : 0] += side.is_fixed ? 1 : side.biot;
      }
      rise += weight * ((counts[1] > 0 ? sums[1] / counts[1] : sums[0] / counts[0]) - value);
    }
    return value + rise;
  }

  [[nodiscard]] const Arrangement& arrangement() const { return state_.medium.arrangement(); }

  const HeatState& state_;
  Point point_;
  Cell own_;
  Cell step_;    // to the neighbor beyond the point; 0 at a wall
  Point share_;  // of the way to it
  std::vector<const Wall*> walls_;
  std::deque<std::pair<Cell, MixedCell>> contents_;
};

/// That of the walls with a set temperature on which the point lies.
std::optional<double> set_temperature_at(const HeatState& state, Point point) {
  const Geometry& geometry = state.grid.geometry();
  double sum = 0;
  int count = 0;
  for (const Wall& wall : state.walls) {
    const int axis = axis_of(wall.face());
    const double distance = std::abs(point[axis] - geometry.coordinate_of(wall.face()));
    if (wall.kind() != WallKind::temperature || distance > 1e-9 * geometry.spacing[axis]) continue;
    sum += wall.formulas()[0](point, state.time());
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace
}  // namespace detail

double HeatSolver::temperature_at(Point point) const {
  const Geometry& geometry = state_->grid.geometry();
  check_inside(geometry, point);
  point = domain_of(geometry).nearest_to(point);
  if (const std::optional<double> set = detail::set_temperature_at(*state_, point)) return *set;
  return detail::Surroundings(*state_, point).temperature();
}

}  // namespace cartwright
