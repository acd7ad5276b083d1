#include "mixed_cell.hpp"

#include <cartwright/solvers/cells.hpp>

#include <map>

namespace cartwright::detail {
namespace {

// The material at the center stays the host unless another conducts this much more of the heat.
constexpr double lead_of_a_host = 4;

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

std::vector<Part> parts_of(const std::vector<Piece>& pieces, int at_center) {
  std::map<int, Part> by_material{{at_center, {at_center, 0, {}}}};
  for (const Piece& piece : pieces) {
    Part& part = by_material.try_emplace(piece.material, Part{piece.material, 0, {}}).first->second;
    part.share += piece.share;
    part.middle = part.middle + piece.share / part.share * (piece.box.center() - part.middle);
  }
  std::vector<Part> parts;
  parts.reserve(by_material.size());
  for (const auto& [material, part] : by_material) parts.push_back(part);
  return parts;
}

std::vector<Layer> layers_along(int axis, const MixedCell& cell, const std::vector<Piece>& pieces,
                                const Arrangement& arrangement) {
  const std::vector<double> faces = cell.scene.slabs(axis, cell.surfaces.cuts[axis]);
  std::vector<Layer> slabs(faces.size() - 1);
  std::vector<double> conductances(slabs.size());
  const auto share_of = [&](std::size_t i) {
    return (faces[i + 1] - faces[i]) / (faces.back() - faces.front());
  };
  for (const Piece& piece : pieces) {
    const std::size_t i =
        std::upper_bound(faces.begin() + 1, faces.end() - 1, piece.box.center()[axis]) -
        faces.begin() - 1;
    conductances[i] += piece.share * arrangement.conductivity(piece.material, axis);
    slabs[i].shares[piece.material] += piece.share / share_of(i);
  }
  const auto material_in = [&](std::size_t i) {
    Point point = cell.anchor;
    point[axis] = (faces[i] + faces[i + 1]) / 2;
    return cell.scene.material_at(point);
  };
  std::vector<Layer> layers;
  for (std::size_t i = 0; i < slabs.size(); ++i) {
    double from = faces[i];
    if (i > 0 && !arrangement.substances().contacts.empty()) {
      const double contact = arrangement.substances().contact(material_in(i - 1), material_in(i));
      const double to = std::nextafter(std::lerp(from, faces[i + 1], 1e-9), HUGE_VAL);
      if (contact > 0) layers.push_back({from, to, contact / (to - from)});
      if (contact > 0) from = to;
    }
    layers.push_back({from, faces[i + 1], share_of(i) / conductances[i], slabs[i].shares});
  }
  return layers;
}

double shift_along(int axis, const MixedCell& cell, const Arrangement& arrangement) {
  const Interval side{cell.scene.box().min[axis], cell.scene.box().max[axis]};
  const std::vector<Layer> whole{{side.low, side.high, 1 / cell.conductivity[axis]}};
  const std::vector<Layer>& layers = cell.layers[axis].empty() ? whole : cell.layers[axis];
  const double below = resistance_between(layers, side.low, cell.anchor[axis]);
  const double above = resistance_between(layers, cell.anchor[axis], side.high);
  const double least = side.width() / 2 / cell.conductivity[axis];
  const double shift = above < least ? least - above : below < least ? below - least : 0;
  if (shift == 0 || arrangement.substances().contacts.empty()) return shift;

  // No point has the temperatures within a contact's jump.
  Point end = cell.anchor;
  end[axis] = shift > 0 ? side.low : side.high;
  std::vector<Leg> way;
  arrangement.extend(way, cell.scene, cell.anchor, end, axis);
  way.erase(std::ranges::find(way, contact_between, &Leg::material), way.end());
  return std::copysign(std::min(std::abs(shift), 0.99 * resistance_of(way)), shift);
}

/// Looks for a slit of void with solids on both sides.
void attend_to_slits(int axis, MixedCell& cell, const std::vector<Layer>& layers,
                     const Arrangement& arrangement) {
  const auto is_solid = [&](const Layer& layer) {
    return std::ranges::any_of(layer.shares,
                               [&](const auto& each) { return !arrangement.is_void(each.first); });
  };
  std::optional<double> solid_ends;
  for (const Layer& layer : layers) {
    if (layer.shares.empty()) solid_ends = layer.to;
    if (!is_solid(layer)) continue;
    const double width = layer.from - solid_ends.value_or(layer.from);
    if (width > 0 && (!cell.gap || width < cell.gap->width)) cell.gap = {axis, width};
    solid_ends = layer.to;
  }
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
    const double own = arrangement.conductivity(piece.material, axis);
    const double host = arrangement.conductivity(cell.host, axis);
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
  for (const auto& [from, to, resistivity, shares] : layers)
    sum += std::abs(std::clamp(a, from, to) - std::clamp(b, from, to)) * resistivity;
  return sum;
}

double resistance_of(const std::vector<Leg>& way) {
  double sum = 0;
  for (const Leg& leg : way) sum += leg.resistance;
  return sum;
}

Arrangement::Arrangement(const Grid& grid, Substances substances)
    : geometry_(grid.geometry()), substances_(std::move(substances)) {
  for (const Material& material : substances_.materials) {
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

Bounds Arrangement::bounds_of_face(Cell cell, Face face) const {
  const int axis = axis_of(face);
  const int plane = cell[axis] + (is_upper(face) ? 1 : 0);
  return bounds_of_cells(box_of(cell).with_range(axis, plane, plane));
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
  const double own = conductivity(cell.scene.material_at(point), axis);
  Point on_face = point;
  on_face[axis] = (is_upper(face) ? cell.scene.box().max : cell.scene.box().min)[axis];
  Point beyond = on_face;
  beyond[axis] += (is_upper(face) ? 0.5 : -0.5) * geometry_.spacing[axis];
  return geometry_.contains(beyond) && 4 * conductivity(material_at(beyond), axis) >= own &&
         resistance(cell, point, on_face, axis) * own <= 4 * geometry_.spacing[axis];
}

MixedCell Arrangement::plain(Cell cell) const {
  const int material = material_at(geometry_.center(cell));
  MixedCell result({bounds_of_cells(box_of(cell)), material});
  result.parts = {{material, 1, result.anchor}};
  result.host = material;
  result.has_void = is_void(material);
  result.conductivity = substances_.typical[material].conductivity;
  result.capacity = capacity(material);
  return result;
}

std::vector<Piece> Arrangement::pieces_of(const MixedCell& cell) const {
  const CellScene& scene = cell.scene;
  Sampling sampling{{},
                    cell.surfaces.slant,
                    std::bind_front(&CellScene::may_cut, &scene),
                    std::bind_front(&CellScene::add_crossings, &scene)};
  for (int axis = 0; axis < 3; ++axis)
    sampling.slabs[axis] = scene.slabs(axis, cell.surfaces.cuts[axis]);
  std::vector<Piece> pieces;
  for_each_piece(sampling, [&](const Bounds& box, double share) {
    pieces.push_back({box, share, scene.material_at(box.center())});
  });
  return pieces;
}

MixedCell Arrangement::analyze(Cell cell, const Expression* initial) const {
  MixedCell result({bounds_of_cells(box_of(cell)), shapes_});
  const CellScene& scene = result.scene;
  if (!scene.may_be_cut()) return plain(cell);

  result.surfaces = scene.surfaces();
  const std::vector<Piece> pieces = pieces_of(result);
  const int at_center = scene.material_at(geometry_.center(cell));
  result.parts = parts_of(pieces, at_center);
  if (!result.is_mixed()) return plain(cell);

  for (const Part& part : result.parts) {
    result.conductivity =
        result.conductivity + part.share * substances_.typical[part.material].conductivity;
    result.capacity += part.share * capacity(part.material);
    result.has_void = result.has_void || is_void(part.material);
  }
  // A corner that a sheet clips is small, but its cuts through the faces are less so.
  const auto claim = [&](const Part& part) {
    return std::sqrt(part.share) * substances_.typical[part.material].mean_conductivity *
           (part.material == at_center ? lead_of_a_host : 1);
  };
  result.host = std::ranges::max_element(result.parts, {}, claim)->material;
  // Within rounding of a surface, the center may belong to either side.
  const Bounds core = scene.core();
  const Point skin = 2 * (core.min - scene.box().min);
  if (result.host != at_center || scene.may_cut({result.anchor - skin, result.anchor + skin}))
    result.anchor = anchor_among(pieces, result.host);
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (result.surfaces.slant[axis] > 0 || scene.slabs(axis, result.surfaces.cuts[axis]).size() < 3)
      continue;
    std::vector<Layer> layers = layers_along(axis, result, pieces, *this);
    if (result.has_void) {
      attend_to_slits(axis, result, layers, *this);
    } else {
      result.layers[axis] = std::move(layers);
      attend_to_sheets(axis, result, pieces, *this);
    }
  }
  for (int axis = 0; axis < geometry_.dimension && !result.has_void; ++axis) {
    if (result.surfaces.slant[axis] == 0) result.shift[axis] = shift_along(axis, result, *this);
  }

  if (initial == nullptr || result.capacity == 0) return result;
  if (initial->range({scene.box().min, scene.box().max}).width() == 0) return result;
  result.initial = 0;
  for (const Piece& piece : pieces) {
    if (is_void(piece.material)) continue;
    *result.initial += piece.share * capacity(piece.material) / result.capacity *
                       initial->mean({piece.box.min, piece.box.max});
  }
  return result;
}

void Arrangement::extend(std::vector<Leg>& way, const CellScene& scene, Point from, Point to,
                         int axis) const {
  for (const auto& [length, material] : scene.stretches(from, to)) {
    const double contact = way.empty() ? 0 : substances_.contact(way.back().material, material);
    if (contact > 0) way.push_back({0, contact_between, contact});
    way.push_back({length, material, length / conductivity(material, axis)});
  }
}

double Arrangement::resistance(const MixedCell& cell, Point from, Point to, int axis) const {
  std::vector<Leg> way;
  extend(way, cell.scene, from, to, axis);
  return resistance_of(way);
}

Point Arrangement::node_of(const MixedCell& cell) const {
  Point node = cell.anchor;
  for (int axis = 0; axis < geometry_.dimension; ++axis) {
    if (cell.has_void && cell.surfaces.slant[axis] > 0)
      node[axis] = cell.scene.box().center()[axis];
    double left = std::abs(cell.shift[axis]);
    if (left == 0) continue;
    Point end = cell.anchor;
    end[axis] = (cell.shift[axis] > 0 ? cell.scene.box().min : cell.scene.box().max)[axis];
    for (const Stretch& stretch : cell.scene.stretches(cell.anchor, end)) {
      const double walked = std::min(stretch.length, left * conductivity(stretch.material, axis));
      node[axis] -= std::copysign(walked, cell.shift[axis]);
      left -= walked / conductivity(stretch.material, axis);
    }
  }
  return node;
}

}  // namespace cartwright::detail
