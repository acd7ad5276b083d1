#include "scene.hpp"

#include <cartwright/solvers/gauss.hpp>

namespace cartwright::detail {
namespace {

/// Lengths below this are rounding, along an axis of a cell.
double skin_of(const Bounds& box, int axis, double rounding) {
  const double side = box.max[axis] - box.min[axis];
  const double farthest = std::max(std::abs(box.min[axis]), std::abs(box.max[axis]));
  return std::min(std::max({1e-9 * side, 1e-15 * farthest, rounding}), 1e-2 * side);
}

class LineSampler {
 public:
  LineSampler(const Sampling& sampling, const std::function<void(const Bounds&, double)>& visit)
      : sampling_(sampling), visit_(visit) {
    Point slant = sampling.slant;
    for (int axis = 0; axis < 3; ++axis) {
      if (sampling.slabs[axis].size() == 1) slant[axis] = 0;
    }
    along_ = Bounds{{}, slant}.longest_axis();
    is_slanted_ = slant[along_] > 0;
    for (int i = 0; i < 2; ++i) {
      across_[i] = (along_ + 1 + i) % 3;
      divides_[i] = slant[across_[i]] > 0;
    }
  }

  /// A block is halved while most lines miss the surface, which may be a wire or a grain.
  void sample(const Bounds& block, double share, int halvings_left) const {
    if (!is_slanted_ || !sampling_.may_cut(CellScene::core_of(block))) return visit_(block, share);
    std::vector<std::pair<Bounds, double>> pieces;
    std::vector<double> shares;
    int lead_of_hits = 0;
    for (const GaussPoint& first : gauss_rule(divides_[0] ? 3 : 1)) {
      for (const GaussPoint& second : gauss_rule(divides_[1] ? 3 : 1)) {
        const Bounds line =
            narrowed(narrowed(block, 0, first.at, first.at), 1, second.at, second.at);
        Point from = line.center();
        Point to = from;
        from[along_] = line.min[along_];
        to[along_] = line.max[along_];
        shares = {0, 1};
        sampling_.add_crossings(from, to, shares);
        lead_of_hits += shares.size() > 2 ? 1 : -1;
        std::ranges::sort(shares);
        for (std::size_t i = 0; i + 1 < shares.size(); ++i) {
          Bounds piece = line;
          piece.min[along_] = std::lerp(from[along_], to[along_], shares[i]);
          piece.max[along_] = std::lerp(from[along_], to[along_], shares[i + 1]);
          if (shares[i + 1] - shares[i] > 1e-9)
            pieces.emplace_back(piece, first.weight * second.weight * (shares[i + 1] - shares[i]));
        }
      }
    }
    if (lead_of_hits > 0 || halvings_left == 0 || !(divides_[0] || divides_[1])) {
      for (const auto& [piece, weight] : pieces) visit_(piece, share * weight);
      return;
    }
    const Box parts{{}, {divides_[0] ? 2 : 1, divides_[1] ? 2 : 1, 1}};
    for (std::int64_t i = 0; i < parts.size(); ++i) {
      const Cell at = parts.cell(i);
      sample(narrowed(narrowed(block, 0, 0.5 * at.x, 0.5 * (at.x + 1)), 1, 0.5 * at.y,
                      0.5 * (at.y + 1)),
             share / static_cast<double>(parts.size()), halvings_left - 1);
    }
  }

 private:
  [[nodiscard]] Bounds narrowed(Bounds block, int i, double from, double to) const {
    if (!divides_[i]) return block;
    const int axis = across_[i];
    const Interval side{block.min[axis], block.max[axis]};
    block.min[axis] = std::lerp(side.low, side.high, from);
    block.max[axis] = std::lerp(side.low, side.high, to);
    return block;
  }

  const Sampling& sampling_;
  const std::function<void(const Bounds&, double)>& visit_;
  bool is_slanted_;
  int along_;
  std::array<int, 2> across_{};
  std::array<bool, 2> divides_{};
};

}  // namespace

CellScene::CellScene(const Bounds& box, const std::vector<GridShape>& shapes) : box_(box) {
  for (int material = static_cast<int>(shapes.size()); material > background_; --material) {
    const GridShape& shape = shapes[material - 1];
    const Bounds inner = core_of(box, shape.rounding());
    if (shape.may_cut(inner.min, inner.max)) {
      cutting_.push_back({&shape, material});
      rounding_ = std::max(rounding_, shape.rounding());
    } else if (shape.contains(box.center())) {
      background_ = material;
    }
  }
}

Bounds CellScene::core_of(const Bounds& box, double rounding) {
  return box.grown(
      {-skin_of(box, 0, rounding), -skin_of(box, 1, rounding), -skin_of(box, 2, rounding)});
}

Bounds CellScene::core() const { return core_of(box_, rounding_); }

bool CellScene::may_cut(const Bounds& part) const {
  return std::ranges::any_of(
      cutting_, [&](const Cutting& each) { return each.shape->may_cut(part.min, part.max); });
}

int CellScene::material_at(Point point) const {
  for (const Cutting& each : cutting_) {
    if (each.shape->contains(point)) return each.material;
  }
  return background_;
}

SurfaceParts CellScene::surfaces() const {
  SurfaceParts parts;
  const Bounds inner = core();
  for (const Cutting& each : cutting_) each.shape->add_surface(inner.min, inner.max, parts);
  for (int axis = 0; axis < 3; ++axis) {
    if (box_.min[axis] == box_.max[axis]) parts.slant[axis] = 0;
  }
  return parts;
}

void CellScene::add_crossings(Point from, Point to, std::vector<double>& shares) const {
  for (const Cutting& each : cutting_) each.shape->add_crossings(from, to, shares);
}

std::vector<Stretch> CellScene::stretches(Point from, Point to) const {
  const Point way = to - from;
  double sliver = 1;  // as a share of the way
  for (int axis = 0; axis < 3; ++axis) {
    if (way[axis] != 0)
      sliver = std::min(sliver, skin_of(box_, axis, rounding_) / std::abs(way[axis]));
  }
  std::vector<double> shares;
  add_crossings(from, to, shares);
  std::erase_if(shares, [&](double share) { return share > 1 - sliver; });
  std::ranges::sort(shares);
  shares.push_back(1);
  std::vector<Stretch> all;
  double done = 0;
  for (const double share : shares) {
    if (share < 1 && share - done < sliver) continue;
    all.push_back({(share - done) * length(way), material_at(from + (done + share) / 2 * way)});
    done = share;
  }
  return all;
}

std::vector<double> CellScene::slabs(int axis, std::vector<double> cuts) const {
  std::vector<double> faces{box_.min[axis]};
  if (box_.min[axis] == box_.max[axis]) return faces;
  const double skin = skin_of(box_, axis, rounding_);
  std::ranges::sort(cuts);
  for (const double cut : cuts) {
    if (cut > faces.back() + skin && cut < box_.max[axis] - skin) faces.push_back(cut);
  }
  faces.push_back(box_.max[axis]);
  return faces;
}

void for_each_piece(const Sampling& sampling,
                    const std::function<void(const Bounds&, double)>& visit) {
  constexpr int most_halvings = 4;
  const LineSampler lines(sampling, visit);
  Box blocks;
  for (int axis = 0; axis < 3; ++axis)
    blocks.end[axis] = std::max(1, static_cast<int>(sampling.slabs[axis].size()) - 1);
  for (std::int64_t i = 0; i < blocks.size(); ++i) {
    Bounds block;
    double share = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& faces = sampling.slabs[axis];
      block.min[axis] = block.max[axis] = faces[blocks.cell(i)[axis]];
      if (faces.size() == 1) continue;
      block.max[axis] = faces[blocks.cell(i)[axis] + 1];
      share *= (block.max[axis] - block.min[axis]) / (faces.back() - faces.front());
    }
    lines.sample(block, share, most_halvings);
  }
}

}  // namespace cartwright::detail
