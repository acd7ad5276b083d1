#include "edges.hpp"

namespace cartwright::detail {

EdgeTable::EdgeTable(const Surface& surface)
    : begins_(surface.vertices.size() + 1), uses_(3 * surface.triangles.size()) {
  for (const Surface::Corners& corners : surface.triangles) {
    for (const Edge edge : edges_of(corners)) ++begins_[edge[0]];
  }
  std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
  for (auto triangle = static_cast<std::uint32_t>(surface.triangles.size()); triangle-- > 0;) {
    for (int i = 0; i < 3; ++i) {
      const std::uint32_t from = surface.triangles[triangle][i];
      const std::uint32_t to = surface.triangles[triangle][(i + 1) % 3];
      uses_[--begins_[std::min(from, to)]] = {std::max(from, to), triangle, from < to};
    }
  }
  const auto order = [](const Use& use) { return std::uint64_t{use.higher} << 32U | use.triangle; };
  for (std::size_t lower = 0; lower + 1 < begins_.size(); ++lower)
    std::ranges::sort(uses_.begin() + begins_[lower], uses_.begin() + begins_[lower + 1], {},
                      order);
  for_each([&](Edge edge, Uses uses) {
    if (uses.size() % 2 == 1) open_.push_back(edge);
  });
}

EdgeTable::Uses EdgeTable::at(Edge edge) const {
  const Uses from_lower = Uses(uses_).first(begins_[edge[0] + 1]).subspan(begins_[edge[0]]);
  return Uses(std::ranges::equal_range(from_lower, edge[1], {}, &Use::higher));
}

}  // namespace cartwright::detail
