// Lines along each axis find the surface, and its area as seen along that axis. A flat surface is
// linked to the cell's node along those lines.
//
// Under a slanted one, the links between cells conduct by the solid share of their faces, as if all
// nodes lay at the centers. That is exact for heat that flows along the surface. A center may lie
// in the void, though, so such a node is taken to lie somewhat below the surface. The links to it
// then carry too little of the heat that flows across, and the neighbors take over as much of its
// area as makes up for that. So the scheme is exact for any linear temperature at a plane.

#include "patches.hpp"

#include <cartwright/solvers/cells.hpp>

#include "cell_lists.hpp"

#include <numeric>
#include <span>

namespace cartwright::detail {
namespace {

constexpr double least_depth = 0.25;  // of a node under a slanted surface, in cells

Point moved_to(Point point, int axis, double coordinate) {
  point[axis] = coordinate;
  return point;
}

/// Whether two solids conduct about as one does.
bool are_alike(int a, int b, const Arrangement& arrangement) {
  const Substances& substances = arrangement.substances();
  const auto [low, high] =
      std::minmax(substances.typical[a].mean_conductivity, substances.typical[b].mean_conductivity);
  return high <= 1.5 * low && substances.contact(a, b) == 0;
}

/// What lies under a slanted surface, along its normal.
class Depths {
 public:
  Depths(const Arrangement& arrangement, Point on, Point normal, int otherwise)
      : arrangement_(arrangement), surface_(on), normal_(normal) {
    const Geometry& geometry = arrangement.geometry();
    Point scaled;
    double reach = 2 * dot(magnitudes(normal), geometry.spacing);
    const Bounds domain = domain_of(geometry);
    for (int axis = 0; axis < 3; ++axis) {
      scaled[axis] = normal[axis] * geometry.spacing[axis];
      if (normal[axis] == 0) continue;
      const double wall = (normal[axis] > 0 ? domain.min : domain.max)[axis];
      reach = std::min(reach, (on[axis] - wall) / normal[axis]);
    }
    margin_ = least_depth * length(scaled);
    const Point end = on - reach * normal;
    if (reach > 0)
      stretches_ = CellScene(bounds_of(on, end), arrangement.shapes()).stretches(on, end);
    // The middle of a curved patch lies a little off its surface.
    if (!stretches_.empty() && is_void(stretches_.front()) && stretches_.front().length < margin_) {
      surface_ = on - stretches_.front().length * normal;
      stretches_.erase(stretches_.begin());
    }
    const auto beyond = std::ranges::find_if(stretches_, std::bind_front(&Depths::is_void, this));
    if (beyond == stretches_.end() && !stretches_.empty()) stretches_.back().length = HUGE_VAL;
    stretches_.erase(beyond, stretches_.end());
    if (stretches_.empty()) stretches_.push_back({margin_, otherwise});
  }

  [[nodiscard]] int solid() const { return stretches_.front().material; }
  [[nodiscard]] double of(Point point) const { return dot(surface_ - point, normal_); }

  /// Where a node in `host` can lie.
  [[nodiscard]] Interval room_in(int host) const {
    if (std::ranges::count(stretches_, host, &Stretch::material) == 0) host = solid();
    Interval run;
    for (const auto& [length, material] : stretches_) {
      const bool is_like_host = are_alike(material, host, arrangement_);
      if (!is_like_host && run.width() > 0) break;
      run.high += length;
      if (!is_like_host) run.low = run.high;
    }
    const double margin = std::min(margin_, run.width() / 2);
    return {run.low + margin, std::max(run.low + margin, run.high - margin)};
  }

  [[nodiscard]] std::vector<Leg> way_to(double depth) const {
    std::vector<Leg> way;
    for (const auto& [whole, material] : stretches_) {
      if (depth <= 0) break;
      const double contact =
          way.empty() ? 0 : arrangement_.substances().contact(way.back().material, material);
      if (contact > 0) way.push_back({0, contact_between, contact});
      const double length = std::min(whole, depth);
      way.push_back({length, material, length / conductivity(material)});
      depth -= length;
    }
    return way;
  }

  [[nodiscard]] double conductivity(int material) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += normal_[axis] * normal_[axis] * arrangement_.conductivity(material, axis);
    return sum;
  }

 private:
  [[nodiscard]] bool is_void(const Stretch& stretch) const {
    return arrangement_.is_void(stretch.material);
  }

  const Arrangement& arrangement_;
  Point surface_;
  Point normal_;
  double margin_;
  std::vector<Stretch> stretches_;  // up to the next void
};

class PatchFinder {
 public:
  PatchFinder(Cell cell, const Contents& contents, const Arrangement& arrangement, const Grid& grid)
      : cell_(cell),
        own_(contents(cell)),
        contents_(contents),
        arrangement_(arrangement),
        grid_(grid),
        node_(arrangement.node_of(own_)) {}

  std::vector<Patch> find() {
    if (arrangement_.is_void(own_.host)) return {};
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      const std::size_t known = patches_.size();
      cast_along(axis);
      if (own_.has_void) share_flat_patches(axis, known);
    }
    for (const Seen& seen : joined(slanted_)) add_slanted(seen);
    return std::move(patches_);
  }

 private:
  /// A slanted surface of one void that faces into one octant.
  struct Seen {
    int surface;
    Cell signs;
    Point areas = {};  // along each axis, with those signs
    Point middle = {};
    double weight = 0;

    void include(Point more, Point at, double its_weight) {
      areas = areas + more;
      weight += its_weight;
      middle = middle + its_weight / weight * (at - middle);
    }
  };

  /// Where a curved surface turns into the next octant, the lines along one axis may see a sliver
  /// of it that those along the others miss. Alone it would have a wrong normal.
  static std::vector<Seen> joined(std::vector<Seen> all) {
    std::ranges::stable_sort(all, std::greater(), &Seen::weight);
    std::vector<Seen> kept;
    for (const Seen& seen : all) {
      const auto larger = std::ranges::find_if(kept, [&](const Seen& each) {
        const int axis = Bounds{{}, magnitudes(each.areas)}.longest_axis();
        return each.surface == seen.surface && seen.signs[axis] != -each.signs[axis] &&
               seen.weight < 0.3 * each.weight;
      });
      if (larger == kept.end()) {
        kept.push_back(seen);
      } else {
        larger->include(seen.areas, seen.middle, seen.weight);
      }
    }
    return kept;
  }

  /// A line through the cell along an axis.
  struct Line {
    int axis;
    Bounds piece;
    double area;
  };

  /// The solids on a line, from one void or face to the next.
  struct Run {
    Interval span;
    std::array<int, 2> solids;  // at both ends
    std::array<int, 2> beyond;  // them; -1 at a wall
    std::array<bool, 2> ends_on_face;
  };

  [[nodiscard]] std::optional<Cell> beside(int axis, bool is_up) const {
    return neighbor_of(cell_, axis, is_up ? 1 : -1, grid_);
  }

  [[nodiscard]] double area_of_face(int axis) const {
    return grid_.geometry().cell_volume() / grid_.geometry().spacing[axis];
  }

  static Plane under_face(const MixedCell& cell, int axis, bool is_up) {
    const Bounds core = cell.scene.core();
    return {&cell, (is_up ? core.max : core.min)[axis]};
  }

  void cast_along(int axis) {
    std::vector cells{&own_};
    std::vector<Plane> planes;
    if (own_.is_mixed()) planes = planes_in(own_, axis, {-HUGE_VAL, HUGE_VAL});
    std::array<std::optional<Plane>, 2> beyond;
    bool meets_void = own_.has_void;
    for (const bool is_up : {false, true}) {
      if (own_.is_mixed()) planes.push_back(under_face(own_, axis, is_up));
      const std::optional<Cell> next = beside(axis, is_up);
      if (!next) continue;
      const MixedCell& other = contents_(*next);
      const Plane plane = beyond[is_up ? 1 : 0].emplace(under_face(other, axis, !is_up));
      meets_void = meets_void || other.has_void;
      if (!other.has_void || !other.is_mixed()) continue;
      cells.push_back(&other);
      planes.push_back(plane);
    }
    if (!meets_void) return;
    for_each_strand(axis, cells, planes, [&](const Bounds& piece, double share) {
      const Line line{axis, piece, share * area_of_face(axis)};
      for (const Run& run : runs_on(line, beyond)) {
        for (const int end : {0, 1}) {
          if (run.ends_on_face[end] && are_alike(run.solids[end], own_.host, arrangement_))
            openings_[2 * axis + end] += line.area;
          if (run.beyond[end] >= 0 && arrangement_.is_void(run.beyond[end]) && share > 1e-7)
            add_end(line, run, end);
        }
      }
    });
  }

  [[nodiscard]] std::vector<Run> runs_on(const Line& line,
                                         const std::array<std::optional<Plane>, 2>& beyond) const {
    const auto at = [&](double coordinate) {
      return moved_to(line.piece.center(), line.axis, coordinate);
    };
    const auto material_in = [&](const std::optional<Plane>& plane) {
      return plane ? plane->cell->scene.material_at(at(plane->at)) : -1;
    };
    const Bounds& box = own_.scene.box();
    std::vector<Run> runs;
    int before = material_in(beyond[0]);
    bool is_in_run = false;
    double from = box.min[line.axis];
    for (const auto& [length, material] : own_.scene.stretches(at(from), at(box.max[line.axis]))) {
      const bool is_solid = !arrangement_.is_void(material);
      if (is_solid && !is_in_run)
        runs.push_back(
            {{from, 0}, {material, 0}, {before, 0}, {from == box.min[line.axis], false}});
      if (!is_solid && is_in_run) runs.back().beyond[1] = material;
      from += length;
      if (is_solid) runs.back().span.high = from;
      if (is_solid) runs.back().solids[1] = material;
      is_in_run = is_solid;
      before = material;
    }
    if (is_in_run) runs.back().beyond[1] = material_in(beyond[1]);
    if (is_in_run) runs.back().ends_on_face[1] = true;
    return runs;
  }

  void add_end(const Line& line, const Run& run, int end) {
    const int axis = line.axis;
    const Point point =
        moved_to(line.piece.center(), axis, end == 0 ? run.span.low : run.span.high);
    if (run.ends_on_face[end] || own_.surfaces.slant[axis] == 0)
      return add_flat(line, run, end, point);
    const Cell signs = signs_at(point, axis, end == 0 ? -1 : 1);
    auto seen = std::ranges::find_if(slanted_, [&](const Seen& each) {
      return each.surface == run.beyond[end] && each.signs == signs;
    });
    if (seen == slanted_.end()) seen = slanted_.insert(seen, {run.beyond[end], signs});
    seen->include(moved_to({}, axis, signs[axis] * line.area), point, line.area);
  }

  /// Of the normal at a point of the surface, whose sign along `axis` is known.
  [[nodiscard]] Cell signs_at(Point point, int axis, int sign) const {
    const Point spacing = grid_.geometry().spacing;
    point[axis] -= 1e-8 * sign * spacing[axis];
    Cell signs;
    for (int other = 0; other < grid_.dimension(); ++other) {
      if (other == axis || own_.surfaces.slant[other] == 0) continue;
      for (const int side : {-1, 1}) {
        const Point near = moved_to(point, other, point[other] + 1e-5 * side * spacing[other]);
        if (arrangement_.is_void(own_.scene.material_at(near))) signs[other] += side;
      }
    }
    signs[axis] = sign;
    return signs;
  }

  void add_flat(const Line& line, const Run& run, int end, Point point) {
    const int axis = line.axis;
    const int far = 1 - end;
    Patch patch{cell_, run.beyond[end], run.solids[end], 0, line.area, 0, {}, line.piece, node_};
    patch.normal[axis] = end == 0 ? -1 : 1;
    patch.place.min[axis] = patch.place.max[axis] = point[axis];

    const bool holds_node = run.span.low < node_[axis] && node_[axis] < run.span.high;
    const bool goes_on =
        run.ends_on_face[far] && run.beyond[far] >= 0 && !arrangement_.is_void(run.beyond[far]);
    const Cell next = beside(axis, far == 1).value_or(cell_);
    const bool is_of_next = !holds_node && goes_on && !arrangement_.is_void(contents_(next).host);
    const double level = holds_node   ? node_[axis]
                         : is_of_next ? (far == 0 ? run.span.low : run.span.high)
                                      : std::midpoint(run.span.low, run.span.high);
    std::vector<Leg> way;
    arrangement_.extend(way, own_.scene, point, moved_to(point, axis, level), axis);
    if (is_of_next) {
      const MixedCell& other = contents_(next);
      patch.cell = next;
      patch.node = arrangement_.node_of(other);
      arrangement_.extend(way, other.scene,
                          moved_to(point, axis, under_face(other, axis, end == 1).at),
                          moved_to(point, axis, patch.node[axis]), axis);
      std::erase_if(way, [&](const Leg& leg) {
        return leg.material != contact_between && arrangement_.is_void(leg.material);
      });
    }
    patch.resistance = resistance_of(way);
    patch.resisting = most_resisting(arrangement_, way, patch.solid);
    if (!are_alike(way.back().material, contents_(patch.cell).host, arrangement_)) patch.solid = -1;

    const auto alike = std::ranges::find_if(patches_, [&](const Patch& each) {
      return each.cell == patch.cell && each.surface == patch.surface &&
             each.solid == patch.solid && each.normal == patch.normal &&
             std::abs(each.resistance - patch.resistance) <= 1e-9 * patch.resistance;
    });
    if (alike == patches_.end()) return patches_.push_back(patch);
    alike->area += patch.area;
    alike->place.include(patch.place.min);
    alike->place.include(patch.place.max);
  }

  /// See `CellLink::kept`.
  void share_flat_patches(int axis, std::size_t first) {
    const std::size_t count = patches_.size();
    for (const bool is_up : {false, true}) {
      const auto faces_away = [&](const Patch& patch) {
        return patch.cell == cell_ && patch.normal[axis] == (is_up ? -1 : 1);
      };
      const std::optional<Cell> next = beside(axis, is_up);
      if (!next || std::ranges::none_of(std::span(patches_).subspan(first), faces_away)) continue;
      const MixedCell& other = contents_(*next);
      const CellLink link =
          link_between(arrangement_, axis, is_up ? own_ : other, is_up ? other : own_);
      if (link.kept == 1 || link.sliver_is_upper == is_up) continue;
      for (std::size_t i = first; i < count; ++i) {
        if (!faces_away(patches_[i])) continue;
        Patch given = patches_[i];
        given.cell = *next;
        given.area *= 1 - link.kept;
        if (link.resistance > given.resistance) {
          given.resisting = most_resisting(
              arrangement_,
              way_between(arrangement_, axis, is_up ? own_ : other, is_up ? other : own_),
              given.resisting);
        }
        given.resistance += link.resistance;
        given.node = arrangement_.node_of(other);
        patches_[i].area *= link.kept;
        patches_.push_back(given);
      }
    }
  }

  void add_slanted(const Seen& seen) {
    const double area = length(seen.areas);
    const Point normal = 1 / area * seen.areas;
    const Depths depths(arrangement_, seen.middle, normal, own_.host);
    const Interval room = depths.room_in(own_.host);
    const auto patch_for = [&](Cell cell, Point node, double own_area, double depth) {
      const std::vector<Leg> way = depths.way_to(depth);
      return Patch{cell,
                   seen.surface,
                   depths.solid(),
                   most_resisting(arrangement_, way, depths.solid()),
                   own_area,
                   resistance_of(way),
                   normal,
                   bounds_of(seen.middle),
                   node - (depth - depths.of(node)) * normal};
    };
    const auto host_under = [&](int axis) {
      const std::optional<Cell> next = beside(axis, normal[axis] < 0);
      return next ? contents_(*next).host : own_.host;
    };

    // A link to another solid begins at the anchor.
    const int steepest = Bounds{{}, magnitudes(normal)}.longest_axis();
    if (!are_alike(host_under(steepest), own_.host, arrangement_) &&
        !arrangement_.is_void(host_under(steepest)) && depths.of(own_.anchor) > 0)
      return patches_.push_back(patch_for(cell_, own_.anchor, area, depths.of(own_.anchor)));

    const double depth = depths.of(node_);
    const auto lift_at = [&](double at) { return std::max(room.low - at, 0.0); };
    const std::size_t first = patches_.size();
    double given = 0;
    for (int axis = 0; axis < grid_.dimension() && lift_at(depth) > 0; ++axis) {
      const bool is_up = normal[axis] < 0;
      const std::optional<Cell> next = beside(axis, is_up);
      if (normal[axis] == 0 || !next || !are_alike(host_under(axis), own_.host, arrangement_))
        continue;
      const double spacing = grid_.geometry().spacing[axis];
      const double deeper = depth + std::abs(normal[axis]) * spacing;
      const double share =
          openings_[2 * axis + (is_up ? 1 : 0)] * (lift_at(depth) - lift_at(deeper)) / spacing *
          arrangement_.conductivity(own_.host, axis) / depths.conductivity(own_.host);
      if (share == 0) continue;
      patches_.push_back(
          patch_for(*next, moved_to(node_, axis, node_[axis] + (is_up ? spacing : -spacing)), share,
                    std::clamp(deeper, room.low, room.high)));
      given += share;
    }
    for (Patch& patch : std::span(patches_).subspan(first))
      patch.area *= std::min(area / given, 1.0);
    patches_.push_back(patch_for(cell_, node_, std::max(area - given, 0.0),
                                 std::clamp(depth, room.low, room.high)));
  }

  Cell cell_;
  const MixedCell& own_;
  const Contents& contents_;
  const Arrangement& arrangement_;
  const Grid& grid_;
  Point node_;
  std::array<double, 6> openings_{};  // by face, the area that lies in the host
  std::vector<Seen> slanted_;
  std::vector<Patch> patches_;
};

}  // namespace

void add_patches_of_whole(Cell cell, const Arrangement& arrangement, const Grid& grid,
                          std::vector<Patch>& patches) {
  const Geometry& geometry = grid.geometry();
  const int solid = arrangement.material_at(geometry.center(cell));
  for (int index = 0; index < 2 * grid.dimension(); ++index) {
    const int axis = index / 2;
    const int side = index % 2 * 2 - 1;
    const std::optional<Cell> next = neighbor_of(cell, axis, side, grid);
    const int beyond = next ? arrangement.material_at(geometry.center(*next)) : solid;
    if (!arrangement.is_void(beyond)) continue;
    patches.push_back({cell, beyond, solid, solid, geometry.cell_volume() / geometry.spacing[axis],
                       geometry.spacing[axis] / 2 / arrangement.conductivity(solid, axis),
                       moved_to({}, axis, side),
                       arrangement.bounds_of_face(cell, static_cast<Face>(index)),
                       geometry.center(cell)});
  }
}

std::vector<Patch> patches_of(Cell cell, const Contents& contents, const Arrangement& arrangement,
                              const Grid& grid) {
  return PatchFinder(cell, contents, arrangement, grid).find();
}

}  // namespace cartwright::detail
