#include "links.hpp"

#include <cstdlib>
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
  [[nodiscard]] double host() const { return arrangement_.conductivity(cell_.host); }
  [[nodiscard]] double depth() const { return std::abs(face_ - cell_.anchor[axis_]); }
  [[nodiscard]] bool is_slanted() const { return cell_.surfaces.slant[axis_] > 0; }

  [[nodiscard]] Point on_face(Point point) const { return at(point, face_); }
  [[nodiscard]] Point beside_anchor(Point point) const { return at(point, cell_.anchor[axis_]); }
  [[nodiscard]] double conductivity_at(Point point) const {
    return arrangement_.conductivity(cell_.scene.material_at(point));
  }
  [[nodiscard]] double conductivity_under(Point point) const {
    return conductivity_at(at(point, under_face_));
  }

  /// A plane across the axis in each slab between the anchor and the face; or, if the surfaces
  /// are slanted, that of the face.
  [[nodiscard]] std::vector<double> planes(bool of_face) const {
    if (!cell_.is_mixed()) return {};
    if (of_face) return {under_face_};
    const std::vector<double> faces = cell_.scene.slabs(axis_, cell_.surfaces.cuts[axis_]);
    const auto [from, to] = std::minmax({face_, cell_.anchor[axis_]});
    std::vector<double> result;
    for (std::size_t i = 0; i + 1 < faces.size(); ++i) {
      if (faces[i + 1] >= from && faces[i] <= to) result.push_back((faces[i] + faces[i + 1]) / 2);
    }
    return result;
  }

  [[nodiscard]] double resistance(Point from, Point to) const {
    return arrangement_.resistance(cell_, from, to);
  }

  /// The resistance that materials worse than `conductivity` add on the way from the anchor.
  [[nodiscard]] double barrier_to(Point point, double conductivity, bool may_turn) const {
    const auto is_worse = [&](const auto& share) {
      return arrangement_.conductivity(share.first) < conductivity;
    };
    if (std::ranges::none_of(cell_.shares, is_worse)) return 0;
    const auto along = [&](std::span<const Point> corners) {
      double sum = 0;
      for (std::size_t i = 0; i + 1 < corners.size(); ++i) {
        if (corners[i] == corners[i + 1]) continue;
        for (const auto& [length, material] : cell_.scene.stretches(corners[i], corners[i + 1]))
          sum += length * std::max(0.0, 1 / arrangement_.conductivity(material) - 1 / conductivity);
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

double conductance_of(const std::vector<Strand>& strands) {
  double sum = 0;
  for (const Strand& strand : strands) sum += strand.share / strand.resistance;
  return sum;
}

/// One half at a wall, or two that meet.
class Link {
 public:
  Link(int axis, std::vector<Half> halves) : axis_(axis), halves_(std::move(halves)) {
    const Bounds& box = halves_.front().cell().scene.box();
    half_length_ = (box.max[axis] - box.min[axis]) / 2;
  }

  /// Side by side, they conduct as the link does.
  [[nodiscard]] std::vector<Strand> strands() const {
    const bool is_slanted = std::ranges::any_of(halves_, &Half::is_slanted);
    std::vector<Strand> result = is_slanted ? slanted_strands() : straight_strands();
    const double resistance = 1 / conductance_of(result);
    double shifted = resistance;
    double conductivities = 0;
    for (const Half& half : halves_) {
      shifted += half.shift();
      conductivities += half.cell().conductivity;
    }
    // A sheet that lies almost in the face would else tie two slivers so tightly that only a tiny
    // time step is stable.
    shifted = std::max(shifted, length() / (3 * conductivities));
    for (Strand& strand : result) strand.resistance *= shifted / resistance;
    return result;
  }

  [[nodiscard]] double length() const { return half_length_ * static_cast<double>(halves_.size()); }

 private:
  void for_each_part_of_face(bool is_slanted,
                             const std::function<void(Point, double)>& visit) const {
    std::vector<std::pair<const Half*, double>> planes;
    SurfaceParts all;
    const CellScene* coarsest = &halves_.front().cell().scene;
    for (const Half& half : halves_) {
      for (const double plane : half.planes(is_slanted)) planes.emplace_back(&half, plane);
      const SurfaceParts& own = half.cell().surfaces;
      for (int axis = 0; axis < 3; ++axis)
        all.cuts[axis].insert(all.cuts[axis].end(), own.cuts[axis].begin(), own.cuts[axis].end());
      all.slant = all.slant + own.slant;
      if (half.cell().is_mixed()) coarsest = &half.cell().scene;
    }
    const auto may_cut = [&](const Bounds& part) {
      return std::ranges::any_of(planes, [&](const auto& plane) {
        const auto& [half, at] = plane;
        return half->cell().scene.may_cut({half->at(part.min, at), half->at(part.max, at)});
      });
    };
    const auto add_crossings = [&](Point from, Point to, std::vector<double>& shares) {
      for (const auto& [half, at] : planes)
        half->cell().scene.add_crossings(half->at(from, at), half->at(to, at), shares);
    };
    Sampling sampling{{}, all.slant, may_cut, add_crossings};
    for (int axis = 0; axis < 3; ++axis)
      sampling.slabs[axis] =
          axis == axis_ ? std::vector{0.0} : coarsest->slabs(axis, all.cuts[axis]);
    for_each_piece(sampling,
                   [&](const Bounds& piece, double share) { visit(piece.center(), share); });
  }

  /// Where each surface is parallel or perpendicular to the link, lines along it conduct side by
  /// side, each with its materials in series.
  [[nodiscard]] std::vector<Strand> straight_strands() const {
    std::vector<Strand> result;
    for_each_part_of_face(/*is_slanted=*/false, [&](Point point, double share) {
      double resistance = 0;
      Interval detachment{HUGE_VAL, 0};
      for (const Half& half : halves_) {
        const Point end = half.beside_anchor(point);
        resistance += half.resistance(end, half.on_face(point));
        const double worse = std::min(half.host(), half.conductivity_at(end));
        const double own = 1 + half.barrier_to(end, worse, /*may_turn=*/true) * worse / length();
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
    const Point crossing = first.cell().anchor + first.depth() / (first.depth() + last.depth()) *
                                                     (last.cell().anchor - first.cell().anchor);
    const auto is_open_through = [&, worse = worse](Point point, bool may_turn) {
      return std::ranges::all_of(halves_, [&](const Half& half) {
        return half.barrier_to(half.on_face(point), worse, may_turn) == 0;
      });
    };
    std::vector<Strand> through_face;
    Point gate = crossing;
    double through_gate = 0;
    for_each_part_of_face(
        /*is_slanted=*/true, [&, worse = worse, better = better](Point point, double share) {
          double resistance = 0;
          for (const Half& half : halves_) {
            const double there = half.conductivity_under(point);
            resistance += half_length_ / (worse == better || there < worse ? there : half.host());
          }
          through_face.push_back({share, resistance});
          if (share / resistance > through_gate) {
            through_gate = share / resistance;
            gate = point;
          }
        });
    const bool is_open = is_open_through(crossing, /*may_turn=*/false);
    if (is_open ? worse == better : is_open_through(gate, /*may_turn=*/true)) return through_face;

    double resistance = 0;
    double of_hosts = 0;
    double way = 0;
    for (const Half& half : halves_) {
      resistance += half.resistance(half.cell().anchor, half.on_face(crossing));
      way += cartwright::length(half.on_face(crossing) - half.cell().anchor);
      of_hosts += half_length_ / half.host();
    }
    resistance = length() / better + obliquity() * std::max(0.0, resistance - way / better);
    return {{1, is_open ? resistance / (of_hosts * conductance_of(through_face)) : resistance}};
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

  int axis_;
  std::vector<Half> halves_;
  double half_length_;
};

}  // namespace

double link_conductivity(const Arrangement& arrangement, int axis, const MixedCell& lower,
                         const MixedCell& upper) {
  const Link link(axis, {Half(arrangement, lower, face_of(axis, true)),
                         Half(arrangement, upper, face_of(axis, false))});
  return link.length() * conductance_of(link.strands());
}

WallLink link_to_wall(const Arrangement& arrangement, Face face, const MixedCell& cell) {
  const std::vector<Strand> strands =
      Link(axis_of(face), {Half(arrangement, cell, face)}).strands();
  const auto [best, worst] = std::ranges::minmax(strands, {}, &Strand::resistance);
  const double between = std::sqrt(best.resistance) * std::sqrt(worst.resistance);
  std::array<double, 2> shares{};
  std::array<double, 2> conductances{};
  for (const Strand& strand : strands) {
    const bool is_poor = strand.resistance > 1.01 * between;
    shares[is_poor ? 1 : 0] += strand.share;
    conductances[is_poor ? 1 : 0] += strand.share / strand.resistance;
  }
  if (shares[1] == 0) return {1, 1 / conductances[0]};
  return {shares[0], shares[0] / conductances[0], shares[1] / conductances[1]};
}

}  // namespace cartwright::detail
