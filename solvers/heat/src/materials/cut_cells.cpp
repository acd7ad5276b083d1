#include "cut_cells.hpp"

#include "cell_lists.hpp"

namespace cartwright::detail {
namespace {

/// The mixed ones among a rank's cells and those just below them.
class MixedCells {
 public:
  MixedCells(const Arrangement& arrangement, const Grid& grid, const Expression& initial) {
    const Box owned = grid.owned();
    const std::vector<Cell> near = cells_near_surfaces(arrangement, grid, {-1});
    auto analyzed = on_host_threads(near, [&](Cell cell) {
      MixedCell own = arrangement.analyze(cell, owned.contains(cell) ? &initial : nullptr);
      return own.is_mixed() ? std::make_unique<MixedCell>(std::move(own)) : nullptr;
    });
    for (std::size_t i = 0; i < near.size(); ++i) {
      if (!analyzed[i]) continue;
      cells_.push_back(near[i]);
      contents_.push_back(std::move(analyzed[i]));
    }
  }

  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }

  [[nodiscard]] const MixedCell* find(Cell cell) const {
    const auto at = std::ranges::lower_bound(cells_, cell, comes_before);
    return at != cells_.end() && *at == cell ? contents_[at - cells_.begin()].get() : nullptr;
  }

 private:
  std::vector<Cell> cells_;
  std::vector<std::unique_ptr<MixedCell>> contents_;
};

std::vector<CellValue<double>> links_along(int axis, const MixedCells& mixed,
                                           const Arrangement& arrangement, const Grid& grid) {
  std::vector<Cell> uppers;
  for (const Cell cell : mixed.cells()) {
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
      const MixedCell* found = mixed.find(cell);
      return found != nullptr ? *found : plain.emplace(arrangement.plain(cell));
    };
    const Cell lower = neighbor_of(upper, axis, -1, grid).value_or(upper);
    return CellValue<double>{upper,
                             link_conductivity(arrangement, axis, content(lower), content(upper))};
  });
}

}  // namespace

CutCells find_cut_cells(const Arrangement& arrangement, const Grid& grid,
                        const Expression& initial) {
  const MixedCells mixed(arrangement, grid, initial);
  CutCells result;
  result.has_part.resize(arrangement.materials().size());
  for (const Cell cell : mixed.cells()) {
    if (!grid.owned().contains(cell)) continue;
    const MixedCell& content = *mixed.find(cell);
    result.capacities.push_back({cell, content.capacity});
    if (content.initial) result.initial_temperatures.push_back({cell, *content.initial});
    for (const auto& [material, share] : content.shares) result.has_part[material] = true;
    if (content.gap && content.gap->width < result.narrowest_gaps[content.gap->axis])
      result.narrowest_gaps[content.gap->axis] = content.gap->width;
  }
  for (int axis = 0; axis < grid.dimension(); ++axis)
    result.conductivities[axis] = links_along(axis, mixed, arrangement, grid);
  for (const Face face : grid.walls()) {
    std::vector<Cell> along;
    std::ranges::copy_if(mixed.cells(), std::back_inserter(along),
                         std::bind_front(&Box::contains, grid.owned_along(face)));
    result.wall_links[face] = on_host_threads(along, [&](Cell cell) {
      return CellValue<WallLink>{cell, link_to_wall(arrangement, face, *mixed.find(cell))};
    });
  }
  return result;
}

}  // namespace cartwright::detail
