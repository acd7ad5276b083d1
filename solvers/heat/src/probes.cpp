// A probe is a weighted mean of the cells around it. Each weight is that of linear interpolation,
// times the conductivity of the straight way from the cell's node to the point. That is exact
// across layers, lets a metal set the temperature where it meets an insulator, and favors no axis.
// To that comes the rise that a source in the layers between the nodes makes. Beside a void,
// where cells are missing, the heat that passes the surface tells how the temperature goes on.

#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/heat.hpp>

#include "materials/layers.hpp"
#include "state.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace cartwright {
namespace detail {
namespace {

/// The cells around a point. Their indices and places go on across a periodic face.
class Surroundings {
 public:
  /// `point` lies in a solid, and `wanted` there or just beside it.
  Surroundings(const HeatState& state, Point point, Point wanted)
      : state_(state),
        point_(point),
        wanted_(wanted),
        contents_([&state](Cell cell) { return state.medium.arrangement().analyze(cell); }) {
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
      } else if (reaches(face_of(axis, is_above))) {
        walls_.push_back(&state.wall(face_of(axis, is_above)));
      }
    }
    for (int axis = geometry.dimension - 1; axis >= 0; --axis) {
      const MixedCell& own = content_of(own_);
      const MixedCell& next = content_of(next_to(own_, axis, step_[axis]));
      if (own.host != next.host || !own.layers[axis].empty() || !next.layers[axis].empty())
        axis_ = axis;
    }
  }

  double temperature() {
    std::vector<Corner> corners = find_corners();
    if (corners.empty()) return NAN;
    std::vector<Cell> in_domain;
    in_domain.reserve(corners.size());
    for (const Corner& corner : corners) in_domain.push_back(wrapped(corner.cell, state_.grid));
    const std::vector<double> values = gather(state_.temperature, in_domain);
    for (std::size_t i = 0; i < corners.size(); ++i) {
      corners[i].value = values[i];
      corners[i].moved = toward_walls(corners[i].cell, values[i]);
    }
    const double from_voids = state_.voids ? heat_from_voids(corners, *state_.voids) : 0;
    const auto mean_near = [&](std::optional<double> guess) {
      // Differences from one value keep a uniform temperature exact.
      double rise = from_voids;
      double total = 0;
      for (const Corner& corner : corners) {
        const double weight = corner.weight * corner.conductivity *
                              factor_of(content_of(corner.cell).host, axis_, corner.moved,
                                        guess.value_or(corner.moved));
        rise += weight * (corner.moved - values.front());
        total += weight;
      }
      return values.front() + rise / total;
    };
    for (const Corner& corner : corners) possible_ = hull(possible_, {corner.moved, corner.moved});
    if (!(possible_.width() >= 0)) return NAN;
    return std::clamp(mean_near(mean_near({})), possible_.low, possible_.high) + rise_from_source();
  }

 private:
  struct Corner {
    Cell cell;
    double weight;        // of linear interpolation
    double conductivity;  // of the way to the point
    double value = 0;
    double moved = 0;  // toward the walls
  };

  const MixedCell& content_of(Cell cell) { return contents_(wrapped(cell, state_.grid)); }

  /// Whether no void lies between the point and a wall of its cell.
  bool reaches(Face face) {
    Point on_wall = point_;
    on_wall[axis_of(face)] = state_.grid.geometry().coordinate_of(face);
    return std::ranges::none_of(
        content_of(own_).scene.stretches(point_, on_wall),
        [&](const Stretch& each) { return arrangement().is_void(each.material); });
  }

  /// Those that no void parts from the point, if there are any.
  std::vector<Corner> find_corners() {
    std::vector<Corner> corners;
    std::vector<Corner> parted;
    for (unsigned corner = 0; corner < 8; ++corner) {
      Cell cell = own_;
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_beyond = (corner >> axis & 1U) != 0;
        cell[axis] += is_beyond ? step_[axis] : 0;
        weight *= is_beyond ? share_[axis] : 1 - share_[axis];
      }
      if (weight <= 0 || arrangement().is_void(content_of(cell).host)) continue;
      through_voids_ = 0;
      const double conductivity = conductivity_from(cell);
      (through_voids_ > 0.1 ? parted : corners).push_back({cell, weight, conductivity});
    }
    return corners.empty() ? parted : corners;
  }

  /// The conductivity between two temperatures over the typical one.
  [[nodiscard]] double factor_of(int material, int axis, double a, double b) const {
    if (state_.varying_conduction() == nullptr || material == contact_between) return 1;
    const double factor = state_.problem.materials[material].conductivity.along(axis)((a + b) / 2) /
                          arrangement().conductivity(material, axis);
    return is_in_range(factor) ? factor : 1;
  }

  /// Goes on along a way in a cell. A surface may curve over it, so a void counts as the solid.
  void extend(std::vector<Leg>& way, Cell cell, Point from, Point to, int axis) {
    const MixedCell& content = content_of(cell);
    const std::size_t known = way.size();
    arrangement().extend(way, content.scene, from, to, axis);
    const int solid =
        arrangement().is_void(content.host) ? arrangement().material_at(point_) : content.host;
    for (Leg& leg : std::span(way).subspan(known)) {
      if (leg.material == contact_between || !arrangement().is_void(leg.material)) continue;
      leg.resistance = leg.length / arrangement().conductivity(solid, axis);
      const double share = leg.length / length(content.scene.box().max - content.scene.box().min);
      // A void with a temperature parts the two sides however thin it is.
      const bool is_held =
          state_.problem.materials[leg.material].void_surface.value().temperature.has_value();
      through_voids_ += is_held && share > 1e-3 ? 1 : share;
    }
  }

  double resistance_in(Cell cell, Point from, Point to, int axis) {
    std::vector<Leg> way;
    extend(way, cell, from, to, axis);
    return resistance_of(way);
  }

  /// The corners' weights times the way from their nodes to the point times the flux along it.
  double heat_from_voids(const std::vector<Corner>& corners, const Voids& voids) {
    Point flux;  // against the flow
    Point weights;
    std::vector<Point> nodes;
    // Behind a thin void, the point lies in a part of its cell that a neighbor stands for.
    std::vector<Patch> behind;
    if (std::ranges::count(corners, own_, &Corner::cell) == 0 &&
        !arrangement().is_void(content_of(own_).host))
      behind = patches_of(own_, std::ref(contents_), arrangement(), state_.grid);
    for (const Corner& corner : corners) {
      const Cell cell = wrapped(corner.cell, state_.grid);
      nodes.push_back(node_of(corner.cell));
      double largest = -1;
      std::vector<Patch> patches =
          patches_of(cell, std::ref(contents_), arrangement(), state_.grid);
      patches.insert(patches.end(), behind.begin(), behind.end());
      for (const Patch& patch : patches) {
        if (patch.cell != cell) continue;
        const int axis = Bounds{{}, magnitudes(patch.normal)}.longest_axis();
        const SurfaceValues on =
            voids.condition_of(patch.surface)
                .values_in({patch.place.min, patch.place.max, {state_.time(), state_.time()}});
        const SurfaceExchange exchange =
            exchange_of(patch.resistance, patch.resisting, axis, on, corner.value);
        const double inflow = exchange.inflow(corner.value);
        // A corner has three surfaces, but none takes it past where their flow would end.
        const double farthest =
            corner.value + inflow * std::min(3 * exchange.resistance, 1 / exchange.conductance);
        possible_ = hull(possible_, {farthest, farthest});
        const Point spacing = state_.grid.geometry().spacing;
        // A patch may have given all of its area away.
        const double area = patch.area + 1e-3 * spacing.x * spacing.y * spacing.z / spacing[axis];
        for (int i = 0; i < 3; ++i) {
          const double weight = corner.weight * area * std::abs(patch.normal[i]);
          flux[i] += weight * inflow * patch.normal[i];
          weights[i] += weight;
        }
        if (area > std::exchange(largest, std::max(largest, area)))
          nodes.back() = patch.node + offset_of(corner.cell);
      }
    }
    for (const Wall* wall : walls_) weights[axis_of(wall->face())] = 0;
    double sum = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        if (weights[axis] == 0) continue;
        const int host = content_of(corners[i].cell).host;
        sum += corners[i].weight * flux[axis] / weights[axis] * (wanted_[axis] - nodes[i][axis]) *
               arrangement().conductivity(host, axis_) / arrangement().conductivity(host, axis);
      }
    }
    return sum;
  }

  /// As `SurfaceLaw::exchange`, on the host.
  [[nodiscard]] SurfaceExchange exchange_of(double resistance, int material, int axis,
                                            const SurfaceValues& on, double temperature) const {
    double surface = temperature;
    SurfaceExchange found;
    for (int round = 0; round < 2; ++round) {
      found = exchange_through(resistance / factor_of(material, axis, temperature, surface), on,
                               temperature, state_.zero);
      surface = found.on_surface(temperature);
    }
    return found;
  }

  /// From where a cell lies in the domain to where it lies as seen from the point.
  [[nodiscard]] Point offset_of(Cell cell) const {
    const Geometry& geometry = state_.grid.geometry();
    return geometry.center(cell) - geometry.center(wrapped(cell, state_.grid));
  }

  Point node_of(Cell cell) { return arrangement().node_of(content_of(cell)) + offset_of(cell); }

  /// The mean along a straight way from a point in `cell` to one in `last`.
  double conductivity_between(Cell cell, Point from, Cell last, Point to, int along) {
    if (from == to) {
      const int there = content_of(cell).scene.material_at(from - offset_of(cell));
      return arrangement().conductivity(
          arrangement().is_void(there) ? content_of(cell).host : there, along);
    }
    const Bounds end = content_of(last).scene.box().moved(offset_of(last));
    std::vector<Leg> way;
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
      if (next > done)
        extend(way, cell, start + done * (to - from), start + next * (to - from), along);
      if (crossed >= 0) cell[crossed] = last[crossed];
      done = std::max(done, next);
    }
    // A contact counts as a thin layer would, which a slanted way stays longer in.
    for (Leg& leg : way) {
      if (leg.material == contact_between)
        leg.resistance *= std::min(length(to - from) / std::abs(to[along] - from[along]), 1e6);
    }
    return length(to - from) / resistance_of(way);
  }

  /// The way starts at the anchor, as the node may lie just beside a thin sheet. What the node's
  /// shift changes is then found along each axis alone.
  double conductivity_from(Cell cell) {
    const Point anchor = content_of(cell).anchor + offset_of(cell);
    Point to = point_;
    for (const Wall* wall : walls_)
      to[axis_of(wall->face())] = content_of(own_).anchor[axis_of(wall->face())];
    double result = conductivity_between(cell, anchor, own_, to, axis_);
    for (int axis = 0; axis < 3; ++axis) {
      if (step_[axis] == 0 || content_of(cell).shift[axis] == 0) continue;
      Cell last = cell;
      last[axis] = own_[axis];
      Point shifted = anchor;
      shifted[axis] = node_of(cell)[axis];
      Point level = anchor;
      level[axis] = to[axis];
      result *= conductivity_between(cell, shifted, last, level, axis) /
                conductivity_between(cell, anchor, last, level, axis);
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
      const double rise = line->rise(state_.source->heatings(),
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
        return arrangement().conductivity(content.scene.material_at(point), axis);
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
    } else {
      const Wall& wall = state_.wall(face_of(axis, is_up));
      line.end_behind(1 / wall.values_on(content_of(own_).scene.box(), state_.time()).coefficient);
    }
    return line;
  }

  double resistance_under_point(int axis, double from, double to) {
    std::array<Point, 2> ends{point_, point_};
    ends[0][axis] = from;
    ends[1][axis] = to;
    return resistance_in(own_, ends[0], ends[1], axis);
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
        return resistance_in(cell, node, to, axis);
      };
      const double face = state_.grid.geometry().coordinate_of(wall->face());
      const double whole = resistance_to(face);
      const bool is_toward = (point_[axis] > node[axis]) == is_upper(wall->face());
      const double share = is_toward ? std::min(resistance_to(point_[axis]) / whole, 1.0) : 0;
      const SurfaceValues on = wall->values_on(content.scene.box(), state_.time());
      if (wall->condition().kind.is_fixed) {
        sides.push_back({share, true, 0, on.ambient});
        continue;
      }
      const SurfaceExchange through = exchange_of(whole, content.host, axis, on, value);
      const double surface = through.on_surface(value);
      const SurfaceGain outside = SurfaceGain::at(surface, on, state_.zero);
      const double biot = outside.slope * through.resistance;
      // A flux on the metal in a cell must not count as if it had to pass the air beside it.
      const double under_flux =
          std::min(resistance_under_point(axis, face, node[axis]) / whole, 1.0);
      sides.push_back(
          {share, false, biot,
           biot * surface + through.resistance * (outside.flux - (1 - under_flux) * on.flux)});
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
  Point wanted_;
  KnownCells contents_;
  int axis_ = 0;                   // whose conductivities count: the first that crosses layers
  Interval possible_ = no_values;  // for the result
  double through_voids_ = 0;       // how far the ways have led, in diagonals of a cell
  Cell own_;
  Cell step_;    // to the neighbor beyond the point; 0 at a wall
  Point share_;  // of the way to it
  std::vector<const Wall*> walls_;
};

/// The point itself, or one in a solid so near that only rounding, or that of the digits which a
/// user types, can have parted them.
std::optional<Point> in_a_solid(const Arrangement& arrangement, Point point) {
  const Geometry& geometry = arrangement.geometry();
  if (!arrangement.substances().has_voids) return point;
  const Box around{{-1, geometry.dimension > 1 ? -1 : 0, geometry.dimension > 2 ? -1 : 0},
                   {2, geometry.dimension > 1 ? 2 : 1, geometry.dimension > 2 ? 2 : 1}};
  const auto beside = [&](Point from, std::int64_t way, double reach) {
    for (int axis = 0; axis < 3; ++axis)
      from[axis] += reach * around.cell(way)[axis] * geometry.spacing[axis];
    return domain_of(geometry).nearest_to(from);
  };
  // On a surface, the point may count as the solid's and yet lie in a cell that has none.
  const auto is_well_inside = [&](Point near) {
    for (std::int64_t way = 0; way < around.size(); ++way) {
      if (arrangement.is_void(arrangement.material_at(beside(near, way, 1e-7)))) return false;
    }
    return true;
  };
  if (is_well_inside(point)) return point;
  for (const double reach : {1e-6, 1e-3, 0.02}) {
    for (std::int64_t way = 0; way < around.size(); ++way) {
      if (is_well_inside(beside(point, way, reach))) return beside(point, way, reach);
    }
  }
  return std::nullopt;
}

/// That of the walls with a set temperature on which the point lies.
std::optional<double> set_temperature_at(const HeatState& state, Point point) {
  const Geometry& geometry = state.grid.geometry();
  double sum = 0;
  int count = 0;
  for (const Wall& wall : state.walls) {
    const int axis = axis_of(wall.face());
    const double distance = std::abs(point[axis] - geometry.coordinate_of(wall.face()));
    const std::optional<Expression>& set = wall.condition().wall.temperature;
    if (!set || distance > 1e-9 * geometry.spacing[axis]) continue;
    sum += (*set)(point, state.time());
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace
}  // namespace detail

bool HeatSolver::is_in_solid(Point point) const {
  const Bounds domain = domain_of(state_->grid.geometry());
  return detail::in_a_solid(state_->medium.arrangement(), domain.nearest_to(point)).has_value();
}

double HeatSolver::temperature_at(Point point) const {
  const Geometry& geometry = state_->grid.geometry();
  check_inside(geometry, point);
  point = domain_of(geometry).nearest_to(point);
  const std::optional<Point> inside = detail::in_a_solid(state_->medium.arrangement(), point);
  if (!inside) return NAN;
  if (const std::optional<double> set = detail::set_temperature_at(*state_, point)) return *set;
  return detail::Surroundings(*state_, *inside, point).temperature();
}

}  // namespace cartwright
