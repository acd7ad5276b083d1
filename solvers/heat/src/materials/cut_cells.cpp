#include "cut_cells.hpp"

#include "cell_lists.hpp"

#include <iterator>

namespace cartwright::detail {
namespace {

/// The mixed ones among a rank's cells and their neighbors.
class MixedCells {
 public:
  MixedCells(const Arrangement& arrangement, const Grid& grid, const Expression& initial)
      : arrangement_(arrangement), grid_(grid) {
    const std::vector<Cell> near = cells_near_surfaces(arrangement, grid, {-1, 1});
    auto analyzed = on_host_threads(near, [&](Cell cell) {
      MixedCell own = arrangement.analyze(cell, grid.owned().contains(cell) ? &initial : nullptr);
      return own.is_mixed() ? std::make_unique<MixedCell>(std::move(own)) : nullptr;
    });
    for (std::size_t i = 0; i < near.size(); ++i) {
      if (analyzed[i]) mixed_.emplace_hint(mixed_.end(), near[i], std::move(analyzed[i]));
    }
  }

  [[nodiscard]] const auto& all() const { return mixed_; }

  /// For one thread.
  [[nodiscard]] Contents contents() const {
    KnownCells others([this](Cell cell) {
      return is_covered(cell) ? arrangement_.plain(cell) : arrangement_.analyze(cell);
    });
    return [this, others](Cell cell) mutable -> const MixedCell& {
      const auto found = mixed_.find(cell);
      return found != mixed_.end() ? *found->second : others(cell);
    };
  }

 private:
  [[nodiscard]] bool is_covered(Cell cell) const {
    if (grid_.owned().contains(cell)) return true;
    for (int face = 0; face < 2 * grid_.dimension(); ++face) {
      const std::optional<Cell> next = neighbor_of(cell, face / 2, face % 2 == 0 ? -1 : 1, grid_);
      if (next && grid_.owned().contains(*next)) return true;
    }
    return false;
  }

  const Arrangement& arrangement_;
  const Grid& grid_;
  std::map<Cell, std::unique_ptr<MixedCell>, decltype(&comes_before)> mixed_{&comes_before};
};

bool crosses_void(const std::vector<Leg>& way, const Arrangement& arrangement) {
  return std::ranges::any_of(way, [&](const Leg& leg) {
    return leg.material != contact_between && arrangement.is_void(leg.material);
  });
}

Makeup makeup_of(std::vector<Leg> way, const Arrangement& arrangement, int lower, int upper) {
  std::erase_if(way, [&](const Leg& leg) { return crosses_void({leg}, arrangement); });
  const double whole = resistance_of(way);
  const auto take = [&](int host) {
    double sum = 0;
    for (; !way.empty() && way.back().material == host; way.pop_back())
      sum += way.back().resistance;
    return sum / whole;
  };
  const double in_upper = take(upper);
  std::ranges::reverse(way);
  const double in_lower = take(lower);
  if (way.empty() && lower == upper) return Makeup();
  return {in_lower, in_upper, most_resisting(arrangement, way, contact_between)};
}

/// Where the materials change along a way that begins at a cell's node.
void add_borders(const std::vector<Leg>& way, Cell cell, Face toward,
                 std::vector<Sample>& borders) {
  const double whole = resistance_of(way);
  double done = 0;
  for (std::size_t i = 0; i + 1 < way.size(); ++i) {
    done += way[i].resistance;
    for (const int material : {way[i].material, way[i + 1].material}) {
      if (material != contact_between && way[i].material != way[i + 1].material)
        borders.push_back({cell, material, 0, toward, done / whole});
    }
  }
}

struct LinkFindings {
  double conductivity = 0;
  Makeup makeup;
  std::vector<Sample> borders;
};

LinkFindings findings_of(Cell cell, int axis, const MixedCell& lower, const MixedCell& upper,
                         const Arrangement& arrangement) {
  const CellLink link = link_between(arrangement, axis, lower, upper);
  LinkFindings found{link.conductivity, Makeup(), {}};
  const auto is_alone = [&](const MixedCell& each) {
    return std::ranges::all_of(each.parts, [&](const Part& part) {
      return part.material == lower.host || arrangement.is_void(part.material);
    });
  };
  if (link.conductivity == 0 || (is_alone(lower) && is_alone(upper))) return found;

  std::vector<Leg> way = way_between(arrangement, axis, lower, upper);
  // A slanted contact resists more than it does on the way.
  if (const auto contact = std::ranges::find(way, contact_between, &Leg::material);
      contact != way.end())
    contact->resistance += std::max(
        arrangement.geometry().spacing[axis] / link.conductivity - resistance_of(way), 0.0);
  const double whole = resistance_of(way);
  // Else most of the heat goes around what lies on the way.
  const bool is_followed = whole * link.conductivity < 3 * arrangement.geometry().spacing[axis];
  if (is_followed || lower.host != upper.host)
    found.makeup = makeup_of(way, arrangement, lower.host, upper.host);
  std::ranges::reverse(way);
  if (is_followed) add_borders(way, cell, face_of(axis, false), found.borders);
  return found;
}

void add_links(int axis, const MixedCells& mixed, const Arrangement& arrangement, const Grid& grid,
               CutCells& result) {
  std::vector<Cell> uppers;
  for (const auto& [cell, content] : mixed.all()) {
    for (const std::optional<Cell> upper :
         {std::optional(cell), neighbor_of(cell, axis, 1, grid)}) {
      if (upper && grid.owned().contains(*upper) && neighbor_of(*upper, axis, -1, grid))
        uppers.push_back(*upper);
    }
  }
  sort_uniquely(uppers);
  const std::vector<LinkFindings> found = on_host_threads(uppers, [&](Cell upper) {
    const Contents contents = mixed.contents();
    return findings_of(upper, axis, contents(neighbor_of(upper, axis, -1, grid).value_or(upper)),
                       contents(upper), arrangement);
  });
  for (std::size_t i = 0; i < uppers.size(); ++i) {
    result.conductivities[axis].push_back({uppers[i], found[i].conductivity});
    result.makeups[axis].push_back({uppers[i], found[i].makeup.bits()});
    std::ranges::copy(found[i].borders, std::back_inserter(result.borders));
  }
}

/// A part takes the temperature that the way to the next cell has at its middle.
Sample sample_of(const Part& part, Cell cell, const Contents& contents,
                 const Arrangement& arrangement, const Grid& grid) {
  const MixedCell& own = contents(cell);
  Sample sample{cell, part.material, part.share, Face::x_min, 0, part.material == own.host};
  if (own.has_void && part.material == own.host) return sample;
  if (const std::optional<Face> home = home_of(part, cell, contents, arrangement, grid))
    return {cell, part.material, part.share, *home, 1};
  const Point node = arrangement.node_of(own);
  Point offset;
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = std::abs(part.middle[axis] - node[axis]) / grid.geometry().spacing[axis];
  const int axis = Bounds{{}, offset}.longest_axis();
  const bool is_up = part.middle[axis] > node[axis];
  const std::optional<Cell> next = neighbor_of(cell, axis, is_up ? 1 : -1, grid);
  if (axis >= grid.dimension()) return sample;
  const std::vector<Leg> way = !next   ? way_to_wall(arrangement, face_of(axis, is_up), own)
                               : is_up ? way_between(arrangement, axis, own, contents(*next))
                                       : way_between(arrangement, axis, contents(*next), own);
  const bool has_contact = std::ranges::count(way, contact_between, &Leg::material) > 0;
  if (crosses_void(way, arrangement) || (has_contact && own.surfaces.slant[axis] > 0))
    return sample;
  Point level = node;
  level[axis] = part.middle[axis];
  const double reached = arrangement.resistance(own, node, level, axis);
  sample.is_sure = own.scene.material_at(level) == part.material;
  sample.toward = face_of(axis, is_up);
  sample.way = std::min(reached / resistance_of(way), 1.0);
  return sample;
}

void add_parts(const MixedCells& mixed, const Arrangement& arrangement, const Grid& grid,
               CutCells& result) {
  std::vector<Cell> cells;
  for (const auto& [cell, content] : mixed.all()) {
    if (!grid.owned().contains(cell)) continue;
    cells.push_back(cell);
    result.hosts.push_back({cell, content->host});
    result.capacities.push_back({cell, content->capacity});
    if (content->initial) result.initial_temperatures.push_back({cell, *content->initial});
    for (const Part& part : content->parts) result.has_part[part.material] = true;
    if (content->gap && content->gap->width < result.narrowest_gaps[content->gap->axis])
      result.narrowest_gaps[content->gap->axis] = content->gap->width;
  }
  const auto samples_in = [&](Cell cell) {
    const Contents contents = mixed.contents();
    std::vector<Sample> samples;
    for (const Part& part : contents(cell).parts) {
      if (part.share > 0 && !arrangement.is_void(part.material))
        samples.push_back(sample_of(part, cell, contents, arrangement, grid));
    }
    return samples;
  };
  for (const std::vector<Sample>& samples : on_host_threads(cells, samples_in))
    std::ranges::copy(samples, std::back_inserter(result.parts));
}

std::vector<Patch> patches_on(std::vector<Cell> cells, const MixedCells& mixed,
                              const Arrangement& arrangement, const Grid& grid) {
  for (const auto& [cell, content] : mixed.all()) {
    if (!content->has_void) continue;
    cells.push_back(cell);
    for (int face = 0; face < 2 * grid.dimension(); ++face) {
      const std::optional<Cell> next = neighbor_of(cell, face / 2, face % 2 == 0 ? -1 : 1, grid);
      if (next && grid.owned().contains(*next)) cells.push_back(*next);
    }
  }
  sort_uniquely(cells);
  std::vector<Patch> all;
  for (const std::vector<Patch>& patches : on_host_threads(cells, [&](Cell cell) {
         return patches_of(cell, mixed.contents(), arrangement, grid);
       })) {
    std::ranges::copy_if(patches, std::back_inserter(all), [&](const Patch& patch) {
      return patch.area > 0 && grid.owned().contains(patch.cell);
    });
  }
  std::ranges::stable_sort(all, comes_before, &Patch::cell);
  return all;
}

/// In an image, millions of cells meet a void only on their faces. They need no search.
void add_patches(std::vector<Cell> beside_voids, const MixedCells& mixed,
                 const Arrangement& arrangement, const Grid& grid, CutCells& result) {
  std::vector<Cell> near_cuts;
  std::erase_if(beside_voids, [&](Cell cell) {
    bool is_near = mixed.all().contains(cell);
    for (int face = 0; face < 2 * grid.dimension() && !mixed.all().empty(); ++face) {
      const std::optional<Cell> next = neighbor_of(cell, face / 2, face % 2 == 0 ? -1 : 1, grid);
      is_near = is_near || (next && mixed.all().contains(*next));
    }
    if (is_near) near_cuts.push_back(cell);
    return is_near;
  });
  std::vector<Patch>& all = result.patches =
      patches_on(std::move(near_cuts), mixed, arrangement, grid);
  if (!has_active_voids(arrangement.substances().materials)) {
    result.beside_insulation = std::move(beside_voids);
    return;
  }
  const std::ptrdiff_t searched = std::ssize(all);
  for (const Cell cell : beside_voids) add_patches_of_whole(cell, arrangement, grid, all);
  std::ranges::inplace_merge(all, all.begin() + searched, comes_before, &Patch::cell);
}

}  // namespace

std::optional<Face> home_of(const Part& part, Cell cell, const Contents& contents,
                            const Arrangement& arrangement, const Grid& grid) {
  const MixedCell& own = contents(cell);
  if (own.surfaces.slant == Point{} ||
      arrangement.substances().contact(own.host, part.material) == 0)
    return std::nullopt;
  std::optional<Face> home;
  double nearest = -HUGE_VAL;
  for (int index = 0; index < 2 * grid.dimension(); ++index) {
    const auto face = static_cast<Face>(index);
    const int axis = axis_of(face);
    const int side = is_upper(face) ? 1 : -1;
    const std::optional<Cell> next = neighbor_of(cell, axis, side, grid);
    const double toward =
        side * (part.middle - own.scene.box().center())[axis] / grid.geometry().spacing[axis];
    if (!next || toward <= nearest || contents(*next).host != part.material) continue;
    home = face;
    nearest = toward;
  }
  return home;
}

const MixedCell& KnownCells::operator()(Cell cell) {
  const auto known = std::ranges::find(known_, cell, &std::pair<Cell, MixedCell>::first);
  return known != known_.end() ? known->second : known_.emplace_back(cell, analyze_(cell)).second;
}

CutCells find_cut_cells(const Arrangement& arrangement, const Grid& grid, const Expression& initial,
                        std::vector<Cell> beside_voids) {
  const MixedCells mixed(arrangement, grid, initial);
  CutCells result;
  result.has_part.resize(arrangement.substances().count());
  add_parts(mixed, arrangement, grid, result);
  for (int axis = 0; axis < grid.dimension(); ++axis)
    add_links(axis, mixed, arrangement, grid, result);
  for (const Face face : grid.walls()) {
    std::vector<Cell> along;
    for (const auto& [cell, content] : mixed.all()) {
      if (grid.owned_along(face).contains(cell)) along.push_back(cell);
    }
    for (const Cell cell : along) {
      const std::vector<Leg> way = way_to_wall(arrangement, face, *mixed.all().at(cell));
      if (crosses_void(way, arrangement)) continue;
      add_borders(way, cell, face, result.borders);
      result.borders.push_back({cell, way.back().material, 0, face, 1});
    }
    result.wall_links[face] = on_host_threads(along, [&](Cell cell) {
      return CellValue<WallLink>{cell, link_to_wall(arrangement, face, *mixed.all().at(cell))};
    });
  }
  add_patches(std::move(beside_voids), mixed, arrangement, grid, result);
  return result;
}

}  // namespace cartwright::detail
