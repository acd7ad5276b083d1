#include "distance_table.hpp"

#include <cartwright/solvers/cells.hpp>

#include "chords.hpp"

namespace cartwright::detail {
namespace {

constexpr int margin = 3;                          // cells around the body
constexpr std::int64_t most_fine_cells = 1 << 22;  // a larger body has one node a cell

/// What the lines along the axes have met around one node.
struct Sighting {
  float inverse_square = 0;  // of the distance from a plane through the nearest point of each line
  float nearest = HUGE_VALF;
  float chord = HUGE_VALF;  // that ends at the nearest of them
  bool is_inside = false;

  void add(const std::vector<Interval>& chords, double at) {
    constexpr double touching = 1e-3;
    const auto next = std::ranges::lower_bound(chords, at, {}, &Interval::high);
    double distance = HUGE_VAL;
    auto met = next;
    if (next != chords.end()) distance = std::min(std::abs(next->low - at), next->high - at);
    const bool is_within = next != chords.end() && next->low <= at;
    if (!is_within && next != chords.begin() && at - next[-1].high < distance)
      distance = at - (--met)->high;
    if (inverse_square == 0 || distance < nearest) is_inside = is_within;
    if (distance > 2 * margin) return;
    distance = std::max(distance, touching);
    inverse_square += static_cast<float>(1 / (distance * distance));
    if (distance >= nearest) return;
    nearest = static_cast<float>(distance);
    chord = static_cast<float>(met->width());
  }

  [[nodiscard]] std::int8_t value(double inset) const {
    double distance = inverse_square > 0 ? 1 / std::sqrt(inverse_square) : HUGE_VAL;
    const double thickness = inverse_square > 0 ? chord * distance / nearest : HUGE_VAL;
    distance = (is_inside ? -distance : distance) + std::min(inset, (thickness - 1) / 2);
    return static_cast<std::int8_t>(std::lround(std::clamp<double>(
        distance / DistanceView::unit, -DistanceView::farthest, DistanceView::farthest)));
  }
};

}  // namespace

DistanceTable::DistanceTable(const GridShape& shape, const Grid& grid, double inset) {
  Box cells = shape.extent();
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int count = grid.domain().end[axis];
    cells = cells.with_range(axis, cells.begin[axis] - margin, cells.end[axis] + margin);
    const bool wraps = grid.is_periodic(axis) && (cells.begin[axis] < 0 || cells.end[axis] > count);
    cells = cells.with_range(axis, wraps ? 0 : std::max(cells.begin[axis], 0),
                             wraps ? count : std::min(cells.end[axis], count));
  }
  if (cells.size() > most_fine_cells) density_ = 1;
  nodes_ = box_of({});
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    // Off the cells' faces and centers, on which flat surfaces like to lie.
    first_[axis] = cells.begin[axis] - 0.5 + 1 / 1024.0;
    nodes_.end[axis] = static_cast<int>(density_) * cells.extent(axis) + 1;
  }

  std::vector<Sighting> sightings(nodes_.size());
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const Box firsts = nodes_.with_range(axis, 0, 1);
    for (std::int64_t line = 0; line < firsts.size(); ++line) {
      Cell node = firsts.cell(line);
      Point place = place_of_node(node);
      for (int other = 0; other < grid.dimension(); ++other)
        place[other] = std::min(place[other], grid.domain().end[other] - 0.5 - 1 / 1024.0);
      const std::vector<Interval> chords = chords_of(shape, grid, place, axis);
      for (; node[axis] < nodes_.end[axis] && !chords.empty(); ++node[axis])
        sightings[index_in(nodes_, node)].add(chords, place_of_node(node)[axis]);
    }
  }
  // The last nodes have neighbors to read, which count for nothing.
  const DistanceView strides = view();
  std::vector<std::int8_t> values(nodes_.size() + strides.z_stride + strides.y_stride + 1);
  std::ranges::transform(sightings, values.begin(),
                         [&](const Sighting& each) { return each.value(inset); });
  values_ = device_list("cartwright::lbm::distances", values);
}

Point DistanceTable::place_of_node(Cell node) const {
  return first_ + 1 / density_ * place_of(node);
}

DistanceView DistanceTable::view() const {
  const std::ptrdiff_t row = nodes_.end.x;
  return {values_.data(),
          {nodes_.end.x - 1, nodes_.end.y - 1, nodes_.end.z - 1},
          row,
          nodes_.end.z > 1 ? row * nodes_.end.y : 0};
}

void DistanceTable::for_each_near_node(const std::function<void(Point)>& visit) const {
  const std::vector<std::int8_t> values = host_list(values_);
  for (std::int64_t i = 0; i < nodes_.size(); ++i) {
    if (values[i] < DistanceView::farthest) visit(place_of_node(nodes_.cell(i)));
  }
}

}  // namespace cartwright::detail
