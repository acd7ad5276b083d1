#include "cut_cells.hpp"

#include "cell_lists.hpp"

namespace cartwright::detail {
namespace {

using MixedCells = std::map<Cell, std::unique_ptr<MixedCell>, decltype(&comes_before)>;

/// Among a rank's cells and those just below them.
MixedCells find_mixed(const Arrangement& arrangement, const Grid& grid, const Expression& initial) {
  const Box owned = grid.owned();
  const std::vector<Cell> near = cells_near_surfaces(arrangement, grid, {-1});
  auto analyzed = on_host_threads(near, [&](Cell cell) {
    MixedCell own = arrangement.analyze(cell, owned.contains(cell) ? &initial : nullptr);
    return own.is_mixed() ? std::make_unique<MixedCell>(std::move(own)) : nullptr;
  });
  MixedCells mixed(&comes_before);
  for (std::size_t i = 0; i < near.size(); ++i) {
    if (analyzed[i]) mixed.emplace_hint(mixed.end(), near[i], std::move(analyzed[i]));
  }
  return mixed;
}

std::vector<CellValue<double>> links_along(int axis, const MixedCells& mixed,
                                           const Arrangement& arrangement, const Grid& grid) {
  std::vector<Cell> uppers;
  for (const auto& [cell, content] : mixed) {
    for (const std::optional<Cell> upper :
         {std::optional(cell), neighbor_of(cell, axis, 1, grid)}) {
      if (upper && grid.owned().contains(*upper) && neighbor_of(*upper, axis, -1, grid))
        uppers.push_back(*upper);
    }
  }
  sort_uniquely(uppers);
  return on_host_threads(uppers, [&](Cell upper) {
    std::optional<MixedCell> plain;  // one of the two is mixed
    const auto content = [&](Cell cell) -> const MixedCell& {
      const auto found = mixed.find(cell);
      return found != mixed.end() ? *found->second : plain.emplace(arrangement.plain(cell));
    };
    const Cell lower = neighbor_of(upper, axis, -1, grid).value_or(upper);
    return CellValue<double>{upper,
                             link_conductivity(arrangement, axis, content(lower), content(upper))};
  });
}

}  // namespace

CutCells find_cut_cells(const Arrangement& arrangement, const Grid& grid,
                        const Expression& initial) {
  const MixedCells mixed = find_mixed(arrangement, grid, initial);
  CutCells result;
  result.has_part.resize(arrangement.materials().size());
  for (const auto& [cell, content] : mixed) {
    if (!grid.owned().contains(cell)) continue;
    result.capacities.push_back({cell, content->capacity});
    if (content->initial) result.initial_temperatures.push_back({cell, *content->initial});
    for (const auto& [material, share] : content->shares) result.has_part[material] = true;
    if (content->gap && content->gap->width < result.narrowest_gaps[content->gap->axis])
      result.narrowest_gaps[content->gap->axis] = content->gap->width;
  }
  for (int axis = 0; axis < grid.dimension(); ++axis)
    result.conductivities[axis] = links_along(axis, mixed, arrangement, grid);
  for (const Face face : grid.walls()) {
    std::vector<Cell> along;
    for (const auto& [cell, content] : mixed) {
      if (grid.owned_along(face).contains(cell)) along.push_back(cell);
    }
    result.wall_links[face] = on_host_threads(along, [&](Cell cell) {
      return CellValue<WallLink>{cell, link_to_wall(arrangement, face, *mixed.at(cell))};
    });
  }
  return result;
}

}  // namespace cartwright::detail
