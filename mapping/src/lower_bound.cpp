// Along one direction, the grid falls into lines. A node that touches a line has an edge leaving
// it there, unless it holds the line's end; so the cut is at least the lines that the nodes touch,
// less the lines there are. And a node cannot touch few lines in several independent directions at
// once: that is the isoperimetric inequality. Disjoint sets of directions have disjoint edges, so
// their bounds add up.

#include <cartwright/mapping/placement.hpp>

#include "directions.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

namespace cartwright {
namespace {

using detail::Direction;
using NodesBySize = std::map<int, std::int64_t>;

constexpr std::size_t most_directions = 512;

/// The fewest lines, over all `dimension` axes, that meet a set of `cells`. Near-cubes attain it
/// (Bollobas and Leader, 1991).
std::int64_t fewest_lines(std::size_t dimension, std::int64_t cells) {
  if (cells == 0 || dimension == 0) return 0;
  if (dimension == 1) return 1;
  std::vector<std::int64_t> sides(dimension, 1);
  std::int64_t volume = 1;
  for (std::size_t axis = 0; volume + volume / sides[axis] <= cells;
       axis = (axis + 1) % dimension) {
    volume += volume / sides[axis]++;
  }
  std::int64_t lines = fewest_lines(dimension - 1, cells - volume);
  for (const std::int64_t side : sides) lines += volume / side;
  return lines;
}

struct Lines {
  std::int64_t weight;
  std::int64_t longest;
  std::int64_t free_ends;   // the most times that a node can touch a line without leaving it
  std::int64_t least_cuts;  // from lines that are longer than any node
};

Lines lines_along(const Direction& direction, const CartesianNaming& naming,
                  const NodesBySize& nodes) {
  Lines lines{direction.weight, naming.size(), 0, 0};
  std::int64_t edges = 1;
  bool is_ring = false;
  int moving_axes = 0;
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    const int step = std::abs(direction.step[axis]);
    edges *= naming.dims()[axis] - step;
    if (step == 0) continue;
    lines.longest = std::min<std::int64_t>(lines.longest, (naming.dims()[axis] + step - 1) / step);
    moving_axes += step == 1 ? 1 : 2;
    is_ring = naming.periods()[axis];
  }
  const std::int64_t count = naming.size() - edges;
  lines.free_ends = count;
  // Of the other directions' edges, those that wrap round are left out, which only lowers the
  // bound.
  if (moving_axes != 1) return lines;
  const int largest = nodes.rbegin()->first;
  const std::int64_t pieces = (lines.longest + largest - 1) / largest;
  lines.least_cuts = count * (is_ring && pieces > 1 ? pieces : pieces - 1);
  if (is_ring) {
    lines.free_ends = 0;
    for (const auto& [size, many] : nodes) lines.free_ends += many * (size / lines.longest);
  }
  return lines;
}

/// The least weight of the lines that meet a node of `size`.
std::int64_t weight_touched(const std::vector<Lines>& group, int size) {
  const std::int64_t lightest = std::ranges::min(group, {}, &Lines::weight).weight;
  std::int64_t by_counting = lightest * fewest_lines(group.size(), size);
  std::int64_t one_by_one = 0;
  const auto rank = static_cast<double>(group.size());
  double log_product = (rank - 1) * std::log(size);
  for (const Lines& lines : group) {
    const std::int64_t touched = (size + lines.longest - 1) / lines.longest;
    by_counting += (lines.weight - lightest) * touched;
    one_by_one += lines.weight * touched;
    log_product += std::log(static_cast<double>(lines.weight));
  }
  // The Loomis-Whitney inequality, with that of the arithmetic and geometric means.
  const auto by_means =
      static_cast<std::int64_t>(rank * std::exp(log_product / rank) * (1 - 1e-12));
  return std::max({by_counting, one_by_one, by_means});
}

}  // namespace

std::int64_t j_sum_lower_bound(const ProcessGraph& graph, std::span<const int> node_sizes) {
  NodesBySize nodes;
  for (const int size : node_sizes) ++nodes[size];
  std::vector<Direction> directions = detail::directions_of(graph, graph.least_weights());
  directions.resize(std::min(directions.size(), most_directions));
  std::int64_t bound = 0;
  while (!directions.empty() && !nodes.empty()) {
    std::vector<Lines> group;
    std::int64_t by_touching = 0;
    std::int64_t by_length = 0;
    for (const Direction& direction : detail::take_independent(directions)) {
      const Lines& lines = group.emplace_back(lines_along(direction, graph.naming(), nodes));
      by_touching -= lines.weight * lines.free_ends;
      by_length += lines.weight * lines.least_cuts;
    }
    for (const auto& [size, many] : nodes) by_touching += many * weight_touched(group, size);
    bound += std::max(by_touching, by_length);
  }
  return bound;
}

}  // namespace cartwright
