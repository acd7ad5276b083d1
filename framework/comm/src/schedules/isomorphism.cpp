#include "schedules/isomorphism.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

enum class Side { sent, received };

using Edge = std::pair<Offset, int>;  // and its slot

/// Edges to one rank keep their order, which is how their ends find each other.
std::vector<Edge> sorted_edges(const CartesianNaming& naming, int rank,
                               const std::vector<int>& peers, Side side) {
  std::vector<Edge> edges;
  for (int slot = 0; slot < std::ssize(peers); ++slot) {
    const int peer = peers[slot];
    if (peer == no_rank) continue;
    edges.emplace_back(
        side == Side::sent ? naming.offset_coords(rank, peer) : naming.offset_coords(peer, rank),
        slot);
  }
  std::ranges::sort(edges);
  return edges;
}

std::optional<std::vector<int>> slots_of(const CartesianNaming& naming, int rank,
                                         const std::vector<int>& peers, Side side,
                                         const std::vector<Offset>& offsets) {
  const std::vector<Edge> edges = sorted_edges(naming, rank, peers, side);
  auto edge = edges.begin();
  std::vector<int> slots;
  for (const Offset& offset : offsets) {
    const Shift ends = naming.offset_shift(rank, offset);
    if ((side == Side::sent ? ends.destination : ends.source) == no_rank) {
      slots.push_back(Isomorphism::no_slot);
    } else if (edge != edges.end() && edge->first == offset) {
      slots.push_back(edge++->second);
    } else {
      return std::nullopt;
    }
  }
  if (edge != edges.end()) return std::nullopt;
  return slots;
}

}  // namespace

std::vector<Offset> sorted_offsets(const CartesianNaming& naming, int rank,
                                   const std::vector<int>& destinations) {
  std::vector<Offset> offsets;
  for (Edge& edge : sorted_edges(naming, rank, destinations, Side::sent)) {
    offsets.push_back(std::move(edge.first));
  }
  return offsets;
}

std::optional<Isomorphism> match_offsets(const CartesianNaming& naming, int rank,
                                         const Neighborhood& neighbors,
                                         const std::vector<Offset>& offsets) {
  auto sent = slots_of(naming, rank, neighbors.destinations, Side::sent, offsets);
  auto received = slots_of(naming, rank, neighbors.sources, Side::received, offsets);
  if (!sent || !received) return std::nullopt;
  return Isomorphism{naming, offsets, std::move(*sent), std::move(*received)};
}

}  // namespace cartwright::detail
