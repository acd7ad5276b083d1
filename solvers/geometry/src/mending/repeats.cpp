#include "steps.hpp"

#include <map>

namespace cartwright::detail {
namespace {

/// As the rim of a sheet that is there twice.
bool is_folded(EdgeTable::Uses uses) { return uses.size() == 2 && uses[0].rises == uses[1].rises; }

/// For each triangle that has copies, the last.
std::vector<std::uint32_t> last_copies(const Surface& surface, const EdgeTable& edges) {
  std::vector<std::pair<Surface::Corners, std::uint32_t>> suspects;
  edges.for_each([&](Edge, EdgeTable::Uses uses) {
    if (uses.size() <= 2 && !is_folded(uses)) return;
    for (const EdgeTable::Use& use : uses) {
      Surface::Corners corners = surface.triangles[use.triangle];
      std::ranges::sort(corners);
      suspects.emplace_back(corners, std::uint32_t{use.triangle});
    }
  });
  std::ranges::sort(suspects);
  suspects.erase(std::ranges::unique(suspects).begin(), suspects.end());
  std::vector<std::uint32_t> copies;
  for (std::size_t i = 1; i < suspects.size(); ++i) {
    const bool is_last = i + 1 == suspects.size() || suspects[i + 1].first != suspects[i].first;
    if (is_last && suspects[i - 1].first == suspects[i].first) copies.push_back(suspects[i].second);
  }
  return copies;
}

/// Copies form sheets, which end at open edges. A sheet goes if that closes more than it opens.
std::vector<bool> which_leave_edges_open(const std::vector<std::uint32_t>& copies,
                                         const Surface& surface, const EdgeTable& edges) {
  std::map<Edge, std::vector<std::uint32_t>> copies_at;
  for (std::uint32_t i = 0; i < copies.size(); ++i) {
    for (const Edge edge : edges_of(surface.triangles[copies[i]])) copies_at[edge].push_back(i);
  }
  DisjointSets sheets(copies.size());
  for (const auto& [edge, here] : copies_at) {
    if (edges.at(edge).size() % 2 == 1) continue;
    for (const std::uint32_t copy : here) sheets.join(here.front(), copy);
  }
  std::vector<std::int64_t> gain(copies.size());
  for (const auto& [edge, here] : copies_at) {
    const EdgeTable::Uses uses = edges.at(edge);
    if (uses.size() % 2 == 1) {
      for (const std::uint32_t copy : here) ++gain[sheets.find(copy)];
    } else if (here.size() % 2 == 1) {
      gain[sheets.find(here.front())] += is_folded(uses) ? 1 : -1;
    }
  }
  std::vector<bool> goes(copies.size());
  for (std::uint32_t i = 0; i < copies.size(); ++i) goes[i] = gain[sheets.find(i)] > 0;
  return goes;
}

}  // namespace

bool drop_repeats(Surface& surface, const EdgeTable& edges) {
  bool may_all_be_twice = true;
  edges.for_each([&](Edge, EdgeTable::Uses uses) { may_all_be_twice &= uses.size() % 4 == 0; });
  if (edges.open().empty() && !may_all_be_twice) return false;
  const std::vector<std::uint32_t> copies = last_copies(surface, edges);
  const std::size_t before = surface.triangles.size();
  const std::vector<bool> goes = may_all_be_twice && 2 * copies.size() == before
                                     ? std::vector(copies.size(), true)
                                     : which_leave_edges_open(copies, surface, edges);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (goes[i]) surface.triangles[copies[i]] = {};
  }
  drop_collapsed(surface.triangles);
  return surface.triangles.size() < before;
}

}  // namespace cartwright::detail
