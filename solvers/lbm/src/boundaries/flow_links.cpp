#include "flow_links.hpp"

#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"
#include "sparse/slot_map.hpp"
#include "state.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

bool rests(const FlowBoundary& boundary) {
  const VectorExpression* velocity = velocity_of(boundary);
  return velocity != nullptr && std::ranges::all_of(*velocity, &Expression::is_zero);
}

class LinkFinder {
 public:
  LinkFinder(FlowState& state, const ObstacleMap& obstacles, SlotMap* slots)
      : grid_(state.grid),
        addresses_(state.flow.addresses()),
        slots_(slots),
        problem_(state.problem),
        units_(state.units),
        bodies_(state.bodies),
        level_(state.pressure_level),
        obstacles_(obstacles),
        values_(state.values),
        core_(state.flow.core()) {
    const FlowProblem& problem = state.problem;
    for (const Face face : grid_.walls()) {
      is_walled_[axis_of(face)] = true;
      const auto given = problem.boundaries.find(face);
      Side& side = sides_[static_cast<int>(face)];
      side = {face, given != problem.boundaries.end() ? &given->second : &wall_at_rest_,
              problem.is_ramped(face)};
      side.moves = velocity_of(*side.boundary) != nullptr && !rests(*side.boundary);
      side.may_drain = faces_surroundings(grid_, problem, face);
      if (side.moves && problem.is_open(face) &&
          problem.lattice.collision >= Collision::regularized) {
        const Interval across =
            drive_of(face, *side.boundary)
                .range(Scope::of(grid_.geometry(), face, {0, state.last_foreseen_time()}));
        side.may_drain = is_upper(face) ? across.high > 0 : across.low < 0;
      }
      if (state.inlets.contains(face)) side.profile = &state.inlets.at(face);
    }
  }

  FlowLinks find() {
    const RowIndex none(grid_.owned());
    LinkRows& rows = links_.rows = {none, none, none, none, none, none, none};
    std::vector<Cell> at_faces;
    obstacles_.for_each_border_cell([&](Cell cell) {
      add_links(cell);
      if (crossed(moved(cell, {1, 1, 1})) != Crossed{} ||
          crossed(moved(cell, {-1, -1, -1})) != Crossed{})
        at_faces.push_back(cell);
      if (slots_ != nullptr) return;  // only passes of several steps look for rows
      rows.walls.note(cell, links_.walls.size());
      rows.driven.note(cell, links_.driven.size());
      rows.obstacles.note(cell, links_.obstacles.size());
    });
    for (const Cell cell : at_faces) {
      add_images(cell);
      add_drain(cell);
      rows.shell_drains.note(cell, links_.shell_drains.size());
      rows.core_drains.note(cell, links_.core_drains.size());
      rows.shell_images.note(cell, links_.shell_images.size());
      rows.core_images.note(cell, links_.core_images.size());
    }
    if (!links_.wall_motions.empty()) links_.wall_motions.resize(links_.obstacles.size());
    return std::move(links_);
  }

 private:
  struct Side {
    Face face = {};
    const FlowBoundary* boundary = nullptr;
    bool is_ramped = false;
    bool moves = false;
    bool may_drain = false;
    const InletProfile* profile = nullptr;
  };

  /// For each axis, the face that a link crosses or null.
  using Crossed = std::array<const Side*, 3>;

  [[nodiscard]] Crossed crossed(Cell ghost) const {
    Crossed sides{};
    for (int axis = 0; axis < 3; ++axis) {
      if (is_walled_[axis] && (ghost[axis] < 0 || ghost[axis] >= cells_[axis]))
        sides[axis] = &sides_[static_cast<int>(face_of(axis, ghost[axis] >= 0))];
    }
    return sides;
  }

  Link link_of(Cell cell, int direction) {
    return slots_ != nullptr ? slots_->link(cell, direction) : addresses_.link(cell, direction);
  }
  Link closed_link(Cell cell, int direction) {
    return slots_ != nullptr ? slots_->closed(cell, direction) : addresses_.link(cell, direction);
  }
  Link emitted_link(Cell ghost, int direction) {
    return slots_ != nullptr ? slots_->emitted(ghost, direction)
                             : addresses_.link(ghost, direction);
  }

  static const VectorExpression* velocity_on(const Side* side) {
    return side != nullptr ? velocity_of(*side->boundary) : nullptr;
  }

  /// At an edge, a face that sets the velocity prevails over one that does not.
  static bool bounces(const Crossed& sides) { return std::ranges::any_of(sides, velocity_on); }

  [[nodiscard]] Point crossing(Cell cell, Cell step) const {
    const Geometry& geometry = grid_.geometry();
    Point point = geometry.center(cell);
    for (int axis = 0; axis < geometry.dimension; ++axis) {
      double edge = cell[axis] + 0.5 + 0.5 * step[axis];
      if (!is_walled_[axis] && edge == cells_[axis]) edge = 0;  // the same point for both neighbors
      point[axis] = edge == cells_[axis] ? geometry.coordinate_of(face_of(axis, true))
                                         : geometry.origin[axis] + edge * geometry.spacing[axis];
    }
    return point;
  }

  /// Where a link crosses the faces, as a part of the cell's patch on `side` if that is given.
  [[nodiscard]] BoundaryValues::Site site(Cell cell, Cell step, const Side* side) const {
    if (side == nullptr) return {crossing(cell, step)};
    return {crossing(cell, step), BoundaryValues::Patch{side->face, cell}};
  }

  /// A thin body in front of a face that moves shields all of the cell's links from that face.
  [[nodiscard]] std::optional<LinkCut> cover_of(Cell cell, Cell step, const Crossed& sides,
                                                const std::vector<int>& nearby) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (sides[axis] == nullptr || !sides[axis]->moves) continue;
      Cell outward;
      outward[axis] = step[axis];
      if (const std::optional<LinkCut> cut = obstacles_.cut(cell, outward, nearby)) return cut;
    }
    return {};
  }

  /// A layer on a wall at rest that is too thin to cover a cell still has its surface where it is.
  [[nodiscard]] std::optional<LinkCut> lining_of(Cell cell, Cell step, const Crossed& sides,
                                                 const std::vector<int>& nearby) const {
    if (std::ranges::any_of(sides, [](const Side* side) { return side != nullptr && side->moves; }))
      return {};
    const auto is_lined = [&](const Side* side) {
      return velocity_on(side) != nullptr && obstacles_.cut(cell, outward_of(side->face), nearby);
    };
    std::optional<LinkCut> cut =
        std::ranges::any_of(sides, is_lined) ? obstacles_.cut(cell, step, nearby) : std::nullopt;
    if (!cut || cut->share >= 0.5) return {};
    cut->thin = false;
    return cut;
  }

  void add_links(Cell cell) {
    const std::vector<int> nearby = obstacles_.around(cell);
    std::array<std::optional<LinkCut>, Addresses::most_directions> cuts;
    std::array<bool, Addresses::most_directions> blocked{};
    for (int i = 1; i < addresses_.directions; ++i) {
      const Crossed sides = crossed(moved(cell, addresses_.velocities[i]));
      if (bounces(sides)) {
        cuts[i] = cover_of(cell, addresses_.velocities[i], sides, nearby);
        if (!cuts[i]) cuts[i] = lining_of(cell, addresses_.velocities[i], sides, nearby);
        if (!cuts[i]) add_bounce(cell, i, sides);
      } else {
        cuts[i] = obstacles_.cut(cell, addresses_.velocities[i], nearby);
      }
      blocked[i] = bounces(sides) || cuts[i];
    }
    for (int i = 1; i < addresses_.directions; ++i) {
      if (cuts[i]) add_cut(cell, i, *cuts[i], blocked[opposite(i)]);
    }
  }

  /// At an edge each face decides the velocity across itself, and they share that along the edge.
  /// So no fluid crosses a wall, and an inlet delivers its full flow up to the corner. What a
  /// face's motion along itself gives one link it takes from the link that meets it there, so it
  /// gives nothing where an obstacle is in the way of that one.
  void add_bounce(Cell cell, int direction, const Crossed& sides) {
    if (std::ranges::none_of(sides,
                             [](const Side* side) { return side != nullptr && side->moves; })) {
      if (slots_ != nullptr) return slots_->fold(cell, direction);
      const bool at_row_end = velocity_on(sides[0]) != nullptr && core_.contains(cell);
      if (!at_row_end) links_.walls.push_back(addresses_.link(cell, direction));
      return;
    }
    const Cell step = addresses_.velocities[direction];
    Cell along;
    for (int axis = 0; axis < 3; ++axis) along[axis] = sides[axis] == nullptr ? step[axis] : 0;
    const bool is_alone =
        along != Cell{} && (!obstacles_.is_open(cell, along) ||
                            cover_of(moved(cell, along), step, sides, obstacles_.around(cell)));
    links_.driven.push_back({closed_link(cell, direction), values_.begin()});
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      if (step[axis] == 0 || (is_alone && along[axis] != 0)) continue;
      Crossed deciding = sides;
      if (sides[axis] != nullptr &&
          !std::holds_alternative<PressureOpening>(*sides[axis]->boundary))
        deciding = {sides[axis]};
      const auto count = static_cast<double>(std::ranges::count_if(deciding, velocity_on));
      for (const Side* side : deciding) {
        if (velocity_on(side) == nullptr) continue;
        // Along the face, the links of two cells that meet at a point must get the same value.
        const Expression& formula = (*velocity_on(side))[axis];
        const bool takes_mean = side == sides[axis] || !formula.depends_on_place();
        const double share = side->profile != nullptr ? side->profile->on_link(cell, step) : 1;
        if (share == 0) continue;
        values_.add(
            -6 * share * addresses_.weights[direction] * step[axis] / (count * units_.velocity),
            formula, site(cell, step, takes_mean ? side : nullptr),
            side->is_ramped ? &problem_.initial_velocity[axis] : nullptr);
      }
    }
  }

  /// The central interpolation keeps the wall in place whatever the viscosity, but hardly damps.
  /// The collisions for high Reynolds numbers need Bouzidi's, which takes means. In a gap one cell
  /// wide both are plain bounce-back.
  void add_cut(Cell cell, int direction, const LinkCut& cut, bool blocked_behind) {
    using Rule = ObstacleLink::Rule;
    const std::optional<Collision> collision = problem_.lattice.collision;
    Rule rule = Rule::central;
    double divisor = 1 + 2 * cut.share;
    if (!blocked_behind &&
        (collision == Collision::regularized || collision == Collision::cumulant)) {
      rule = cut.share < 0.5 ? Rule::nearer : Rule::farther;
      divisor = std::max(1.0, 2 * cut.share);
    }
    const float coefficient =
        blocked_behind ? 0 : static_cast<float>((1 - 2 * cut.share) / divisor);
    const RigidMotion& motion = bodies_.motions[cut.obstacle];
    const bool moves = motion.moves() || units_.softens_obstacles;
    if (cut.thin || (coefficient == 0 && !moves)) return add_plain(cell, direction, cut);
    links_.obstacles.push_back({.link = closed_link(cell, direction),
                                .behind = link_of(cell, blocked_behind ? 0 : opposite(direction)),
                                .coefficient = coefficient,
                                .obstacle = static_cast<std::uint16_t>(cut.obstacle),
                                .direction = static_cast<std::uint8_t>(direction),
                                .rule = rule});
    if (!moves) return;
    const Point along = place_of(addresses_.velocities[direction]);
    const Point place = place_of(cell) + cut.share * along;
    const auto odd_part = [&](Point velocity) {
      return static_cast<float>(3 * addresses_.weights[direction] *
                                cartwright::dot(along, velocity));
    };
    const Point own = motion.velocity_at(motion.arm_to(place, grid_));
    Point first = own;
    for (int axis = 0; axis < grid_.dimension(); ++axis)
      first[axis] =
          problem_.initial_velocity[axis](in_meters(place, grid_.geometry())) / units_.velocity;
    links_.wall_motions.resize(links_.obstacles.size());
    links_.wall_motions.back() = {odd_part(own), length(first) < 1 ? odd_part(first - own) : 0};
  }

  void add_plain(Cell cell, int direction, const LinkCut& cut) {
    using Rule = ObstacleLink::Rule;
    std::vector<PlainLinks>& plain = links_.plain;
    if (plain.empty() || plain.back().cell != cell || plain.back().obstacle != cut.obstacle)
      plain.push_back({cell, 0, cut.obstacle});
    plain.back().directions |= 1U << static_cast<unsigned>(direction);
    if (slots_ != nullptr) return slots_->fold(cell, direction);
    const Cell other = addresses_.on_ring(moved(cell, addresses_.velocities[direction]));
    const bool shares_places = cut.thin && grid_.owned().contains(other);
    const Link link = addresses_.link(cell, direction);
    links_.obstacles.push_back({.link = link,
                                .behind = link,
                                .coefficient = 0,
                                .obstacle = static_cast<std::uint16_t>(cut.obstacle),
                                .direction = static_cast<std::uint8_t>(direction),
                                .rule = !shares_places       ? Rule::plain
                                        : direction % 2 == 1 ? Rule::swap
                                                             : Rule::swapped});
  }

  /// Not at a wall at rest across x, from which the kernel has bounced already.
  void add_drain(Cell cell) {
    const Side* found = nullptr;
    for (const Face face : grid_.walls()) {
      const Side& side = sides_[static_cast<int>(face)];
      if (grid_.domain().contains(moved(cell, outward_of(face)))) continue;
      if (axis_of(face) == 0 && rests(*side.boundary)) return;
      if (side.may_drain) found = &side;
    }
    if (found == nullptr) return;
    DrainCell drain{cell, outward_of(found->face), velocity_on(found) == nullptr, 0};
    const double share =
        found->profile != nullptr ? found->profile->on_link(cell, drain.outward) : 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_initial = drain.faces_surroundings && axis < grid_.dimension();
      const std::int64_t value = values_.begin(
          is_initial
              ? problem_.initial_velocity[axis](grid_.geometry().center(cell)) / units_.velocity
              : 0);
      if (axis == 0) drain.velocity = value;
      if (is_initial || axis >= grid_.dimension()) continue;
      values_.add(share / units_.velocity, (*velocity_on(found))[axis],
                  {crossing(cell, drain.outward)},
                  found->is_ramped ? &problem_.initial_velocity[axis] : nullptr);
    }
    (core_.contains(cell) ? links_.core_drains : links_.shell_drains).push_back(drain);
  }

  void add_images(Cell cell) {
    for (int i = 1; i < addresses_.directions; ++i) {
      const Cell outward = addresses_.velocities[i];
      const Crossed sides = crossed(moved(cell, outward));
      bool is_image = !bounces(sides);
      for (int axis = 0; axis < 3; ++axis)
        is_image = is_image && (outward[axis] == 0 || sides[axis] != nullptr);
      if (is_image) add_image(cell, outward, sides);
    }
  }

  void add_image(Cell cell, Cell outward, const Crossed& sides) {
    const auto opening_on = [](const Side* side) {
      return side != nullptr ? std::get_if<PressureOpening>(side->boundary) : nullptr;
    };
    const Cell ghost = moved(cell, outward);
    ImageCell image{cell, std::ssize(links_.image_links), 0, ImageCell::no_value};
    for (int i = 1; i < addresses_.directions; ++i) {
      Cell source = addresses_.velocities[i];
      if (crossed(moved(ghost, source)) != Crossed{}) continue;
      for (int axis = 0; axis < 3; ++axis) {
        if (sides[axis] != nullptr && opening_on(sides[axis]) == nullptr) source[axis] *= -1;
      }
      links_.image_links.push_back({link_of(cell, addresses_.direction_of(source)),
                                    emitted_link(ghost, i), addresses_.weights[i]});
    }
    image.end_link = std::ssize(links_.image_links);
    if (const auto count = static_cast<double>(std::ranges::count_if(sides, opening_on));
        count > 0) {
      image.density = values_.begin(-level_ / units_.pressure);
      for (const Side* side : sides) {
        if (opening_on(side) == nullptr) continue;
        const Expression& pressure = opening_on(side)->pressure;
        values_.add(1 / (count * units_.pressure), pressure,
                    site(cell, outward, pressure.depends_on_time() ? side : nullptr),
                    side->is_ramped ? &initial_pressure_ : nullptr);
      }
    }
    (core_.contains(cell) ? links_.core_images : links_.shell_images).push_back(image);
  }

  const Grid& grid_;
  const Addresses& addresses_;
  SlotMap* slots_;
  const FlowProblem& problem_;
  const LatticeUnits& units_;
  const MovingBodies& bodies_;
  double level_;
  Expression initial_pressure_ = problem_.initial_pressure.value_or(level_);
  const ObstacleMap& obstacles_;
  BoundaryValues& values_;
  Box core_;
  Cell cells_ = grid_.domain().end;
  std::array<bool, 3> is_walled_{};
  FlowBoundary wall_at_rest_ = NoSlipWall{};
  std::array<Side, 6> sides_;
  FlowLinks links_;
};

}  // namespace

std::array<bool, 2> rests_across_x(const Grid& grid, const FlowProblem& problem) {
  if (grid.is_periodic(0)) return {};
  return {rests(problem.boundary(Face::x_min)), rests(problem.boundary(Face::x_max))};
}

FlowLinks find_flow_links(FlowState& state, const ObstacleMap& obstacles, SlotMap* slots) {
  return LinkFinder(state, obstacles, slots).find();
}

}  // namespace cartwright::detail
