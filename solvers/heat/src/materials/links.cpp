#include "links.hpp"

#include <cstdlib>
#include <iterator>
#include <span>

namespace cartwright::detail {
namespace {

/// The part of a cell between its anchor and one face.
class Half {
 public:
  Half(const Arrangement& arrangement, const MixedCell& cell, Face face)
      : arrangement_(arrangement),
        cell_(cell),
        axis_(axis_of(face)),
        face_((is_upper(face) ? cell.scene.box().max : cell.scene.box().min)[axis_]),
        under_face_((is_upper(face) ? cell.scene.core().max : cell.scene.core().min)[axis_]),
        shift_(is_upper(face) ? cell.shift[axis_] : -cell.shift[axis_]) {}

  [[nodiscard]] const MixedCell& cell() const { return cell_; }
  [[nodiscard]] double shift() const { return shift_; }
  [[nodiscard]] double host() const { return conductivity_of(cell_.host); }
  [[nodiscard]] double depth() const { return std::abs(face_ - cell_.anchor[axis_]); }
  [[nodiscard]] bool is_slanted() const { return cell_.surfaces.slant[axis_] > 0; }

  [[nodiscard]] Point on_face(Point point) const { return at(point, face_); }
  [[nodiscard]] Point beside_anchor(Point point) const { return at(point, cell_.anchor[axis_]); }
  [[nodiscard]] double conductivity_at(Point point) const {
    return conductivity_of(cell_.scene.material_at(point));
  }
  [[nodiscard]] double conductivity_of(int material) const {
    return arrangement_.conductivity(material, axis_);
  }
  [[nodiscard]] int material_under(Point point) const {
    return cell_.scene.material_at(at(point, under_face_));
  }

  /// A plane across the axis in each slab between the anchor and the face; or, if the surfaces
  /// are slanted, that of the face.
  [[nodiscard]] std::vector<Plane> planes(bool of_face) const {
    if (!cell_.is_mixed()) return {};
    if (of_face) return {{&cell_, under_face_}};
    const auto [from, to] = std::minmax({face_, cell_.anchor[axis_]});
    return planes_in(cell_, axis_, {from, to});
  }

  /// With contacts, or of the materials alone.
  [[nodiscard]] double resistance(Point from, Point to, bool with_contacts = true) const {
    if (with_contacts) return arrangement_.resistance(cell_, from, to, axis_);
    double sum = 0;
    for (const auto& [length, material] : cell_.scene.stretches(from, to))
      sum += length / conductivity_of(material);
    return sum;
  }

  /// The resistance that materials worse than `conductivity` add on the way from the anchor.
  [[nodiscard]] double barrier_to(Point point, double conductivity, bool may_turn,
                                  bool with_contacts) const {
    const auto may_bar = [&](const Part& part) {
      return conductivity_of(part.material) < conductivity ||
             (with_contacts && arrangement_.substances().contact(cell_.host, part.material) > 0);
    };
    if (std::ranges::none_of(cell_.parts, may_bar)) return 0;
    const auto along = [&](std::span<const Point> corners) {
      std::vector<Leg> way;
      for (std::size_t i = 0; i + 1 < corners.size(); ++i) {
        if (corners[i] != corners[i + 1])
          arrangement_.extend(way, cell_.scene, corners[i], corners[i + 1], axis_);
      }
      double sum = 0;
      for (const auto& [length, material, resistance] : way) {
        if (material != contact_between) {
          sum += length * std::max(0.0, 1 / conductivity_of(material) - 1 / conductivity);
        } else if (with_contacts) {
          sum += resistance;
        }
      }
      return sum;
    };
    double least = along(std::array{cell_.anchor, point});
    // Where plates meet at an angle, the way through them turns.
    for (int first = 0; first < 3 && least > 0 && may_turn; ++first) {
      if (point[first] == cell_.anchor[first]) continue;
      Point early = cell_.anchor;
      early[first] = point[first];
      Point late = point;
      late[first] = cell_.anchor[first];
      least = std::min({least, along(std::array{cell_.anchor, early, point}),
                        along(std::array{cell_.anchor, late, point})});
    }
    return least;
  }

  /// Whether a cell beside this one carries the heat of the conductor at `point`.
  [[nodiscard]] bool is_backed(Point point) const {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      return axis != axis_ && !cell_.surfaces.cuts[axis].empty() &&
             crosses_barrier_along(axis, point) &&
             arrangement_.goes_on(cell_, point, face_of(axis, point[axis] > cell_.anchor[axis]));
    });
  }

  [[nodiscard]] Point at(Point point, double coordinate) const {
    point[axis_] = coordinate;
    return point;
  }

 private:
  [[nodiscard]] bool crosses_barrier_along(int axis, Point point) const {
    Point level = point;
    level[axis] = cell_.anchor[axis];
    return level != point && resistance(point, level) * std::min(host(), conductivity_at(point)) >
                                 1.01 * cartwright::length(point - level);
  }

  const Arrangement& arrangement_;
  const MixedCell& cell_;
  int axis_;
  double face_;
  double under_face_;
  double shift_;
};

/// A part of a face, and what the way through it resists, m^2 K/W.
struct Strand {
  double share;
  double resistance;
};

/// Only a void resists more.
double most_resistance(const Arrangement& arrangement, int axis) {
  return 1e20 * arrangement.geometry().spacing[axis] / arrangement.substances().conductivities.low;
}

double conductance_of(const std::vector<Strand>& strands) {
  double sum = 0;
  for (const Strand& strand : strands) sum += strand.share / strand.resistance;
  return sum;
}

/// Where the way from anchor to anchor meets the face, but for the coordinate along the axis.
Point crossing_of(const Half& first, const Half& last) {
  return first.cell().anchor + first.depth() / (first.depth() + last.depth()) *
                                   (last.cell().anchor - first.cell().anchor);
}

std::vector<Leg> way_through(const Arrangement& arrangement, int axis,
                             const std::vector<Half>& halves) {
  const Half& first = halves.front();
  const Half& last = halves.back();
  const Point crossing = crossing_of(first, last);
  const auto node_of = [&](const Half& half) {
    const MixedCell& cell = half.cell();
    return half.shift() == 0 ? cell.anchor : half.at(cell.anchor, arrangement.node_of(cell)[axis]);
  };
  std::vector<Leg> way;
  arrangement.extend(way, first.cell().scene, node_of(first), first.on_face(crossing), axis);
  if (halves.size() > 1)
    arrangement.extend(way, last.cell().scene, last.on_face(crossing), node_of(last), axis);
  return way;
}

std::vector<Half> halves_between(const Arrangement& arrangement, int axis, const MixedCell& lower,
                                 const MixedCell& upper) {
  return {Half(arrangement, lower, face_of(axis, true)),
          Half(arrangement, upper, face_of(axis, false))};
}

/// One half at a wall, or two that meet.
class Link {
 public:
  Link(const Arrangement& arrangement, int axis, std::vector<Half> halves)
      : arrangement_(arrangement), axis_(axis), halves_(std::move(halves)) {
    const Bounds& box = halves_.front().cell().scene.box();
    half_length_ = (box.max[axis] - box.min[axis]) / 2;
  }

  [[nodiscard]] bool is_slanted() const { return std::ranges::any_of(halves_, &Half::is_slanted); }

  /// Side by side, they conduct as the link does. Those that a void blocks are left out.
  [[nodiscard]] std::vector<Strand> strands() const {
    std::vector<Strand> result = is_slanted() ? slanted_strands() : straight_strands();
    std::erase_if(result, [&](const Strand& strand) {
      return strand.resistance > most_resistance(arrangement_, axis_);
    });
    if (result.empty()) return result;
    const double resistance = 1 / conductance_of(result);
    double shifted = resistance;
    double conductivities = 0;
    for (const Half& half : halves_) {
      shifted += half.shift();
      conductivities += half.cell().conductivity[axis_];
    }
    // A sheet that lies almost in the face would else tie two slivers so tightly that only a tiny
    // time step is stable.
    if (std::ranges::none_of(halves_, [](const Half& half) { return half.cell().has_void; }))
      shifted = std::max(shifted, length() / (3 * conductivities));
    for (Strand& strand : result) strand.resistance *= shifted / resistance;
    return result;
  }

  [[nodiscard]] double length() const { return half_length_ * static_cast<double>(halves_.size()); }

 private:
  void for_each_part_of_face(bool is_slanted,
                             const std::function<void(Point, double)>& visit) const {
    std::vector<const MixedCell*> cells;
    std::vector<Plane> planes;
    for (const Half& half : halves_) {
      cells.push_back(&half.cell());
      std::ranges::copy(half.planes(is_slanted), std::back_inserter(planes));
    }
    for_each_strand(axis_, cells, planes,
                    [&](const Bounds& piece, double share) { visit(piece.center(), share); });
  }

  /// Where each surface is parallel or perpendicular to the link, lines along it conduct side by
  /// side, each with its materials in series.
  [[nodiscard]] std::vector<Strand> straight_strands() const {
    std::vector<Strand> result;
    for_each_part_of_face(/*is_slanted=*/false, [&](Point point, double share) {
      double resistance = arrangement_.substances().contact(halves_.front().material_under(point),
                                                            halves_.back().material_under(point));
      Interval detachment{HUGE_VAL, 0};
      for (const Half& half : halves_) {
        const Point end = half.beside_anchor(point);
        resistance += half.resistance(end, half.on_face(point));
        const double worse = std::min(half.host(), half.conductivity_at(end));
        const double barrier =
            half.barrier_to(end, worse, /*may_turn=*/true, /*with_contacts=*/true);
        const double own = 1 + barrier * worse / length();
        detachment.low = std::min(detachment.low, own);
        if (own > 1 && half.is_backed(end)) detachment.high = std::max(detachment.high, own);
      }
      // A layer that has the cell's temperature on one side only would bridge what parts it from
      // the anchor on the other. It is cut, but only if the next row of cells takes its heat on.
      const double cut = std::max(detachment.high / detachment.low, 1.0);
      result.push_back({share, resistance * cut * cut});
    });
    return result;
  }

  /// A slanted sheet that conducts carries what its cut through the face does, and one that
  /// insulates resists as it does on the way from anchor to anchor. Both are exact for a plane.
  [[nodiscard]] std::vector<Strand> slanted_strands() const {
    const Half& first = halves_.front();
    const Half& last = halves_.back();
    const auto [worse, better] = std::minmax({first.host(), last.host()});
    const Point crossing = crossing_of(first, last);
    const auto is_open_through = [&, worse = worse](Point point, bool may_turn) {
      return std::ranges::all_of(halves_, [&](const Half& half) {
        return half.barrier_to(half.on_face(point), worse, may_turn, /*with_contacts=*/false) == 0;
      });
    };
    std::vector<Strand> through_face;
    Point gate = crossing;
    double through_gate = 0;
    for_each_part_of_face(
        /*is_slanted=*/true, [&, worse = worse, better = better](Point point, double share) {
          double resistance = 0;
          for (const Half& half : halves_) {
            const double there = half.conductivity_of(half.material_under(point));
            resistance += half_length_ / (worse == better || there < worse ? there : half.host());
          }
          through_face.push_back({share, resistance});
          if (share / resistance > through_gate) {
            through_gate = share / resistance;
            gate = point;
          }
        });
    const bool is_open = is_open_through(crossing, /*may_turn=*/false);
    if (is_open ? worse == better : is_open_through(gate, /*may_turn=*/true)) {
      const double contact = first.cell().host == last.cell().host ? 0 : slanted_contacts();
      for (Strand& strand : through_face) strand.resistance += contact;
      return through_face;
    }

    double resistance = 0;
    double of_hosts = 0;
    double way = 0;
    for (const Half& half : halves_) {
      resistance +=
          half.resistance(half.cell().anchor, half.on_face(crossing), /*with_contacts=*/false);
      way += cartwright::length(half.on_face(crossing) - half.cell().anchor);
      of_hosts += half_length_ / half.host();
    }
    resistance = length() / better + obliquity() * std::max(0.0, resistance - way / better);
    if (is_open) resistance /= of_hosts * conductance_of(through_face);
    // Where a void has a part of the face, only the rest conducts.
    double solid = 0;
    for (const Strand& strand : through_face)
      solid += strand.resistance > most_resistance(arrangement_, axis_) ? 0 : strand.share;
    if (solid == 0) return {};
    return {{solid, (is_open ? solid : 1) * resistance + slanted_contacts()}};
  }

  /// The faces between two solids form stairs, with more area than their surface. Each takes the
  /// share of the contact's conductance that belongs to its axis.
  [[nodiscard]] double slanted_contacts() const {
    if (arrangement_.substances().contacts.empty()) return 0;
    const MixedCell& first = halves_.front().cell();
    const MixedCell& last = halves_.back().cell();
    double sum = 0;
    int before = first.host;
    for (const Leg& leg : way_through(arrangement_, axis_, halves_)) {
      if (leg.material == contact_between || arrangement_.is_void(leg.material)) continue;
      sum += arrangement_.substances().contact(std::exchange(before, leg.material), leg.material);
    }
    const Point normal = first.surfaces.slant + last.surfaces.slant;
    return sum * cartwright::length(normal) / normal[axis_];
  }

  /// How much longer a line along the axis stays in a slanted layer than the way from anchor to
  /// anchor. Anchors lie off the centers toward their hosts, so that way leans toward the normal.
  [[nodiscard]] double obliquity() const {
    const MixedCell& first = halves_.front().cell();
    const MixedCell& last = halves_.back().cell();
    Point way = magnitudes(last.anchor - first.anchor);
    way[axis_] = halves_.front().depth() + halves_.back().depth();
    const Point normal = first.surfaces.slant + last.surfaces.slant;
    return std::min(dot(way, normal) / cartwright::length(way) / normal[axis_], 3.0);
  }

  const Arrangement& arrangement_;
  int axis_;
  std::vector<Half> halves_;
  double half_length_;
};

}  // namespace

std::vector<Plane> planes_in(const MixedCell& cell, int axis, Interval range) {
  const std::vector<double> faces = cell.scene.slabs(axis, cell.surfaces.cuts[axis]);
  std::vector<Plane> planes;
  for (std::size_t i = 0; i + 1 < faces.size(); ++i) {
    if (faces[i + 1] >= range.low && faces[i] <= range.high)
      planes.push_back({&cell, (faces[i] + faces[i + 1]) / 2});
  }
  return planes;
}

void for_each_strand(int axis, const std::vector<const MixedCell*>& cells,
                     const std::vector<Plane>& planes,
                     const std::function<void(const Bounds&, double)>& visit) {
  SurfaceParts all;
  const CellScene* coarsest = &cells.front()->scene;
  for (const MixedCell* cell : cells) {
    for (int i = 0; i < 3; ++i)
      std::ranges::copy(cell->surfaces.cuts[i], back_inserter(all.cuts[i]));
    all.slant = all.slant + cell->surfaces.slant;
    if (cell->is_mixed()) coarsest = &cell->scene;
  }
  const auto in = [&](const Plane& plane, Point point) {
    point[axis] = plane.at;
    return point;
  };
  const auto may_cut = [&](const Bounds& part) {
    return std::ranges::any_of(planes, [&](const Plane& plane) {
      return plane.cell->scene.may_cut({in(plane, part.min), in(plane, part.max)});
    });
  };
  const auto add_crossings = [&](Point from, Point to, std::vector<double>& shares) {
    for (const Plane& plane : planes)
      plane.cell->scene.add_crossings(in(plane, from), in(plane, to), shares);
  };
  Sampling sampling{{}, all.slant, may_cut, add_crossings};
  for (int i = 0; i < 3; ++i)
    sampling.slabs[i] = i == axis ? std::vector{0.0} : coarsest->slabs(i, all.cuts[i]);
  for_each_piece(sampling, visit);
}

CellLink link_between(const Arrangement& arrangement, int axis, const MixedCell& lower,
                      const MixedCell& upper) {
  if (arrangement.is_void(lower.host) || arrangement.is_void(upper.host)) return {};
  const Link link(arrangement, axis, halves_between(arrangement, axis, lower, upper));
  const std::vector<Strand> strands = link.strands();
  CellLink result{link.length() * conductance_of(strands)};
  if (strands.empty() || link.is_slanted() || !(lower.has_void || upper.has_void)) return result;

  result.sliver_is_upper =
      upper.has_void && (!lower.has_void || upper.conductivity[axis] < lower.conductivity[axis]);
  const double most = 2 * (result.sliver_is_upper ? upper : lower).conductivity[axis];
  result.kept = std::min(most / result.conductivity, 1.0);
  for (const Strand& strand : strands) result.resistance += strand.share / conductance_of(strands);
  result.conductivity *= result.kept;
  return result;
}

std::vector<Leg> way_between(const Arrangement& arrangement, int axis, const MixedCell& lower,
                             const MixedCell& upper) {
  return way_through(arrangement, axis, halves_between(arrangement, axis, lower, upper));
}

std::vector<Leg> way_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell) {
  return way_through(arrangement, axis_of(face), {Half(arrangement, cell, face)});
}

int most_resisting(const Arrangement& arrangement, const std::vector<Leg>& way, int otherwise) {
  double most = 0;
  for (const auto& [length, material, resistance] : way) {
    if (resistance <= most || (material != contact_between && arrangement.is_void(material)))
      continue;
    most = resistance;
    otherwise = material;
  }
  return otherwise;
}

WallLink link_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell) {
  const int axis = axis_of(face);
  const std::vector<Strand> strands =
      Link(arrangement, axis, {Half(arrangement, cell, face)}).strands();
  if (strands.empty() || arrangement.is_void(cell.host)) return {0, 1, 0, 0, cell.host};
  const auto [best, worst] = std::ranges::minmax(strands, {}, &Strand::resistance);
  const double between = std::sqrt(best.resistance) * std::sqrt(worst.resistance);
  std::array<double, 2> shares{};
  std::array<double, 2> conductances{};
  for (const Strand& strand : strands) {
    const bool is_poor = strand.resistance > 1.01 * between;
    shares[is_poor ? 1 : 0] += strand.share;
    conductances[is_poor ? 1 : 0] += strand.share / strand.resistance;
  }
  if (!cell.has_void) shares[0] = 1 - shares[1];  // whatever the sum's rounding
  return {shares[0], shares[0] / conductances[0], shares[1],
          shares[1] == 0 ? 0 : shares[1] / conductances[1],
          most_resisting(arrangement, way_to_wall(arrangement, face, cell), cell.host)};
}

}  // namespace cartwright::detail
