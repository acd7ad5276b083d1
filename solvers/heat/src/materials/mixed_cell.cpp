#include "mixed_cell.hpp"

#include <cartwright/solvers/cells.hpp>

#include <map>

namespace cartwright::detail {
namespace {

// The material at the center stays the host unless another conducts this much more of the heat.
constexpr double lead_of_a_host = 4;

struct Piece {
  Bounds box;
  double share;
  int material;
};

/// The middle of the host's piece that is nearest to the middle of all of them.
Point anchor_among(const std::vector<Piece>& pieces, int host) {
  Point sum;
  double volume = 0;
  for (const Piece& piece : pieces) {
    if (piece.material != host) continue;
    sum = sum + piece.share * piece.box.center();
    volume += piece.share;
  }
  const auto distance = [&](const Piece& piece) {
    return piece.material == host ? length(piece.box.center() - 1 / volume * sum) : HUGE_VAL;
  };
  return std::ranges::min_element(pieces, {}, distance)->box.center();
}

std::vector<Layer> layers_along(int axis, const std::vector<Piece>& pieces,
                                const std::vector<double>& faces, const Arrangement& arrangement) {
  std::vector<double> conductances(faces.size() - 1);
  for (const Piece& piece : pieces) {
    const auto above =
        std::upper_bound(faces.begin() + 1, faces.end() - 1, piece.box.center()[axis]);
    conductances[above - faces.begin() - 1] +=
        piece.share * arrangement.conductivity(piece.material);
  }
  std::vector<Layer> layers;
  layers.reserve(conductances.size());
  for (std::size_t i = 0; i < conductances.size(); ++i) {
    const double share = (faces[i + 1] - faces[i]) / (faces.back() - faces.front());
    layers.push_back({faces[i], faces[i + 1], share / conductances[i]});
  }
  return layers;
}

double shift_along(int axis, const MixedCell& cell) {
  const Interval side{cell.scene.box().min[axis], cell.scene.box().max[axis]};
  const std::vector<Layer> whole{{side.low, side.high, 1 / cell.conductivity}};
  const std::vector<Layer>& layers = cell.layers[axis].empty() ? whole : cell.layers[axis];
  const double below = resistance_between(layers, side.low, cell.anchor[axis]);
  const double above = resistance_between(layers, cell.anchor[axis], side.high);
  const double least = side.width() / 2 / cell.conductivity;
  return above < least ? least - above : below < least ? below - least : 0;
}

/// Looks for a sheet that keeps a temperature of its own over more than a cell's length, as an
/// insulator parts it from the anchor. It takes the anchor, if the next cell stands for the host.
void attend_to_sheets(int axis, MixedCell& cell, const std::vector<Piece>& pieces,
                      const Arrangement& arrangement) {
  Point sides = cell.scene.box().max - cell.scene.box().min;
  sides[axis] = 0;
  const double reach = std::max({sides.x, sides.y, sides.z});
  if (reach == 0 || cell.layers[axis].size() < 3) return;
  for (const Piece& piece : pieces) {
    const Point middle = piece.box.center();
    const double own = arrangement.conductivity(piece.material);
    const double host = arrangement.conductivity(cell.host);
    const double width = std::abs(middle[axis] - cell.anchor[axis]);
    const double barrier = resistance_between(cell.layers[axis], middle[axis], cell.anchor[axis]);
    const double thickness = piece.box.max[axis] - piece.box.min[axis];
    const bool is_above = middle[axis] > cell.anchor[axis];
    if (barrier * std::min(own, host) <= 4 * width || barrier * own * thickness < reach * reach ||
        arrangement.goes_on(cell, middle, face_of(axis, is_above)))
      continue;
    if (own >= host && arrangement.goes_on(cell, cell.anchor, face_of(axis, !is_above))) {
      cell.host = piece.material;
      cell.anchor = middle;
    } else if (!cell.gap || width < cell.gap->width) {
      cell.gap = {axis, width};
    }
  }
}

}  // namespace

double resistance_between(const std::vector<Layer>& layers, double a, double b) {
  double sum = 0;
  for (const auto& [from, to, resistivity] : layers)
    sum += std::abs(std::clamp(a, from, to) - std::clamp(b, from, to)) * resistivity;
  return sum;
}

Arrangement::Arrangement(const Grid& grid, std::vector<Material> materials)
    : geometry_(grid.geometry()), materials_(std::move(materials)) {
  for (const Material& material : materials_) {
    if (material.shape) shapes_.emplace_back(*material.shape, grid);
  }
}

Bounds Arrangement::bounds_of_cells(const Box& cells) const {
  Bounds bounds{{}, {}};
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    bounds.min[axis] = geometry_.origin[axis] + cells.begin[axis] * geometry_.spacing[axis];
    bounds.max[axis] = geometry_.origin[axis] + cells.end[axis] * geometry_.spacing[axis];
  }
  return bounds;
}

std::vector<Cell> Arrangement::cells_near_surfaces(const Box& cells) const {
  std::vector<Cell> found;
  for (const GridShape& shape : shapes_)
    add_cells_near(shape, intersection(cells, shape.extent()), found);
  return found;
}

void Arrangement::add_cells_near(const GridShape& shape, const Box& cells,
                                 std::vector<Cell>& found) const {
  if (cells.empty()) return;
  const Cell last{cells.end.x - 1, cells.end.y - 1, cells.end.z - 1};
  const auto core = [&](Cell cell) {
    return CellScene::core_of(bounds_of_cells(box_of(cell)), shape.rounding());
  };
  if (!shape.may_cut(core(cells.begin).min, core(last).max)) return;
  if (cells.size() == 1) return found.push_back(last);
  for (const Box& half : halves_of(cells)) add_cells_near(shape, half, found);
}

int Arrangement::material_at(Point point) const {
  auto material = static_cast<int>(shapes_.size());
  while (material > 0 && !shapes_[material - 1].contains(point)) --material;
  return material;
}

bool Arrangement::may_have_layers(Cell cell) const {
  const SurfaceParts parts = CellScene(bounds_of_cells(box_of(cell)), shapes_).surfaces();
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return parts.slant[axis] == 0 && !parts.cuts[axis].empty();
  });
}

bool Arrangement::goes_on(const MixedCell& cell, Point point, Face face) const {
  const int axis = axis_of(face);
  const double own = conductivity(cell.scene.material_at(point));
  Point on_face = point;
  on_face[axis] = (is_upper(face) ? cell.scene.box().max : cell.scene.box().min)[axis];
  Point beyond = on_face;
  beyond[axis] += (is_upper(face) ? 0.5 : -0.5) * geometry_.spacing[axis];
  return geometry_.contains(beyond) && 4 * conductivity(material_at(beyond)) >= own &&
         resistance(cell, point, on_face) * own <= 4 * geometry_.spacing[axis];
}

MixedCell Arrangement::plain(Cell cell) const {
  const int material = material_at(geometry_.center(cell));
  MixedCell result({bounds_of_cells(box_of(cell)), material});
  result.shares = {{material, 1}};
  result.host = material;
  result.conductivity = conductivity(material);
  result.capacity = capacity_of(materials_[material]);
  return result;
}

MixedCell Arrangement::analyze(Cell cell, const Expression* initial) const {
  MixedCell result({bounds_of_cells(box_of(cell)), shapes_});
  const CellScene& scene = result.scene;
  if (!scene.may_be_cut()) return plain(cell);

  result.surfaces = scene.surfaces();
  Sampling sampling{{},
                    result.surfaces.slant,
                    std::bind_front(&CellScene::may_cut, &scene),
                    std::bind_front(&CellScene::add_crossings, &scene)};
  for (int axis = 0; axis < 3; ++axis)
    sampling.slabs[axis] = scene.slabs(axis, result.surfaces.cuts[axis]);
  std::vector<Piece> pieces;
  std::map<int, double> shares;
  for_each_piece(sampling, [&](const Bounds& box, double share) {
    pieces.push_back({box, share, scene.material_at(box.center())});
    shares[pieces.back().material] += share;
  });
  const int at_center = scene.material_at(geometry_.center(cell));
  if (shares.size() == 1 && shares.contains(at_center)) return plain(cell);
  shares.try_emplace(at_center, 0);

  result.shares.assign(shares.begin(), shares.end());
  for (const auto& [material, share] : shares) {
    result.conductivity += share * conductivity(material);
    result.capacity += share * capacity_of(materials_[material]);
  }
  // A corner that a sheet clips is small, but its cuts through the faces are less so.
  const auto claim = [&](const auto& each) {
    return std::sqrt(each.second) * conductivity(each.first) *
           (each.first == at_center ? lead_of_a_host : 1);
  };
  result.host = std::ranges::max_element(shares, {}, claim)->first;
  // Within rounding of a surface, the center may belong to either side.
  const Bounds core = scene.core();
  const Point skin = 2 * (core.min - scene.box().min);
  if (result.host != at_center || scene.may_cut({result.anchor - skin, result.anchor + skin}))
    result.anchor = anchor_among(pieces, result.host);
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (sampling.slant[axis] > 0 || sampling.slabs[axis].size() < 3) continue;
    result.layers[axis] = layers_along(axis, pieces, sampling.slabs[axis], *this);
    attend_to_sheets(axis, result, pieces, *this);
  }
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (sampling.slant[axis] == 0) result.shift[axis] = shift_along(axis, result);
  }

  if (initial == nullptr || result.capacity == 0) return result;
  if (initial->range({scene.box().min, scene.box().max}).width() == 0) return result;
  result.initial = 0;
  for (const Piece& piece : pieces) {
    *result.initial += piece.share * capacity_of(materials_[piece.material]) / result.capacity *
                       initial->mean({piece.box.min, piece.box.max});
  }
  return result;
}

double Arrangement::resistance(const MixedCell& cell, Point from, Point to) const {
  double sum = 0;
  for (const Stretch& stretch : cell.scene.stretches(from, to))
    sum += stretch.length / conductivity(stretch.material);
  return sum;
}

Point Arrangement::node_of(const MixedCell& cell) const {
  Point node = cell.anchor;
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    double left = std::abs(cell.shift[axis]);
    if (left == 0) continue;
    Point end = cell.anchor;
    end[axis] = (cell.shift[axis] > 0 ? cell.scene.box().min : cell.scene.box().max)[axis];
    for (const Stretch& stretch : cell.scene.stretches(cell.anchor, end)) {
      const double walked = std::min(stretch.length, left * conductivity(stretch.material));
      node[axis] -= std::copysign(walked, cell.shift[axis]);
      left -= walked / conductivity(stretch.material);
    }
  }
  return node;
}

}  // namespace cartwright::detail
