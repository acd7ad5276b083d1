#include "interpolation.hpp"

#include <cartwright/grid/gather.hpp>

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
    for (int axis = 0; axis < 3; ++axis) {
      cells[i][axis] = (cell[axis] % count[axis] + count[axis]) % count[axis];
      found[i].offset[axis] = cell[axis] - at[axis];
    }
    found[i].cell = cells[i];
  }
  const std::vector<std::uint8_t> flags = gather(solid, cells);
  for (std::size_t i = 0; i < found.size(); ++i) found[i].is_fluid = flags[i] == 0;
  return found;
}

/// The fluid cells that are joined to the nearest one, and so not behind a wall.
std::vector<Candidate> on_this_side(std::vector<Candidate> cells) {
  std::erase_if(cells,
                [](const Candidate& each) { return !each.is_fluid || each.distance() > reach; });
  std::ranges::stable_sort(cells, {}, &Candidate::distance);
  if (cells.empty() || cells.front().distance() > 1.8) return {};
  auto joined_end = cells.begin() + 1;
  for (auto next = cells.begin(); next != joined_end; ++next) {
    const Point from = next->offset;
    joined_end = std::stable_partition(joined_end, cells.end(), [&](const Candidate& each) {
      return std::hypot(each.offset.x - from.x, each.offset.y - from.y, each.offset.z - from.z) <
             1.1;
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

Interpolation interpolation_at(const Field<std::uint8_t>& solid, Point point) {
  Interpolation linear;
  double total = 0;
  for (const Candidate& each : cells_around(solid, point, 1)) {
    if (!each.is_fluid) continue;
    linear.cells.push_back(each.cell);
    total +=
        linear.weights.emplace_back((1 - std::abs(each.offset.x)) * (1 - std::abs(each.offset.y)) *
                                    (1 - std::abs(each.offset.z)));
  }
  if (total > 1 - 1e-13) return linear;
  const std::vector<Candidate> nearby = on_this_side(cells_around(solid, point, reach));
  return nearby.empty() ? Interpolation{} : fit(nearby);
}

}  // namespace cartwright::detail
