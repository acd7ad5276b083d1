#include <cartwright/solvers/grid_shape.hpp>

#include "region.hpp"

namespace cartwright {

GridShape::GridShape(const Shape& shape, const Grid& grid)
    : region_(shape.region_->laid_on(grid)), grid_(grid) {}

Box GridShape::extent() const {
  const Box cells = detail::cells_in(region_->bounds(), grid_.geometry(), grid_.domain());
  return cells.empty() ? Box{} : cells;
}

void GridShape::for_each_covered(const Box& cells,
                                 const std::function<void(Cell, bool)>& visit) const {
  using detail::Coverage;
  const Box reached = detail::cells_in(region_->bounds(), grid_.geometry(), cells);
  if (reached.empty()) return;
  std::vector<Coverage> inside(reached.extent(0));
  for (std::int64_t row = 0; row < reached.size(); row += reached.extent(0)) {
    Cell cell = reached.cell(row);
    region_->cover({grid_.geometry(), cell, {}}, inside);
    for (const Coverage coverage : inside) {
      if (coverage != Coverage::none) visit(cell, coverage == Coverage::wrapped);
      ++cell.x;
    }
  }
}

bool GridShape::contains(Point point) const {
  return (region_->wraps() || grid_.geometry().contains(point)) && region_->contains(point);
}

std::optional<double> GridShape::entry(Point from, Point to) const {
  return region_->entry(from, to);
}

void GridShape::add_crossings(Point from, Point to, std::vector<double>& shares) const {
  region_->add_crossings(from, to, shares);
}

bool GridShape::may_cut(Point min, Point max) const { return region_->is_near_surface({min, max}); }

void GridShape::add_surface(Point min, Point max, SurfaceParts& parts) const {
  if (may_cut(min, max)) region_->add_surface({min, max}, parts);
}

bool GridShape::follows_cells() const { return region_->follows_cells(grid_.geometry()); }

double GridShape::rounding() const { return region_->rounding(); }

}  // namespace cartwright
