#include "methods/methods.hpp"

#include <algorithm>

namespace cartwright::detail {

PositionList list_nodecart(const ProcessGraph& graph, std::span<const int> node_sizes) {
  std::vector<int> primes;
  for (int rest = node_sizes.front(), factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) primes.push_back(factor);
  }
  std::ranges::reverse(primes);

  const CartesianNaming& naming = graph.naming();
  const std::vector<int> axes = first_integers(naming.dimension());
  std::vector<int> block(axes.size(), 1);
  std::vector<int> blocks = naming.dims();
  for (const int prime : primes) {
    const int axis = std::ranges::min(
        axes, {}, [&](int a) { return std::pair(blocks[a] % prime != 0, block[a]); });
    block[axis] *= prime;
    blocks[axis] /= prime;
  }

  PositionList positions;
  const CartesianNaming nodes(blocks);
  for (int node = 0; node < nodes.size(); ++node) {
    Coords corner = nodes.coords(node);
    for (const int axis : axes) corner[axis] *= block[axis];
    list_box(positions, naming, naming.rank(corner), block, axes);
  }
  return positions;
}

}  // namespace cartwright::detail
