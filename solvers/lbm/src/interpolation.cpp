#include "interpolation.hpp"

#include <cartwright/grid/gather.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/space.hpp>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

constexpr int reach = 3;  // cells, of a fit

struct Candidate {
  Cell cell;
  Point offset;  // from the point, in cells
  bool is_fluid = true;

  [[nodiscard]] double distance() const { return std::hypot(offset.x, offset.y, offset.z); }
};

/// The cells of the domain within `depth` cells of the point along each axis.
std::vector<Candidate> cells_around(const Field<std::uint8_t>& solid, Point point, int depth) {
  const Grid& grid = solid.grid();
  const Cell count = grid.domain().end;
  Point at;
  Box window{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    at[axis] = (point[axis] - grid.geometry().origin[axis]) / grid.geometry().spacing[axis] - 0.5;
    if (std::abs(at[axis] - std::round(at[axis])) < 1e-9) at[axis] = std::round(at[axis]);
    const int begin = static_cast<int>(std::floor(at[axis])) - depth + 1;
    const int end = static_cast<int>(std::ceil(at[axis])) + depth;
    window = grid.is_periodic(axis)
                 ? window.with_range(axis, begin, end)
                 : window.with_range(axis, std::max(begin, 0), std::min(end, count[axis]));
  }
  std::vector<Candidate> found(window.size());
  std::vector<Cell> cells(window.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Cell cell = window.cell(static_cast<std::int64_t>(i));
    for (int axis = 0; axis < 3; ++axis) found[i].offset[axis] = cell[axis] - at[axis];
    found[i].cell = cells[i] = wrapped(cell, grid);
  }
  const std::vector<std::uint8_t> flags = gather(solid, cells);
  for (std::size_t i = 0; i < found.size(); ++i) found[i].is_fluid = flags[i] == 0;
  return found;
}

/// The obstacles among some cells, which may be too thin to cover a cell.
class Walls {
 public:
  Walls(const std::vector<GridShape>& obstacles, const Grid& grid,
        const std::vector<Candidate>& cells)
      : geometry_(grid.geometry()) {
    for (const GridShape& shape : obstacles) {
      const Box extent = shape.extent();
      if (std::ranges::any_of(cells,
                              [&](const Candidate& each) { return extent.contains(each.cell); }))
        near_.push_back(&shape);
    }
  }

  /// Whether both are neighbors along an axis, with nothing between them.
  [[nodiscard]] bool are_joined(const Candidate& a, const Candidate& b) const {
    return are_neighbors(a, b) && is_clear_halfway(a, b) && is_clear_halfway(b, a);
  }

  static bool are_neighbors(const Candidate& a, const Candidate& b) {
    return cartwright::length(a.offset - b.offset) < 1.1;
  }

  /// Of the way from the cell to the point, the last bit may lie in the surface that the point is
  /// on.
  [[nodiscard]] bool sees_point(const Candidate& each) const {
    return is_clear(each, -0.999 * each.offset);
  }

 private:
  [[nodiscard]] bool is_clear_halfway(const Candidate& from, const Candidate& to) const {
    return is_clear(from, 0.5 * (to.offset - from.offset));
  }

  [[nodiscard]] bool is_clear(const Candidate& from, Point cells) const {
    const Point center = geometry_.center(from.cell);
    Point end = center;
    for (int axis = 0; axis < geometry_.dimension; ++axis) {
      end[axis] = std::clamp(end[axis] + cells[axis] * geometry_.spacing[axis],
                             geometry_.origin[axis], geometry_.origin[axis] + geometry_.size[axis]);
    }
    return end == center || std::ranges::none_of(near_, [&](const GridShape* shape) {
             return shape->entry(center, end).has_value();
           });
  }

  Geometry geometry_;
  std::vector<const GridShape*> near_;
};

/// The fluid cells that are joined to the nearest one on the point's side of all walls.
std::vector<Candidate> on_this_side(std::vector<Candidate> cells, const Walls& walls) {
  std::erase_if(cells,
                [](const Candidate& each) { return !each.is_fluid || each.distance() > reach; });
  std::ranges::stable_sort(cells, {}, &Candidate::distance);
  constexpr double farthest_first = 1.8;
  if (cells.empty() || cells.front().distance() > farthest_first) return {};
  const auto seen = std::ranges::find_if(cells, [&](const Candidate& each) {
    return each.distance() <= farthest_first && walls.sees_point(each);
  });
  if (seen != cells.end()) std::rotate(cells.begin(), seen, seen + 1);
  auto joined_end = cells.begin() + 1;
  for (auto next = cells.begin(); next != joined_end; ++next) {
    joined_end = std::stable_partition(joined_end, cells.end(), [&](const Candidate& each) {
      return walls.are_joined(*next, each);
    });
  }
  return {cells.begin(), joined_end};
}

std::vector<double> monomials(Point p) {
  return {1, p.x, p.y, p.z, p.x * p.x, p.y * p.y, p.z * p.z, p.x * p.y, p.x * p.z, p.y * p.z};
}

/// Weighted least squares. A small penalty on slopes and a larger on curvatures settles what the
/// cells leave open, as in 2-D or in a narrow gap.
Interpolation fit(const std::vector<Candidate>& cells) {
  constexpr int terms = 10;
  const auto importance = [](const Candidate& each) {
    return std::exp(-each.distance() * each.distance() / 2);
  };
  double normal[terms][terms] = {};
  for (const Candidate& each : cells) {
    const std::vector<double> row = monomials(each.offset);
    for (int a = 0; a < terms; ++a) {
      for (int b = 0; b < terms; ++b) normal[a][b] += importance(each) * row[a] * row[b];
    }
  }
  for (int a = 1; a < terms; ++a) normal[a][a] += normal[0][0] * (a <= 3 ? 1e-9 : 1e-5);
  // Gauss-Jordan gives the first row of the inverse; the matrix is positive definite.
  double first[terms] = {1};
  for (int pivot = 0; pivot < terms; ++pivot) {
    for (int a = 0; a < terms; ++a) {
      if (a == pivot) continue;
      const double factor = normal[a][pivot] / normal[pivot][pivot];
      for (int b = 0; b < terms; ++b) normal[a][b] -= factor * normal[pivot][b];
      first[a] -= factor * first[pivot];
    }
  }
  Interpolation result;
  for (const Candidate& each : cells) {
    const std::vector<double> row = monomials(each.offset);
    double weight = 0;
    for (int a = 0; a < terms; ++a) weight += first[a] / normal[a][a] * row[a];
    result.cells.push_back(each.cell);
    result.weights.push_back(weight * importance(each));
  }
  return result;
}

}  // namespace

Interpolation interpolation_at(const Field<std::uint8_t>& solid,
                               const std::vector<GridShape>& obstacles, Point point) {
  const std::vector<Candidate> corners = cells_around(solid, point, 1);
  const Walls walls(obstacles, solid.grid(), corners);
  const auto is_parted = [&](const Candidate& a) {
    return std::ranges::any_of(corners, [&](const Candidate& b) {
      return b.is_fluid && Walls::are_neighbors(a, b) && !walls.are_joined(a, b);
    });
  };
  Interpolation linear;
  double total = 0;
  for (const Candidate& each : corners) {
    if (!each.is_fluid || is_parted(each)) continue;
    linear.cells.push_back(each.cell);
    total +=
        linear.weights.emplace_back((1 - std::abs(each.offset.x)) * (1 - std::abs(each.offset.y)) *
                                    (1 - std::abs(each.offset.z)));
  }
  if (total > 1 - 1e-13) return linear;
  const std::vector<Candidate> around = cells_around(solid, point, reach);
  const std::vector<Candidate> nearby = on_this_side(around, {obstacles, solid.grid(), around});
  return nearby.empty() ? Interpolation{} : fit(nearby);
}

}  // namespace cartwright::detail
