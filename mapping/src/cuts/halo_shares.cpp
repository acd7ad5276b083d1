#include "halo_shares.hpp"

#include "box_sums.hpp"

#include <algorithm>

namespace cartwright::detail {

std::vector<double> halo_shares(const Decomposition& blocks, const ProcessGraph& graph,
                                const Stencil& stencil, const WorkSums& work) {
  const CartesianNaming& naming = blocks.naming();
  // The cells that a block sends along an offset, on one axis.
  const auto range = [&](int axis, int coord, int step) {
    const auto begin = static_cast<int>(blocks.block_begin(axis, coord));
    const int end = begin + blocks.block_extent(axis, coord);
    const int depth = std::min(stencil.radius(axis), end - begin);
    return std::pair(step > 0 ? end - depth : begin, step < 0 ? begin + depth : end);
  };
  Cuts bounds(naming.dimension());
  Cuts cuts;
  Index3 pieces{1, 1, 1};
  for (int axis = 0; std::vector<int> & along : bounds) {
    for (int coord = 0; coord < naming.dims()[axis]; ++coord) {
      for (const int step : {-1, 1}) {
        const auto [begin, end] = range(axis, coord, step);
        along.insert(along.end(), {begin, end});
      }
    }
    std::ranges::sort(along);
    along.erase(std::unique(along.begin(), along.end()), along.end());
    cuts.emplace_back(along.begin() + 1, along.end() - 1);
    pieces[axis++] = static_cast<int>(along.size()) - 1;
  }
  const std::vector<std::int64_t> counts = work(cuts, Tally::working_cells);
  const BoxSums working(pieces, [&](std::size_t i) { return counts[i]; });

  std::vector<double> shares;
  for (int position = 0; position < naming.size(); ++position) {
    const Coords coords = naming.coords(position);
    for (const Offset& offset : graph.offsets()) {
      Index3 first{0, 0, 0};
      Index3 last{1, 1, 1};
      double cells = 1;
      for (int axis = 0; axis < naming.dimension(); ++axis) {
        const auto piece_at = [&](int cell) {
          return static_cast<int>(std::ranges::lower_bound(bounds[axis], cell) -
                                  bounds[axis].begin());
        };
        const auto [begin, end] = range(axis, coords[axis], offset[axis]);
        first[axis] = piece_at(begin);
        last[axis] = piece_at(end);
        cells *= end - begin;
      }
      shares.push_back(static_cast<double>(working(first, last)) / cells);
    }
  }
  return shares;
}

}  // namespace cartwright::detail
